/* Bounds from divisibility. Divide the weight of every open item by d, and let the remainders add
 * up to E. A set then weighs a multiple of d and at most E more, so the capacity C can be lowered:
 *
 *     C becomes min(C, C - (C mod d) + E)
 *
 * E is small for sizes in bytes, which are multiples of a row's length, beside a few scalars. The
 * upper bound, less the value F of the items taken for good, is lowered in the same way by a
 * divisor of values.
 *
 * If e divides every value, the target is also raised to the next F plus a multiple of e. Without
 * these rules, even weights and an odd capacity can leave a bound that no set meets. */
#include "goal.h"

static int64_t number_of(const core_item *item, bool is_value) {
    return is_value ? item->value : item->weight;
}

static int64_t common_divisor(const core_subproblem *problem, bool of_values) {
    int64_t divisor = 0;
    for (size_t i = 0; i < problem->count && divisor != 1; i++) {
        divisor = knap_common_divisor(divisor, number_of(&problem->items[i], of_values));
    }
    return divisor > 0 ? divisor : 1;
}

int64_t core_weight_divisor(const core_subproblem *problem) {
    return common_divisor(problem, false);
}

/* A divisor of all but some numbers that are small beside it. It starts from the largest of three,
 * so that one small number cannot spoil it. Any guess is safe. */
static int64_t guess_divisor(const core_subproblem *problem, bool of_values, int64_t common) {
    int64_t divisor = common;
    for (size_t i = 0; i < 3 && problem->count > 0; i++) {
        const int64_t number = number_of(&problem->items[(problem->count - 1) * i / 2], of_values);
        divisor = number > divisor ? number : divisor;
    }
    int64_t skipped = 0;
    for (size_t i = 0; i < problem->count && divisor > common; i++) {
        const int64_t number = number_of(&problem->items[i], of_values);
        if (number < divisor - skipped) {
            skipped += number;
        } else if (number % divisor != 0) {
            divisor = knap_common_divisor(divisor, number);
            skipped = 0;
        }
    }
    return divisor;
}

/* No set whose weight, or value, is within the limit has more than this. */
static int64_t round_down(int64_t limit, const core_subproblem *problem, bool of_values,
                          int64_t common) {
    const int64_t divisor = guess_divisor(problem, of_values, common);
    int64_t unusable = limit % divisor;
    for (size_t i = 0; i < problem->count && unusable > 0 && divisor > common; i++) {
        unusable -= number_of(&problem->items[i], of_values) % divisor;
    }
    return unusable > 0 && CORE_USES(DIVISORS) ? limit - unusable : limit;
}

void core_use_divisors(core_goal *goal, core_subproblem *problem) {
    problem->capacity = round_down(problem->capacity, problem, false, core_weight_divisor(problem));
    const int64_t step = common_divisor(problem, true);
    if (goal->upper > problem->fixed_value) {
        core_goal_cap(goal, problem->fixed_value + round_down(goal->upper - problem->fixed_value,
                                                              problem, true, step));
    }
    if (step > 1 && CORE_USES(DIVISORS)) {
        goal->step = step;
        goal->origin = problem->fixed_value;
        core_goal_raise(goal, goal->best);
    }
}
