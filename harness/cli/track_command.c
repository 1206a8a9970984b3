#include "harness/base/interrupts.h"
#include "harness/tracking/history_text.h"
#include "harness/tracking/track.h"
#include "plan_arguments.h"

static const char doc[] =
    "Build and measure the commits of this repository, and show where its solvers changed.\v"
    "The repository's " PROJECT_FILE " says how to build it and what to run:\n"
    "  {\"build\": \"make\", \"solvers\": {\"mine\": \"./solver\"}}\n\n"
    "Each commit of the first-parent line takes turns with a reference build. With no range, it "
    "takes those since the last that was tracked. The working tree is left alone, and the same "
    "command resumes.\n\n"
    "Examples:\n"
    "  knapbench track v1.0..HEAD\n"
    "  knapbench track && knapbench history page --out site\n"
    "  knapbench track v1.0..HEAD --shard 2/8";

static bool track_and_show(track_options *asked, GError **error) {
    g_autoptr(project) owner = project_open(NULL, error);
    asked->store = asked->store || !owner ? asked->store : project_store(owner);
    g_autoptr(history) past =
        owner && track(owner, asked, error)
            ? history_read(asked->store, owner, (step_rules){.threshold = asked->threshold}, error)
            : NULL;
    if (past) {
        cli_print_table(history_step_table(past), NO_STEPS);
        history_print_warnings(past);
    }
    return past != NULL;
}

static exit_status run(int argc, char **argv) {
    track_options asked = {.samples = 64};
    const char *shard = "1/1";
    const option_row options[] = {
        {OPTION("store", "DIR", TEXT, asked.store, "The store (" DEFAULT_STORE ")")},
        {OPTION("suite", "SUITE|FILE", TEXT, asked.suite, "What to run, if not the project's")},
        {OPTION("samples", "N", WHOLE, asked.samples,
                "On a longer range, measure this many commits and narrow each change down (64)"),
         1, INT32_MAX},
        {OPTION("shard", "I/N", TEXT, shard, "Measure part I of N of the range, counted from 1")},
        {OPTION("seconds", "S", POSITIVE, asked.seconds,
                "Add no rounds to a commit after this long (1 for each cell)")},
        {OPTION("threshold", "PERCENT", PERCENT, asked.threshold,
                "The least step in time that counts (1)")},
        SOLVING_OPTIONS(asked.plan){0}};
    asked.range = *options_parse(argc, argv,
                                 (usage){options, "[A..B]", 0, 1, "name one range, as A..B", doc});
    option_shard(shard, &asked.shard, &asked.shards);
    if (asked.shards > 1 && !asked.range) {
        usage_error("--shard needs a range, so that all shards divide the same one");
    }
    interrupts_catch();
    GError *error = NULL;
    exit_status status = track_and_show(&asked, &error) ? EXIT_DONE : cli_report(error);
    plan_arguments_clear(&asked.plan);
    interrupts_raise();
    return status;
}

const command track_command = {"Measure a repository's commits, and find where they changed", run};
