#include "harness/base/files.h"
#include "viewing.h"

#include <string.h>

static const char doc[] =
    "Make a table of any columns of any runs.\v" RUNS_HELP COLUMNS_HELP "Examples:\n"
    "  knapbench table results/latest --rows label --columns solver \\\n"
    "    --where \"role = 'models'\" --relative-to core --out models.tex\n"
    "  knapbench table old=before new=after --rows name --columns run";

static bool write_table(const drawing *made, const char *out, GError **error) {
    table_format format = !out                            ? cli_table_format()
                          : g_str_has_suffix(out, ".csv") ? TABLE_CSV
                          : g_str_has_suffix(out, ".md")  ? TABLE_MARKDOWN
                                                          : TABLE_LATEX;
    g_autofree char *text = table_write(made->sheet, format);
    if (!out) {
        fputs(text, stdout);
        return true;
    }
    print_note(stderr, made->notes);
    if (made->asked->printed.height > 0 && strstr(text, "}, continued\\par")) {
        print_note(stderr, "The table is too tall for that size, and continues in further floats. "
                           "In Beamer, give the frame [allowframebreaks].");
    }
    return file_write_bytes(out, text, strlen(text), error);
}

static exit_status run(int argc, char **argv) {
    json_auto_t *object = json_object();
    const char *out = NULL;
    const option_row options[] = {
        {OPTION("rows", "COLUMNS", KEY_LIST, object, "A row for each value of these")},
        {OPTION("columns", "COLUMNS", KEY_LIST, object, "A column for each value of these")},
        {OPTION("value", "COLUMNS", KEY_LIST, object, "What the entries hold; seconds by default")},
        {OPTION("caption", "TEXT", KEY, object, "The same as --title")},
        {OPTION("label", "LABEL", KEY, object,
                "For LaTeX's \\ref; by default tab: and the file's name")},
        {OPTION("bare", NULL, KEY, object, "LaTeX's tabular alone, with no float around it")},
        {OPTION("no-intervals", NULL, KEY, object, "Leave the intervals out, for want of room")},
        VIEW_OPTIONS(object, out),
        {0}};
    char **runs = options_parse(argc, argv, (usage){options, "RUN...", 1, -1, SOME_RUNS, doc});
    if (out) {
        check_ending(out, (const char *[]){".csv", ".md", ".tex", NULL});
    }
    return show_view(runs, object, out, write_table);
}

const command table_command = {"Make a table of any columns of any runs", run};
