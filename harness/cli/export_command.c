#include "harness/base/escape.h"
#include "harness/records/folder.h"
#include "harness/records/medians.h"
#include "plan_arguments.h"
#include "viewing.h"

#include <inttypes.h>

static const char doc[] =
    "Print runs as CSV, or one run's medians for a dashboard.\v" RUNS_HELP
    "With --csv there is a row for each cell, in seconds and bytes; docs/views.md lists the "
    "columns. Without it, the output is Google Benchmark's JSON: 'googlecpp' to "
    "github-action-benchmark, and 'cpp_google' to Bencher. There, cells that are not ok are left "
    "out, and named on standard error.\n\n"
    "Examples:\n  knapbench export old=before new=after --csv > cells.csv\n"
    "  knapbench export results/now > medians.json";

static void append_field(GString *line, datum value) {
    if (value.text) {
        escape_csv(line, value.text);
    } else if (value.is_whole) {
        g_string_append_printf(line, "%" PRId64, value.whole);
    } else {
        g_string_append(line, format_unrounded(value.number).text);
    }
}

static bool print_csv(char **runs, const char *from, const char *where, GError **error) {
    g_autoptr(tidy) store = open_runs(runs, NULL, NULL, stderr, error);
    g_autoptr(source) rows = store ? source_new(store, from, error) : NULL;
    const char *condition = rows ? source_expression(rows, "where", where, error) : NULL;
    g_autoptr(sqlite3_stmt) query =
        condition
            ? query_new(store, interned("SELECT * FROM %s WHERE %s", rows->sql, condition), error)
            : NULL;
    if (!query) {
        return false;
    }
    for (guint i = 0; i < rows->columns->len; i++) {
        printf("%s%c", (char *)rows->columns->pdata[i], i + 1 < rows->columns->len ? ',' : '\n');
    }
    g_autoptr(GString) line = g_string_new(NULL);
    while (query_next(query, error)) {
        for (int i = 0; i < sqlite3_column_count(query); i++) {
            append_field(g_string_append(line, i ? "," : ""), query_datum(query, i));
        }
        puts(line->str);
        g_string_truncate(line, 0);
    }
    return !*error;
}

static exit_status print_medians(char **path) {
    GError *error = NULL;
    g_autoptr(results) stored = results_read(*path, &error);
    if (!stored) {
        return cli_report(error);
    }
    if (!results_check_finished(stored, &error)) {
        g_prefix_error(&error, "%s: ", *path);
        return cli_report(error);
    }
    size_t left_out = 0;
    FOR_EACH(const record, result, stored->records) {
        if (!has_median_row(result)) {
            print_outcome(result);
            left_out++;
        }
    }
    if (left_out == stored->records->len) {
        fail(&error, "%s has no cell that is ok and timed, so there is nothing to export", *path);
        return cli_report(error);
    }
    if (left_out > 0) {
        fprintf(stderr, "knapbench: %zu of %u cells are left out\n", left_out,
                stored->records->len);
    }
    json_auto_t *medians = medians_json(stored);
    json_dumpf(medians, stdout, JSON_INDENT(1) | JSON_REAL_PRECISION(15));
    putchar('\n');
    return EXIT_DONE;
}

static exit_status run(int argc, char **argv) {
    bool csv = false;
    bool samples = false;
    const char *where = NULL;
    const option_row options[] = {
        {OPTION("csv", NULL, FLAG, csv, "One row for each cell of any number of runs")},
        {OPTION("samples", NULL, FLAG, samples, "With --csv, one row for each sample instead")},
        {OPTION("where", "SQL", TEXT, where, "With --csv, only the rows that meet this condition")},
        {0}};
    char **runs = options_parse(argc, argv, (usage){options, "RUN...", 1, -1, SOME_RUNS, doc});
    if (!csv && (samples || where || runs[1])) {
        usage_error("several runs, --samples and --where need --csv");
    }
    GError *error = NULL;
    return !csv ? print_medians(runs)
           : print_csv(runs, samples ? "samples" : "cells", where ? where : "1", &error)
               ? EXIT_DONE
               : cli_report(error);
}

const command export_command = {"Print runs as CSV, or medians for a dashboard", run};
