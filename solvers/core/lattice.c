/* A bound from divisibility in weight and value together. Let g divide every weight, and let h and
 * d be such that each item has
 *
 *     v = h * (w / g) + (a multiple of d),  with 0 <= h < d
 *
 * Then so has every set: the pairs (weight, value) lie on a lattice. A set of weight g * x is worth
 * F + h * x + d * t for a whole t, where F is the fixed value. The linear bound allows it at most
 * U(x), which rises by p * g with each x (goal.h). So the set is worth at most
 *
 *     F + h * x + d * floor((U(x) - F - h * x) / d)
 *
 * If h <= p * g, neither term falls as x grows, and the largest x that fits gives the bound. This
 * closes the gap where a value is its weight plus one of a few bonuses.
 *
 * Euclid's algorithm on the pairs finds g, h and the largest d. For most problems d is 1 after a
 * few items, and there it stops. */
#include "goal.h"

/* With larger weights or values, d might not fit in 64 bits. */
#define LARGEST_NUMBER INT32_MAX

/* The sums of multiples of (g, h) and (0, d). While d is 0, it is a line. */
typedef struct lattice {
    int64_t g, h, d;
} lattice;

static void include(lattice *points, const core_item *item) {
    int64_t weights[2] = {item->weight, points->g};
    core_wide values[2] = {item->value, points->h};
    while (weights[1] > 0) {
        int64_t times = weights[0] / weights[1];
        int64_t weight = weights[0] - times * weights[1];
        core_wide value = values[0] - times * values[1];
        weights[0] = weights[1];
        values[0] = values[1];
        weights[1] = weight;
        values[1] = value;
    }
    core_wide rest = values[1] < 0 ? -values[1] : values[1];
    rest = points->d ? rest % points->d : rest;
    if (rest > 0 || weights[0] != points->g) {
        int64_t d = rest > 0 ? knap_common_divisor(points->d, (int64_t)rest) : points->d;
        *points = (lattice){weights[0], (int64_t)(d ? (values[0] % d + d) % d : values[0]), d};
    }
}

void core_bound_by_lattice(core_goal *goal, const core_subproblem *problem,
                           const core_relaxation *linear) {
    lattice points = {0, 0, 0};
    for (size_t i = 0; i < problem->count && points.d != 1; i++) {
        if ((problem->items[i].weight | problem->items[i].value) > LARGEST_NUMBER) {
            return;
        }
        include(&points, &problem->items[i]);
    }
    if (points.d <= 1 ||
        (core_wide)points.h * linear->scale > (core_wide)linear->price * points.g ||
        !CORE_USES(LATTICE)) {
        return;
    }
    core_wide bound =
        (linear->bound - (core_wide)(problem->capacity % points.g) * linear->price) / linear->scale;
    core_wide above =
        bound - problem->fixed_value - (core_wide)points.h * (problem->capacity / points.g);
    core_goal_cap(goal, bound - above % points.d);
}
