#include "harness/base/interrupts.h"
#include "harness/paper/rows.h"
#include "harness/plan/machine.h"
#include "harness/run/campaign.h"
#include "harness/tracking/filing.h"
#include "plan_arguments.h"

static const char doc[] =
    "Measure solvers on a suite or on instance files.\v"
    "The suite auto reproduces the paper at the largest sizes that the machine and --time allow, "
    "and quick, scaled and paper at fixed ones; 'knapbench run' alone lists them "
    "all. Options override a suite's settings. Files are run with dp, hirschberg, "
    "hirschberg-simd and core, and a folder with core, unless --solver names others.\n\n"
    "Examples:\n"
    "  knapbench run auto --time 1h --out auto && knapbench report auto\n"
    "  knapbench run model.json --solver core,torch:dp --out mine\n"
    "  knapbench run kplib --external mine=./solver --time-limit 10 --out bench\n"
    "  knapbench run paper --shard 2/8 --out shards/2";

static void print_tally(const plan *work, const char *folder) {
    size_t counts[OUTCOME_COUNT] = {0};
    const record *skipped = NULL;
    size_t unconfirmed = 0;
    size_t without_huge_pages = 0;
    size_t random = 0;
    for (size_t i = 0; i < work->cells->len; i++) {
        const record *result = ((const cell *)work->cells->pdata[i])->record;
        if (record_finished(result)) {
            counts[result->status]++;
            unconfirmed += result->status == OUTCOME_OK && record_is_unconfirmed(result);
            random += result->spec.audit && result->answer.random_recomputed > 0;
            without_huge_pages += record_lacks_huge_pages(result);
            skipped = !skipped && result->status == OUTCOME_SKIPPED ? result : skipped;
        }
    }
    if (skipped) {
        print_outcome(skipped);
    }
    if (random) {
        fprintf(stderr, "knapbench: %zu audited plans recompute a random operation\n", random);
    }
    if (without_huge_pages) {
        fprintf(stderr, "knapbench: %zu cells asked for huge pages and did not get them\n",
                without_huge_pages);
    }
    printf("%zu ok", counts[OUTCOME_OK]);
    if (unconfirmed) {
        printf(" (%zu unconfirmed: no second solver reached the optimum)", unconfirmed);
    }
    for (outcome status = OUTCOME_OK + 1; status < OUTCOME_COUNT; status++) {
        if (counts[status] > 0) {
            printf(", %zu %s", counts[status], outcome_name(status));
        }
    }
    g_autofree char *quoted = g_shell_quote(folder);
    printf(". For tables and figures: knapbench report %s\n", quoted);
}

static exit_status run(int argc, char **argv) {
    g_auto(plan_options) chosen = {0};
    campaign_options campaign = {0};
    const char *shard = "1/1";
    const option_row options[] = {
        {OPTION("out", "DIR", TEXT, campaign.folder,
                "The folder for results.json; a run that is there is resumed"),
         .letter = 'o'},
        {OPTION("repetitions", "N", WHOLE, chosen.how.repetitions,
                "Timed solves for each cell (1000)"),
         1, MOST_REPETITIONS},
        {OPTION("rounds", "N", WHOLE, chosen.how.rounds,
                "Fresh processes to spread them over (10)"),
         1, MOST_REPETITIONS},
        {OPTION("once", NULL, FLAG, chosen.how.once,
                "Time one solve for each cell, with no warm-up; for hard problems")},
        {OPTION("match", "PATTERN", TEXT, chosen.match,
                "Take only the files of FOLDER whose paths match this regular expression")},
        {OPTION("class", "PATTERN", TEXT, chosen.classes,
                "A problem's class is what this matches in its name, or what its brackets do (the "
                "first subfolder)")},
        {OPTION("optima", "FILE", TEXT, chosen.optima,
                "A table of known optima (optima.csv, in FOLDER or beside it)")},
        {OPTION("instructions", NULL, FLAG, chosen.how.instructions,
                "Also count each built-in solver's instructions, with Valgrind")},
        {OPTION("instances", "DIR", TEXT, chosen.instances,
                "Where a suite's files are, if not beside it")},
        {OPTION("paper", "FILE", TEXT, chosen.paper, "Your own copy of results/paper.json")},
        {OPTION("shard", "I/N", TEXT, shard,
                "Run part I of N, counted from 1; see 'knapbench merge'")},
        {OPTION("set-aside", NULL, FLAG, campaign.set_aside,
                "If DIR holds a different run, move it to DIR.1 first")},
        {OPTION("dry-run", NULL, FLAG, campaign.dry_run,
                "Check everything, print the plan and stop")},
        {OPTION("group", "G,H", NAMES, chosen.groups, "Run only these groups of the suite")},
        {OPTION("time", "TIME", DURATION, chosen.seconds,
                "For the suite auto: how long it may take, such as 8h (10m)")},
        {OPTION(
            "machine-memory", "SIZE", BYTES, chosen.machine_memory,
            "Plan as if the machine had this much memory free; more than it has needs --dry-run")},
        PLAN_OPTIONS(chosen){0}};
    g_auto(GStrv) suites = suite_names();
    g_autofree char *names = g_strjoinv(", ", suites);
    g_autofree char *hint = g_strconcat("name an instance file or a suite: ", names, NULL);
    char **sources =
        options_parse(argc, argv, (usage){options, "SUITE|FILE|FOLDER...", 1, -1, hint, doc});
    option_shard(shard, &campaign.shard, &campaign.shards);
    if (chosen.how.once && (chosen.how.repetitions || chosen.how.rounds)) {
        usage_error("--once is one solve, so it takes no --repetitions or --rounds");
    }
    if (!campaign.folder && !campaign.dry_run) {
        usage_error("name a folder for the results with --out");
    }
    if (!campaign.dry_run && machine_spare_of(chosen.machine_memory) > machine_spare_memory()) {
        usage_error(
            "--machine-memory is more than this machine has free; add --dry-run to see the plan");
    }
    chosen.out = campaign.folder;
    GError *error = NULL;
    g_autoptr(plan) work = paper_plan(sources, &chosen, &error);
    bool is_fitted = work && json_object_get(work->context, "fitted");
    if (work && (is_fitted ? campaign.shards > 1 : chosen.seconds > 0)) {
        fail(&error,
             is_fitted
                 ? "auto fits itself to one machine, so it cannot be sharded; shard the suite paper"
                 : "--time is for the suite auto; the others have fixed sizes");
    }
    if (work) {
        filing_note_source(work);
    }
    if (!work || error || !campaign_run(work, &campaign, &error)) {
        exit_status status = cli_report(error);
        interrupts_raise();
        return status;
    }
    if (campaign.dry_run) {
        return EXIT_DONE;
    }
    exit_status status = plan_print_faults(work);
    print_tally(work, campaign.folder);
    return status;
}

const command run_command = {"Measure solvers on a suite or on instance files", run};
