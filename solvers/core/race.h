/* Solves a subproblem by whichever method turns out cheapest for it. race.c says how. */
#ifndef KNAP_CORE_RACE_H
#define KNAP_CORE_RACE_H

#include "goal.h"

typedef struct core_outcome {
    bool proven;            /* the goal's best value is optimal */
    core_relaxation linear; /* of the subproblem; left as it was if no search began */
} core_outcome;

#define CORE_NO_BUDGET UINT64_MAX

/* Groups equal items, and stops unproven after about `budget` work. If it raises the goal, it sets
 * chosen[id] for each of the items. */
knap_status core_race_kinds(core_arena *arena, core_goal *goal, const core_subproblem *problem,
                            uint64_t budget, unsigned char *chosen, core_outcome *outcome);

#endif
