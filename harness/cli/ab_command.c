#include "comparing.h"
#include "harness/base/files.h"
#include "harness/base/interrupts.h"
#include "harness/paper/rows.h"
#include "harness/run/campaign.h"
#include "harness/tracking/interleave.h"
#include "harness/tracking/sides.h"
#include "plan_arguments.h"

#include <errno.h>

/* Fewer could hardly give a verdict. */
#define LEAST_ROUNDS 6

typedef struct request {
    comparing shared;
    char *suite;
    plan_options plan;
    interleaving turns;
    const char *out;
} request;

static const char doc[] =
    "Measure two revisions, programs or solvers in turns, and say whether NEW is worse.\v"
    "A revision is built apart, as the repository's " PROJECT_FILE " says, and . is the working "
    "tree with its uncommitted changes. A program is the path of a built knapbench. A solver is "
    "anything that --solver takes, or the name of an --external. Where a name is both, write "
    "solver:NAME or rev:NAME.\n\n"
    "NEW is . unless it is named, and OLD is HEAD. During a bisection, they are HEAD and the "
    "first good commit.\n\n"
    "Exits with status 1 on a regression, and 125 if a revision does not build or "
    "no time could be judged.\n\n"
    "Examples:\n"
    "  knapbench ab                             # uncommitted work\n"
    "  knapbench ab main HEAD\n"
    "  knapbench ab dp hirschberg\n"
    "  knapbench ab py:old/solver.py:solve py:solver.py:solve\n"
    "  knapbench ab torch:dp@old/bin/python torch:dp@new/bin/python\n"
    "  git bisect run knapbench ab";

static bool check_interrupts(GError **error) {
    return !interrupts_pending() || fail(error, "interrupted");
}

static bool keep(results *run, const ab_side *one, const char *folder, const char *name,
                 GError **error) {
    /* The context describes the program that ran the turns, not the one that was measured. */
    if (one->is_revision || one->program) {
        json_object_set_new(run->context, "build",
                            json_pack("{ss}", "commit", one->commit ? one->commit : "unknown"));
    }
    g_autofree char *file = g_build_filename(folder, name, NULL);
    return results_write(run, file, error);
}

static exit_status untestable(GError *error) {
    cli_report(error);
    return EXIT_UNTESTABLE;
}

static bool check_measured(const plan *new_side, GError **error) {
    FOR_EACH(const record, result, new_side->records) {
        if (outcome_ran_to_end(result->status)) {
            return true;
        }
    }
    return fail(error, "no cell ran to its end on the new side, so nothing was compared");
}

/* The table has only the status, and a solver's author needs the reason. */
static void print_first_failure(const plan *work) {
    FOR_EACH(const record, result, work->records) {
        if (!outcome_ran_to_end(result->status) && record_finished(result)) {
            print_outcome(result);
            return;
        }
    }
}

/* A failure of the harness says nothing of the revision, so it must not pass for a verdict. */
static exit_status measure(const request *asked, plan *const plans[2], ab_side *const named[2]) {
    GError *error = NULL;
    side sides[2];
    for (int i = 0; i < 2; i++) {
        sides[i] = (side){plans[i], named[i]->built ? named[i]->built->worker : named[i]->program};
    }
    if (named[0]->solvers[0]) {
        sides_pair_cells(plans);
    }
    fprintf(stderr, "Measuring %u cells\n", plans[0]->cells->len);
    if (!interleave(sides, asked->turns, &error)) {
        return untestable(error);
    }
    sides_drop_unlike_counts(plans);
    print_first_failure(plans[0]);
    print_first_failure(plans[1]);
    g_autoptr(results) before = campaign_results(plans[0]);
    g_autoptr(results) after = campaign_results(plans[1]);
    exit_status status = comparing_finish(&asked->shared, before, after);
    bool kept = !asked->out || (keep(before, named[0], asked->out, "old.json", &error) &&
                                keep(after, named[1], asked->out, "new.json", &error));
    return kept && (status != EXIT_DONE || check_measured(plans[1], &error)) ? status
                                                                             : untestable(error);
}

static plan_options options_for(const request *asked, ab_side *one) {
    plan_options options = asked->plan;
    options.solvers = one->solvers[0] ? one->solvers : options.solvers;
    return options;
}

static char *suite_for(const request *asked, const ab_side *one) {
    return asked->suite ? asked->suite : one->solvers[0] ? "pair" : NULL;
}

