/* Meets in the middle, for problems whose states no other dominates. halves.c has the method. */
#ifndef KNAP_CORE_HALVES_H
#define KNAP_CORE_HALVES_H

#include "search.h"

/* Raises the goal to the best set that reaches the target. The items come sorted by ratio and do
 * not all fit. `order` has the id of each, those that cost the least to flip first. Unless
 * `thorough`, it leaves out the sets that are dearest to try. */
knap_status core_solve_by_halves(core_arena *arena, core_goal *goal, core_flips *flips,
                                 const core_subproblem *problem, const uint32_t *order,
                                 bool thorough);

#endif
