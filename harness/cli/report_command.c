#include "harness/base/files.h"
#include "harness/tracking/history_page.h"
#include "viewing.h"

#include <errno.h>
#include <unistd.h>

typedef struct arguments {
    char **runs;
    const char *out, *views, *history, *width;
    char **solvers, **groups;
} arguments;

static const char doc[] =
    "Turn runs into a page, tables and figures.\v" RUNS_HELP
    "Nothing is measured again. The output is report.html, tables/NAME.{md,csv,tex}, "
    "figures/NAME.{svg,png,pdf,dat,gp} and, for an audit, findings/NAME.py. The verdicts on the "
    "paper's claims, or else the solvers' standings, go to standard output.\n\n"
    "Examples:\n"
    "  knapbench report results/latest\n"
    "  knapbench report results/reference results/latest --out /tmp/both\n"
    "  knapbench report results/latest --views paper.views.json --out paper";

static char *output_folder(const arguments *given, const tidy *store) {
    if (given->out || store->runs->len > 1) {
        return g_strdup(given->out ? given->out : "report");
    }
    const char *path = g_array_index(store->runs, named_run, 0).path;
    return g_file_test(path, G_FILE_TEST_IS_DIR) ? g_strdup(path) : g_path_get_dirname(path);
}

/* A view of the user's that draws nothing would leave its old files in a paper. */
static void name_empty_views(const GPtrArray *views, const GArray *drawings) {
    FOR_EACH(const view, asked, views) {
        bool is_drawn = false;
        FOR_EACH_VALUE(const drawing, made, drawings) {
            is_drawn |= made->asked == asked;
        }
        print_note(stderr, is_drawn ? NULL
                                    : interned("knapbench: the view '%s' has nothing to show, so "
                                               "its files are not written",
                                               asked->name));
    }
}

static void print_summary(const arguments *given, const tidy *store, const GArray *drawings) {
    g_autofree char *summary = report_summary(drawings, cli_table_format());
    fputs(summary, stdout);
    g_autoptr(GPtrArray) remarks = report_remarks(store, false);
    FOR_EACH(const char, remark, remarks) {
        print_note(stdout, remark);
    }
    FOR_EACH_VALUE(const drawing, made, drawings) {
        print_note(stdout, given->views && made->notes ? interned("%s: %s", made->name, made->notes)
                                                       : NULL);
    }
    fflush(stdout);
}

static bool report(const arguments *given, GError **error) {
    print_size usual;
    g_autoptr(GPtrArray) views = g_ptr_array_new_with_free_func((GDestroyNotify)view_free);
    if (!size_parse(given->width, &usual, error) ||
        !(given->views ? views_read(given->views, views, error)
                       : report_shipped_views(views, error))) {
        return false;
    }
    g_autoptr(tidy) store = open_runs(given->runs, given->solvers, given->groups, stdout, error);
    g_autoptr(GArray) drawings = drawings_new();
    if (!store) {
        return false;
    }
    if (!report_draw(store, views, drawings, error)) {
        g_prefix_error(error, "%s: ", given->views ? given->views : "plots");
        return false;
    }
    FOR_EACH_VALUE(const drawing, made, drawings) {
        if (made->plot && !made->asked->size) {
            figure_print_size(made->plot, usual);
        }
    }
    if (given->views) {
        name_empty_views(views, drawings);
    }
    print_summary(given, store, drawings);
    g_autofree char *folder = output_folder(given, store);
    if (!folder_make_writable(folder, error)) {
        g_prefix_error(error, "choose another folder with --out: ");
        return false;
    }
    g_autoptr(page) document = report_page(store, drawings, folder, !given->views);
    if ((given->history && !history_describe_store(document, given->history, error)) ||
        !page_write(document, "report", error)) {
        return false;
    }
    g_autofree char *path = g_build_filename(folder, "report.html", NULL);
    printf("Report: %s\n", path);
    return true;
}

static exit_status run(int argc, char **argv) {
    arguments given = {.width = "column"};
    const option_row options[] = {
        {OPTION("out", "DIR", TEXT, given.out,
                "Write the report here; by default beside one run, or in ./report for several"),
         .letter = 'o'},
        {OPTION("views", "FILE", TEXT, given.views,
                "Draw these tables and figures, in place of the usual ones")},
        {OPTION("history", "STORE", TEXT, given.history,
                "Add trends from a 'knapbench history' store")},
        {OPTION("solver", "A,B", NAMES, given.solvers, "Show only these solvers")},
        {OPTION("group", "G,H", NAMES, given.groups, "Show only these groups")},
        {OPTION("width", "WIDTH", TEXT, given.width,
                "Of PDF and PNG figures: column (the default), page, slide, or a length such as "
                "3.3in or 84mm")},
        {0}};
    given.runs = options_parse(argc, argv, (usage){options, "RUN...", 1, -1, SOME_RUNS, doc});
    GError *error = NULL;
    bool done = report(&given, &error);
    g_strfreev(given.solvers);
    g_strfreev(given.groups);
    return done ? EXIT_DONE : cli_report(error);
}

const command report_command = {"Turn runs into a page, tables and figures", run};
