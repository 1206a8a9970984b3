/* Meets in the middle, for problems whose states no other dominates. halves.c has the method. */
#ifndef KNAP_CORE_HALVES_H
#define KNAP_CORE_HALVES_H

#include "meet.h"

/* Raises the goal to the best set that reaches the target, as far as the effort allows. The items
 * come sorted by ratio and do not all fit. `order` has the id of each, those that cost the least to
 * flip first. */
knap_status core_solve_by_halves(core_arena *arena, core_goal *goal, core_flips *flips,
                                 const core_subproblem *problem, const uint32_t *order,
                                 core_effort *effort);

#endif
