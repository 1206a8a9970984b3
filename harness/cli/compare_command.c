#include "comparing.h"
#include "harness/tracking/cpu_cells.h"

static const char doc[] =
    "Say whether NEW is slower, hungrier or less right than OLD. Each is a run folder or "
    "any Google Benchmark JSON file.\v"
    "Exits with status 1 on a regression, and 2 if nothing could be judged.\n\n"
    "Examples:\n"
    "  knapbench compare results/before results/after\n"
    "  knapbench compare old.json new.json --threshold 10 --markdown\n"
    "  knapbench compare results/baseline.json results/now --exact-only";

static exit_status run(int argc, char **argv) {
    comparing asked = {0};
    const option_row options[] = {
        {OPTION(
            "force", NULL, FLAG, asked.rules.force,
            "Compare times even if the machines, their speeds, the builds or the settings differ")},
        COMPARING_OPTIONS(asked){0}};
    comparing_parse(argc, argv, &asked, (usage){options, "OLD NEW", .doc = doc});
    GError *error = NULL;
    g_autoptr(results) before = results_read(asked.operands[0], &error);
    g_autoptr(results) after = before ? results_read(asked.operands[1], &error) : NULL;
    if (!after) {
        return cli_report(error);
    }
    add_cpu_cells(before, after);
    return comparing_finish(&asked, before, after);
}

const command compare_command = {"Compare two runs, and fail on a regression", run};
