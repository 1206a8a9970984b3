/* Solves a subproblem by whichever method turns out cheapest for it. race.c says how. */
#ifndef KNAP_CORE_RACE_H
#define KNAP_CORE_RACE_H

#include "goal.h"

typedef struct core_outcome {
    bool proven;            /* the goal's best value is optimal */
    core_relaxation linear; /* of the subproblem; left as it was if no search began */
} core_outcome;

#define CORE_UNLIMITED UINT64_MAX

/* When a race stops unproven. */
typedef struct core_budget {
    uint64_t work;    /* once about this much is done */
    uint64_t outlook; /* or once both searches look as if they need more than this */
} core_budget;

#define CORE_NO_BUDGET ((core_budget){CORE_UNLIMITED, CORE_UNLIMITED})

/* The work after which the table is the better bet; unlimited if its rows are out of reach. */
uint64_t core_dense_cost(const core_subproblem *problem);

/* Groups equal items. If it raises the goal, it sets chosen[id] for each of the items. */
knap_status core_race_kinds(core_arena *arena, core_goal *goal, const core_subproblem *problem,
                            core_budget budget, unsigned char *chosen, core_outcome *outcome);

#endif
