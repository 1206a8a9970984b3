#include "harness/records/folder.h"
#include "harness/records/medians.h"
#include "plan_arguments.h"

static const char doc[] =
    "Print a run with one median for each cell, for a dashboard.\v"
    "The output is Google Benchmark's JSON: 'googlecpp' to github-action-benchmark, and "
    "'cpp_google' to Bencher. Cells that are not ok are left out, and named on standard error.\n\n"
    "Example:\n  knapbench export results/now > medians.json";

static exit_status run(int argc, char **argv) {
    char **path =
        options_parse(argc, argv, (usage){NULL, "RUN", 1, 1, "name one run's folder or file", doc});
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

const command export_command = {"Print a run's medians for a dashboard", run};
