#include "cli.h"
#include "harness/records/folder.h"
#include "harness/tracking/comparison.h"
#include "harness/tracking/history_text.h"
#include "harness/tracking/trend_page.h"

#define DEFAULT_STORE "results/history"

typedef struct request {
    const char *action;
    char **runs;
    int run_count;
    const char *store;
    filing under;
    const char *out;
    double threshold;
    bool json;
} request;

static const char doc[] =
    "Keep runs by commit and machine, and find the commits at which something changed for "
    "good. With no action, lists the runs and then the steps.\v"
    "Examples:\n"
    "  knapbench run regression --out results/now\n"
    "  knapbench history add results/now\n"
    "  knapbench history steps\n"
    "  knapbench history page --out results/trends";

static bool is_action(const request *asked, const char *action) {
    return g_strcmp0(asked->action, action) == 0;
}

static void check_request(const request *asked) {
    const char *actions[] = {"add", "list", "steps", "page", NULL};
    if (asked->action && !g_strv_contains(actions, asked->action)) {
        usage_error("'%s' is not add, list, steps or page", asked->action);
    } else if (is_action(asked, "add") != (asked->run_count > 0)) {
        usage_error("add takes one or more runs; the others take the store as --store DIR");
    } else if (is_action(asked, "page") != (asked->out != NULL)) {
        usage_error("page and --out go together");
    } else if (!is_action(asked, "add") &&
               (asked->under.commit || asked->under.label || asked->under.repository)) {
        usage_error("--commit, --label and --repository go with add");
    } else if (asked->under.commit && asked->under.label) {
        usage_error("choose one of --commit and --label");
    } else if (g_strcmp0(asked->under.commit, "") == 0 || g_strcmp0(asked->under.label, "") == 0) {
        usage_error("--%s is empty", asked->under.commit ? "commit" : "label");
    } else if (asked->under.repository &&
               !g_file_test(asked->under.repository, G_FILE_TEST_IS_DIR)) {
        usage_error("--repository: '%s' is not a folder", asked->under.repository);
    }
}

static bool add_runs(const request *asked, GError **error) {
    for (int i = 0; i < asked->run_count; i++) {
        g_autoptr(results) run = results_read_own(asked->runs[i], error);
        if (!run) {
            return false;
        }
        bool fresh = false;
        g_autofree char *file = results_check_finished(run, error)
                                    ? store_add(asked->store, run, asked->under, &fresh, error)
                                    : NULL;
        if (!file) {
            g_prefix_error(error, "%s: ", asked->runs[i]);
            return false;
        }
        printf("%s %s\n", fresh ? "Stored as" : "Already stored as", file);
    }
    return true;
}

static void print_table(table *owned, const char *if_empty) {
    g_autoptr(table) sheet = owned;
    g_autofree char *text = table_write(sheet, cli_table_format());
    fputs(table_rows(sheet) > 0 ? text : if_empty, stdout);
}

static bool show(const request *asked, GError **error) {
    g_autoptr(history) past = history_read(asked->store, asked->threshold, error);
    if (!past) {
        return false;
    }
    if (asked->out) {
        g_autoptr(page) document =
            page_new(asked->out, "knapbench history", "Stored runs, commit by commit");
        trends_describe(document, past, SIZE_PAGE);
        return page_write(document, "history", error) &&
               printf("%s/history.html\n", asked->out) > 0;
    }
    if (asked->json) {
        json_auto_t *object = history_json(past);
        json_dumpf(object, stdout, JSON_INDENT(2));
        putchar('\n');
        return true;
    }
    if (!is_action(asked, "steps")) {
        print_table(history_run_table(past), "No runs are stored.\n");
    }
    if (!is_action(asked, "list")) {
        fputs(asked->action ? "" : "\n", stdout);
        print_table(history_step_table(past), "No lasting change was found.\n");
    }
    return true;
}

static exit_status run(int argc, char **argv) {
    request asked = {.store = DEFAULT_STORE, .threshold = DEFAULT_THRESHOLD};
    const option_row options[] = {
        {OPTION("store", "DIR", TEXT, asked.store, "The store (" DEFAULT_STORE ")")},
        {OPTION("commit", "REV", TEXT, asked.under.commit,
                "add: the commit, if not the one that was built")},
        {OPTION("label", "TEXT", TEXT, asked.under.label,
                "add: file the run under a name that is no commit")},
        {OPTION("repository", "DIR", TEXT, asked.under.repository,
                "add: where git finds the commit (here)")},
        {OPTION("threshold", "PERCENT", PERCENT, asked.threshold,
                "The least step in time that counts (5)")},
        {OPTION("json", NULL, FLAG, asked.json, "Print the runs and the steps as JSON")},
        {OPTION("out", "DIR", TEXT, asked.out, "page: where history.html goes")},
        {0}};
    const char *forms = "add RUN...\n[list|steps]\npage --out DIR";
    char **words = options_parse(argc, argv, (usage){options, forms, 0, -1, NULL, doc});
    asked.action = *words;
    asked.runs = words + (*words != NULL);
    asked.run_count = (int)g_strv_length(asked.runs);
    check_request(&asked);
    GError *error = NULL;
    bool done = is_action(&asked, "add") ? add_runs(&asked, &error) : show(&asked, &error);
    return done ? EXIT_DONE : cli_report(error);
}

const command history_command = {"Store runs by commit, and find lasting changes", run};
