/* Bounds from divisibility. If d divides the weight of every open item, it divides the weight of
 * every set of them, so the capacity C can be lowered:
 *
 *     C becomes C - (C mod d)
 *
 * If e divides every value, a set is worth F plus a multiple of e, where F is the value of the
 * items taken for good. The target is raised to the next such number. Both narrow the slack
 * between the bound and the target (goal.h). Without them, even weights and an odd capacity can
 * leave a bound that no set meets. */
#include "goal.h"

int64_t core_weight_divisor(const core_subproblem *problem) {
    int64_t divisor = 0;
    for (size_t i = 0; i < problem->count && divisor != 1; i++) {
        divisor = knap_common_divisor(divisor, problem->items[i].weight);
    }
    return divisor > 0 ? divisor : 1;
}

void core_use_divisors(core_goal *goal, core_subproblem *problem) {
    int64_t of_weights = core_weight_divisor(problem);
    int64_t of_values = 0;
    for (size_t i = 0; i < problem->count && of_values != 1; i++) {
        of_values = knap_common_divisor(of_values, problem->items[i].value);
    }
    if (of_weights > 1 && CORE_USES(DIVISORS)) {
        problem->capacity -= problem->capacity % of_weights;
    }
    if (of_values > 1 && CORE_USES(DIVISORS)) {
        goal->step = of_values;
        goal->origin = problem->fixed_value;
        core_goal_raise(goal, goal->best);
    }
}
