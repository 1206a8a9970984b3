#include "harness/base/interrupts.h"
#include "harness/plan/suite.h"
#include "harness/report/answer.h"
#include "harness/run/runner.h"
#include "plan_arguments.h"

static const char doc[] =
    "Choose which activations to save, and check the answer.\v"
    "FILE is instance JSON, CSV, a PyTorch dump or trace log, or a public benchmark layout; "
    "- is standard input. The default solver is core. Sizes are exact, so the answer fits the "
    "budget, unless --scale or a table solver asks for rounding. A long solve shows its best value "
    "and "
    "bound as it goes, and Ctrl-C prints the best set so far.\n\n"
    "Examples:\n"
    "  knapbench solve generators/models/llama3-70b.json\n"
    "  knapbench solve layers.csv --budget 12GiB --json\n"
    "  knapbench solve model.json --solver torch:dp";

/* One of ours that is wrong outranks a limit; other solvers' faults are results. */
static exit_status status_of(const cell *entry, bool strict) {
    outcome status = entry->record->status;
    if (status == OUTCOME_OUT_OF_MEMORY || status == OUTCOME_TIMEOUT) {
        return EXIT_LIMIT;
    }
    return status == OUTCOME_OK || (entry->solver->command && !strict) ? EXIT_DONE : EXIT_FINDING;
}

/* Nothing is printed before all have answered, since one answer can confirm or refute another. */
static void solve_contest(runner *worker, const contest *rivals, bool json, bool first,
                          GError **error) {
    g_autoptr(GPtrArray) sets = g_ptr_array_new_with_free_func(g_free);
    FOR_EACH(cell, entry, rivals->cells) {
        if (interrupts_pending() || !runner_run_watched(worker, entry, error)) {
            break;
        }
        g_ptr_array_add(sets,
                        g_memdup2(entry->record->answer.has_answer ? runner_chosen(worker) : NULL,
                                  rivals->posed.items + 1));
    }
    for (size_t i = 0; i < sets->len; i++) {
        const cell *entry = rivals->cells->pdata[i];
        g_autofree char *text =
            (json ? answer_json : answer_text)(entry->record, rivals->posed.body, sets->pdata[i]);
        printf("%s%s\n", (i > 0 || !first) && !json ? "\n" : "", text);
    }
    fflush(stdout);
}

static exit_status solve_all(const plan *work, bool json) {
    GError *error = NULL;
    g_autoptr(runner) worker = runner_new(work, NULL, &error);
    interrupts_catch();
    for (size_t i = 0; !error && i < work->contests->len; i++) {
        solve_contest(worker, work->contests->pdata[i], json, i == 0, &error);
    }
    if (interrupts_pending()) {
        g_clear_pointer(&worker, runner_free);
        fputs("knapbench: interrupted\n", stderr);
        interrupts_raise();
    }
    exit_status status = EXIT_DONE;
    for (size_t i = 0; !error && i < work->cells->len; i++) {
        const cell *entry = work->cells->pdata[i];
        if (entry->record->status != OUTCOME_OK || entry->record->message) {
            print_outcome(entry->record);
        }
        if (entry->solver->command && status_of(entry, false) == EXIT_LIMIT &&
            g_strcmp0(entry->spec.scale, "exact") == 0) {
            fputs(
                "knapbench: the sizes are exact; a solver that fills a table needs --scale 10000\n",
                stderr);
        }
        if (status != EXIT_FINDING && status_of(entry, work->options.strict) != EXIT_DONE) {
            status = status_of(entry, work->options.strict);
        }
    }
    return error ? cli_report(error) : status;
}

/* A table has a cell for each unit of the budget, so it needs PyTorch's rounding. Nothing else
 * does, and a rounded answer can exceed the real budget. */
static bool choose_scale(plan *work, GError **error) {
    bool names_table = false;
    for (char **name = work->options.solvers; name && *name; name++) {
        const contender *solver = contenders_choose(work->contenders, *name, error);
        if (!solver) {
            return false;
        }
        names_table |= solver->traits.follows_capacity || solver->traits.rounds_sizes;
    }
    work->options.scale = work->options.scale || names_table ? work->options.scale : "exact";
    return true;
}

static exit_status run(int argc, char **argv) {
    g_auto(plan_options) chosen = {.how.once = true};
    bool json = false;
    const option_row options[] = {
        {OPTION("json", NULL, FLAG, json, "Print one line of JSON for each instance")},
        PLAN_OPTIONS(chosen){0}};
    char **file = options_parse(argc, argv, (usage){options, "FILE", 1, 1, ONE_FILE, doc});
    if (is_graph_file(*file)) {
        usage_error("%s is a training graph; use 'knapbench plan' for it", *file);
    }
    const char *standard[] = {chosen.externals ? NULL : knap_solver_name(knap_default_solver()),
                              NULL};
    GError *error = NULL;
    g_autoptr(plan) work = plan_new(&chosen, &error);
    return work && choose_scale(work, &error) && plan_add_file(work, *file, standard, &error)
               ? solve_all(work, json)
               : cli_report(error);
}

const command solve_command = {"Solve an instance and print the answer", run};
