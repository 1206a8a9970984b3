/* A trial seeks only the sets worth at least a value, its wish. The higher the wish, the more items
 * are fixed, and the race (race.c) is run over the rest. */
#ifndef KNAP_CORE_TRIAL_H
#define KNAP_CORE_TRIAL_H

#include "paths.h"
#include "race.h"

enum {
    /* A trial of no more items than this is run as it is. Fewer would give small problems the cost
     * of setting up several trials. */
    CORE_FEW_ITEMS = 24
};

typedef struct core_trials {
    core_arena *arena;
    core_goal *goal;
    size_t problem_count;
    unsigned char *chosen; /* the goal's best set, with a flag for each item of the problem */
    unsigned char *taken;  /* the same for the set being built */
    core_subproblem open;  /* the items that the target leaves open */
    core_subproblem trial; /* those of them that the wish leaves open */
} core_trials;

/* The next gap between the bound and the wish spans `growth` times as many values. Faster growth
 * needs fewer tries, and overshoots the least gap that holds the optimum by more. */
static inline int64_t core_wider_gap(int64_t gap, int64_t growth) {
    return gap < INT64_MAX / growth ? growth * gap + (growth - 1) : gap;
}

/* Fixes the items that the goal's cases allow it to, and the open items' ceilings if there are any.
 * False if no set can be worth the wish. */
bool core_trial_prepare(core_trials *run, int64_t wish, const core_ceiling *ceilings);

/* Raises the goal to the best set of the prepared trial, if that is worth the wish. `proven` is
 * false if the budget ran out first. */
knap_status core_trial_solve(core_trials *run, int64_t wish, core_budget budget, bool *proven);

#endif
