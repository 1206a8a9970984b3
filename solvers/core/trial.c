#include "trial.h"

#include "check.h"

#include <string.h>

bool core_trial_prepare(core_trials *run, int64_t wish, const core_ceiling *ceilings) {
    core_goal hope = *run->goal;
    hope.target = wish;
    core_subproblem trial = {run->trial.items, 0, run->open.capacity, run->open.fixed_value};
    for (size_t i = 0; i < run->open.count && trial.capacity >= 0; i++) {
        const core_item *item = &run->open.items[i];
        bool needed =
            !core_cases_allow(&hope, item, true) || (ceilings && ceilings[i].value[0] < wish);
        run->taken[item->id] = needed;
        if (needed) {
            trial.capacity -= item->weight;
            trial.fixed_value += item->value;
        } else if (core_cases_allow(&hope, item, false) &&
                   (!ceilings || ceilings[i].value[1] >= wish)) {
            trial.items[trial.count++] = *item;
        }
    }
    run->trial = trial;
    /* Ceilings hold only for the sets of one end. */
    CORE_CHECK(if (!ceilings) core_check_part(&run->open, &trial, wish));
    return trial.capacity >= 0;
}

knap_status core_trial_solve(core_trials *run, int64_t wish, core_budget budget, bool *proven) {
    /* What bounds the trial need not bound the problem. */
    core_goal goal = *run->goal;
    run->arena->job->bound_so_far = goal.upper;
    goal.target = wish;
    core_subproblem trial = run->trial;
    core_use_divisors(&goal, &trial);
    core_outcome outcome = {.proven = false};
    size_t used = run->arena->used;
    knap_status status = core_race_kinds(run->arena, &goal, &trial, budget, run->taken, &outcome);
    run->arena->used = used;
    if (goal.best > run->goal->best) {
        core_goal_raise(run->goal, goal.best);
        memcpy(run->chosen, run->taken, run->problem_count);
    }
    *proven = outcome.proven;
    return status;
}