static bool build(const request *asked, const project *owner, ab_side *one, plan **work,
                  GError **error) {
    fprintf(stderr, "Building %s (%.10s)\n", one->text, one->commit ? one->commit : "as it is");
    one->built = project_build(owner, one->commit, suite_for(asked, one), options_for(asked, one),
                               work, error);
    if (one->built && !*work) {
        g_prefix_error(error, "%s does not build: ", one->text);
    }
    return *work && check_interrupts(error);
}

/* For a revision, this only checks the suite and the options. */
static plan *plan_side(const request *asked, const project *owner, ab_side *one, GError **error) {
    plan_options options = options_for(asked, one);
    char *suite = suite_for(asked, one);
    if (owner && one->program && owner->solvers && !one->solvers[0]) {
        fail(error,
             "%s has none of this project's solvers; for uncommitted work, write " WORKING_TREE,
             one->text);
        return NULL;
    }
    return one->is_revision || (owner && !suite)
               ? project_plan(owner, NULL, suite, options, error)
               : paper_plan((char *[]){suite ? suite : "regression", NULL}, &options, error);
}

/* An old revision may predate a solver, but a new one that has lost one cannot pass. */
static bool check_solvers(const plan *work, const ab_side *one, GError **error) {
    FOR_EACH(const cell, entry, work->cells) {
        if (entry->solver->absence) {
            return fail(error, "%s does not build the solver %s: %s", one->text,
                        entry->solver->name, entry->solver->absence);
        }
    }
    return true;
}

static exit_status build_and_measure(const request *asked, const project *owner,
                                     ab_side *const sides[2]) {
    GError *error = NULL;
    g_autoptr(plan) old = plan_side(asked, owner, sides[0], &error);
    g_autoptr(plan) new = old ? plan_side(asked, owner, sides[1], &error) : NULL;
    if (new && asked->out) {
        folder_make_writable(asked->out, &error);
    }
    /* So far, nothing was built: what the user can get wrong is checked first. */
    if (!new || error) {
        return cli_report(error);
    }
    plan **plans[] = {&old, &new};
    for (int i = 0; i < 2; i++) {
        if (owner && sides[i]->is_revision) {
            g_clear_pointer(plans[i], plan_free);
            if (!build(asked, owner, sides[i], plans[i], &error)) {
                return untestable(error);
            }
        }
    }
    return check_solvers(new, sides[1], &error) ? measure(asked, (plan *[]){old, new}, sides)
                                                : untestable(error);
}

static exit_status find_and_measure(request *asked) {
    GError *error = NULL;
    g_auto(ab_side) old = {.text = asked->shared.operands[0]};
    g_auto(ab_side) new = {.text = asked->shared.operands[1]};
    ab_side *const sides[] = {&old, &new};
    sides_complete(sides);
    asked->shared.operands[0] = old.text;
    asked->shared.operands[1] = new.text;
    bool are_found = sides_find(sides, &asked->plan, &error);
    g_autoptr(project) owner =
        are_found && (old.is_revision || new.is_revision) ? project_open(NULL, &error) : NULL;
    return error ? cli_report(error) : build_and_measure(asked, owner, sides);
}

static exit_status run(int argc, char **argv) {
    request asked = {.shared.rules.interleaved = true, .turns.seconds = 60};
    const option_row options[] = {
        {OPTION("suite", "SUITE|FILE", TEXT, asked.suite,
                "What to run (the project's; for solvers, pair)")},
        {OPTION("instances", "DIR", TEXT, asked.plan.instances,
                "Where a suite's files are, if not beside it")},
        {OPTION("fresh", NULL, FLAG, asked.turns.fresh,
                "Start PyTorch anew for each problem, and not only for each round")},
        {OPTION("rounds", "N", WHOLE, asked.plan.how.rounds,
                "The least pairs of rounds for each cell, if more than 6"),
         1, MOST_REPETITIONS},
        {OPTION("seconds", "S", POSITIVE, asked.turns.seconds,
                "Add no rounds after measuring for this long (60)")},
        {OPTION("out", "DIR", TEXT, asked.out,
                "Keep the samples, as DIR/old.json and DIR/new.json")},
        SOLVING_OPTIONS(asked.plan) COMPARING_OPTIONS(asked.shared){0}};
    comparing_parse(argc, argv, &asked.shared, (usage){options, "[OLD [NEW]]", .doc = doc});
    asked.turns.least_rounds = MAX(asked.plan.how.rounds, LEAST_ROUNDS);
    asked.turns.rules = asked.shared.rules;
    interrupts_catch();
    exit_status status = find_and_measure(&asked);
    plan_arguments_clear(&asked.plan);
    interrupts_raise();
    return status;
}

const command ab_command = {"Measure two revisions or solvers in turns and compare", run};
