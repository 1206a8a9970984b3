#include "viewing.h"

#include <string.h>

static const char doc[] =
    "Plot any columns of any runs.\v" RUNS_HELP COLUMNS_HELP "Examples:\n"
    "  knapbench plot results/latest --x capacity --y page_faults --by solver \\\n"
    "    --panel pages --where \"role = 'speedup' and items = 10\" --out faults.pdf\n"
    "  knapbench plot results/kplib --kind profile --by solver --out profile.png";

static bool write_picture(const drawing *made, const char *out, GError **error) {
    const char *picture = g_str_has_suffix(out, ".svg") ? "print.svg" : strrchr(out, '.') + 1;
    g_autoptr(GPtrArray) drawn = figure_render(made->plot, (const char *[]){picture, NULL}, error);
    print_note(stderr, made->notes);
    return drawn && picture_write(*drawn->pdata, out, error);
}

static exit_status run(int argc, char **argv) {
    json_auto_t *object = json_object();
    const char *out = NULL;
    const option_row options[] = {
        {OPTION("x", "COLUMN", KEY, object, "Across")},
        {OPTION("y", "COLUMN", KEY, object, "Up; seconds by default")},
        {OPTION("by", "COLUMNS", KEY_LIST, object, "A series for each value of these")},
        {OPTION("panel", "COLUMNS", KEY_LIST, object, "A panel for each value of these")},
        {OPTION("kind", "KIND", KEY, object,
                "lines, points, bars, distribution, cumulative or profile")},
        {OPTION("log", "AXES", KEY, object,
                "x, y, xy or none; by default, an axis whose values span 50 times")},
        {OPTION("x-label", "TEXT", KEY, object, "The label under the plot")},
        {OPTION("y-label", "TEXT", KEY, object, "The label beside it")},
        {OPTION("colours", "NAME=COLOUR", KEY_PAIRS, object,
                "A series' colour, such as dp=#0072B2")},
        {OPTION("fit", NULL, KEY, object, "Fit a power to each series")},
        VIEW_OPTIONS(object, out),
        {0}};
    char **runs = options_parse(argc, argv, (usage){options, "RUN...", 1, -1, SOME_RUNS, doc});
    check_ending(out, (const char *[]){".svg", ".png", ".pdf", NULL});
    json_object_update_missing_new(object, json_pack("{ss}", "size", "page"));
    return show_view(runs, object, out, write_picture);
}

const command plot_command = {"Plot any columns of any runs", run};
