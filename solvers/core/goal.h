/* What a better set must reach, and the bounds that say whether one can.
 *
 * Every bound here is a Lagrangian relaxation: it drops a constraint and charges for it instead.
 * Choose a price p >= 0 for a unit of weight, a fee f for each item taken, and a number of items
 * k. With the capacity C, and the value F of the items that are already taken for good, let
 *
 *     gain_i = v_i - p * w_i - f
 *     U      = F + p * C + f * k + (the sum of the positive gains)
 *
 * No set that fits is worth more than U, if it has at most k items where f > 0, or at least k
 * where f < 0. The linear bound has f = 0 and the break item's ratio for p, and so holds for
 * every set. cardinality.c finds bounds with a fee, which may count only the items from some weight
 * up.
 *
 * A set falls short of U by at least |gain_i| for each item of positive gain that it leaves out,
 * and for each of negative gain that it takes. To reach the target, it can give up no more than
 *
 *     slack = U - target
 *
 * so an item with |gain_i| > slack is fixed. The price is a fraction, `price` over `scale`, and
 * every figure is multiplied by `scale` so that these tests are exact. */
#ifndef KNAP_CORE_GOAL_H
#define KNAP_CORE_GOAL_H

#include "arena.h"
#include "items.h"

enum {
    /* A set has at most k items, or more than k. */
    CORE_MAX_CASES = 2
};

/* p, f and U, each multiplied by `scale`. */
typedef struct core_relaxation {
    int64_t scale;
    int64_t price;
    int64_t level; /* lighter items pay no fee, and are not counted */
    core_wide fee;
    core_wide bound;
} core_relaxation;

typedef struct core_goal {
    int64_t best;   /* the value of the best set found */
    int64_t target; /* the least that is sought; usually the least that beats `best` */
    int64_t upper;  /* no better set is worth more */
    int64_t step;   /* a better set is worth `origin` plus a multiple of this */
    int64_t origin;
    /* If there are cases, every better set falls under one of them. They have one level. */
    core_relaxation cases[CORE_MAX_CASES];
    size_t case_count;
} core_goal;

static inline bool core_goal_met(const core_goal *goal) {
    return goal->target > goal->upper;
}

/* `value` is below the sum of all values, so the target cannot overflow. */
static inline void core_goal_raise(core_goal *goal, int64_t value) {
    goal->best = value;
    goal->target = value < goal->target ? goal->target : value + 1;
    if (goal->step > 1) {
        int64_t excess = (goal->target - goal->origin) % goal->step;
        int64_t missing = excess > 0 ? goal->step - excess : -excess;
        goal->target = missing > INT64_MAX - goal->target ? INT64_MAX : goal->target + missing;
    }
}

static inline void core_goal_cap(core_goal *goal, core_wide upper) {
    if (upper < goal->upper) {
        goal->upper = (int64_t)upper;
    }
}

/* What the item earns at the relaxation's price, before any fee. */
static inline core_wide core_margin(const core_relaxation *relaxation, const core_item *item) {
    return (core_wide)item->value * relaxation->scale - (core_wide)item->weight * relaxation->price;
}

/* How many times the item pays the fee. */
static inline uint32_t core_counted(const core_relaxation *relaxation, const core_item *item) {
    return item->weight >= (core_wide)relaxation->level * item->copies ? item->copies : 0;
}

/* Its margin after the fee. */
static inline core_wide core_gain(const core_relaxation *relaxation, const core_item *item) {
    return core_margin(relaxation, item) - relaxation->fee * core_counted(relaxation, item);
}

/* How much of the relaxation's bound a set can give up and still reach the target. */
static inline core_wide core_slack(const core_relaxation *relaxation, const core_goal *goal) {
    return relaxation->bound - (core_wide)goal->target * relaxation->scale;
}

/* An item is fixed if its flip costs more than this. */
static inline core_wide core_fixing_slack(const core_relaxation *relaxation,
                                          const core_goal *goal) {
    return CORE_USES(ITEM_FIXING) ? core_slack(relaxation, goal) : CORE_WIDE_MAX;
}

/* Whether some case lets a better set leave the item out, or take it if `leave` is false. */
static inline bool core_cases_allow(const core_goal *goal, const core_item *item, bool leave) {
    for (size_t i = 0; i < goal->case_count; i++) {
        const core_relaxation *relaxation = &goal->cases[i];
        core_wide slack = core_fixing_slack(relaxation, goal);
        core_wide gain = core_gain(relaxation, item);
        if (slack >= 0 && (leave ? gain : -gain) <= slack) {
            return true;
        }
    }
    return goal->case_count == 0;
}

int64_t core_weight_divisor(const core_subproblem *problem);

/* Rounds the capacity, the upper bound and the target by divisors of the weights and the values. */
void core_use_divisors(core_goal *goal, core_subproblem *problem);

/* Lowers the bound of `linear`, the problem's own, to a value that its sets can have. */
void core_bound_by_lattice(core_goal *goal, const core_subproblem *problem,
                           const core_relaxation *linear);

/* Bounds apart the sets with at most as many items as `start` and those with more. The items are
 * single, and begin with that break solution and the break item. It may leave the goal as it was.
 */
knap_status core_bound_by_count(core_arena *arena, core_goal *goal, const core_subproblem *problem,
                                const core_break *start);

#endif
