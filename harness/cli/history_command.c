#include "cli.h"
#include "harness/base/interrupts.h"
#include "harness/records/folder.h"
#include "harness/tracking/filing.h"
#include "harness/tracking/history_page.h"
#include "harness/tracking/history_text.h"
#include "harness/tracking/track.h"

typedef struct request {
    const char *action;
    char **runs;
    int run_count;
    const char *store;
    filing under;
    const char *out;
    double threshold;
    bool json, strict;
} request;

static const char doc[] =
    "Show the commits at which something changed for good. With no action, lists the runs and "
    "then the steps.\v"
    "'knapbench track' fills the store. add stores runs that were made apart or, with none, tracks "
    "one commit against its parent.\n\n"
    "Examples:\n"
    "  knapbench history steps --strict\n"
    "  knapbench history page --out results/trends\n"
    "  knapbench history add results/now";

static bool is_action(const request *asked, const char *action) {
    return g_strcmp0(asked->action, action) == 0;
}

static void check_request(const request *asked) {
    const char *actions[] = {"add", "list", "steps", "page", NULL};
    if (asked->action && !g_strv_contains(actions, asked->action)) {
        usage_error("'%s' is not add, list, steps or page", asked->action);
    } else if (!is_action(asked, "add") && asked->run_count > 0) {
        usage_error("only add takes runs; name the store with --store DIR");
    } else if (is_action(asked, "add") && asked->run_count == 0 && asked->under.label) {
        usage_error("--label needs a run to file under it");
    } else if (is_action(asked, "page") != (asked->out != NULL)) {
        usage_error("page and --out go together");
    } else if (!is_action(asked, "add") && (asked->under.commit || asked->under.label)) {
        usage_error("--commit and --label go with add");
    } else if (asked->under.commit && asked->under.label) {
        usage_error("choose one of --commit and --label");
    } else if (g_strcmp0(asked->under.commit, "") == 0 || g_strcmp0(asked->under.label, "") == 0) {
        usage_error("--%s is empty", asked->under.commit ? "commit" : "label");
    } else if (asked->under.repository &&
               !g_file_test(asked->under.repository, G_FILE_TEST_IS_DIR)) {
        usage_error("--repository: '%s' is not a folder", asked->under.repository);
    }
}

static bool add_runs(const request *asked, const project *owner, GError **error) {
    for (int i = 0; i < asked->run_count; i++) {
        g_autoptr(results) run = results_read_own(asked->runs[i], error);
        if (!run) {
            return false;
        }
        bool fresh = false;
        place where;
        g_autofree char *file = results_check_finished(run, error) &&
                                        filing_locate(run, owner, asked->under, &where, error)
                                    ? store_add(asked->store, run, where, &fresh, error)
                                    : NULL;
        if (!file) {
            g_prefix_error(error, "%s: ", asked->runs[i]);
            return false;
        }
        printf("%s %s\n", fresh ? "Stored as" : "Already stored as", file);
    }
    return true;
}

static bool add_commit(const request *asked, GError **error) {
    g_autoptr(project) owner = project_open(asked->under.repository, error);
    track_options options = {
        .range = interned("%s^!", asked->under.commit ? asked->under.commit : "HEAD"),
        .store = asked->store,
        .samples = 1,
        .shard = 1,
        .shards = 1};
    interrupts_catch();
    return owner && track(owner, &options, error);
}

static void print_tables(const request *asked, const history *past) {
    if (!is_action(asked, "steps")) {
        cli_print_table(history_run_table(past), "No runs are stored.\n");
    }
    if (!is_action(asked, "list")) {
        fputs(asked->action ? "" : "\n", stdout);
        cli_print_table(history_step_table(past), NO_STEPS);
        g_autoptr(table) environments = history_environment_table(past);
        fputs(table_rows(environments) > 0 ? "\n" : "", stdout);
        cli_print_table(g_steal_pointer(&environments), "");
    }
}

static bool write_page(const char *folder, const history *past, GError **error) {
    g_autoptr(page) document = page_new(folder, "Solver history",
                                        interned("%s commits and %s cells, measured by knapbench",
                                                 format_count(past->tree->commits->len).text,
                                                 format_count(past->trends->len).text));
    return history_describe(document, past, error) && page_write(document, "history", error) &&
           printf("%s/history.html\n", folder) > 0;
}

static exit_status show(const request *asked, const project *owner) {
    GError *error = NULL;
    g_autoptr(history) past =
        store_check(asked->store, &error)
            ? history_read(asked->store, owner, (step_rules){.threshold = asked->threshold}, &error)
            : NULL;
    if (!past || (asked->out && !write_page(asked->out, past, &error))) {
        return cli_report(error);
    }
    if (asked->json && !asked->out) {
        json_auto_t *object = history_json(past);
        json_dumpf(object, stdout, JSON_INDENT(2));
        putchar('\n');
    } else if (!asked->out) {
        print_tables(asked, past);
    }
    history_print_warnings(past);
    g_autoptr(table) open = history_open_table(past);
    if (asked->strict && table_rows(open) > 0) {
        fprintf(stderr,
                "knapbench: open regressions: %zu. Mend each, or accept it in " PROJECT_FILE ".\n",
                table_rows(open));
        return EXIT_FINDING;
    }
    return asked->strict && history_broken_tip(past) ? EXIT_FINDING : EXIT_DONE;
}

static exit_status run(int argc, char **argv) {
    request asked = {0};
    const option_row options[] = {
        {OPTION("store", "DIR", TEXT, asked.store, "The store (" DEFAULT_STORE ")")},
        {OPTION("commit", "REV", TEXT, asked.under.commit,
                "add: the commit, if not the one that was measured")},
        {OPTION("label", "TEXT", TEXT, asked.under.label,
                "add: file the run under a name that is no commit")},
        {OPTION("repository", "DIR", TEXT, asked.under.repository,
                "The project's repository (here)")},
        {OPTION("threshold", "PERCENT", PERCENT, asked.threshold,
                "The least step in time that counts (1 for tracked commits, 5 for separate runs)")},
        {OPTION("strict", NULL, FLAG, asked.strict,
                "Exit with 1 if a regression is open: neither undone nor accepted")},
        {OPTION("json", NULL, FLAG, asked.json, "Print the runs and the steps as JSON")},
        {OPTION("out", "DIR", TEXT, asked.out, "page: where history.html goes")},
        {0}};
    const char *forms = "[list|steps]\npage --out DIR\nadd [RUN...]";
    char **words = options_parse(argc, argv, (usage){options, forms, 0, -1, NULL, doc});
    asked.action = *words;
    asked.runs = words + (*words != NULL);
    asked.run_count = (int)g_strv_length(asked.runs);
    check_request(&asked);
    GError *error = NULL;
    g_autoptr(project) owner = project_read(asked.under.repository, &error);
    if (!owner) {
        return cli_report(error);
    }
    asked.store = asked.store ? asked.store : project_store(owner);
    if (!is_action(&asked, "add")) {
        return show(&asked, owner);
    }
    bool done = asked.run_count > 0 ? add_runs(&asked, owner, &error) : add_commit(&asked, &error);
    exit_status status = done ? EXIT_DONE : cli_report(error);
    interrupts_raise();
    return status;
}

const command history_command = {"Show the lasting changes in a store of runs", run};
