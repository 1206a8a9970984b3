/* Bounds from the number of items. Let the break solution have k items. The linear bound takes
 * those and a fraction of one more, but a real set has either at most k or at least k + 1.
 * Bounding these two cases apart cuts that fraction off, and gains a lot when value follows
 * weight.
 *
 * Take a case with m items, m being k or k + 1. At a price p for a unit of weight, item i has
 * the margin v_i - p * w_i, and the best m items are those of the highest margin. If they weigh
 * W and are worth V, then with the capacity C no m items that fit are worth more than
 *
 *     L(p) = V + p * (C - W)
 *
 * L is convex, and each such set gives a tangent to it, which falls if the set is too heavy and
 * rises if it is light enough. To find the lowest point, start with the m most valuable items
 * and m that fit (the break solution, or else the lightest), and try the price at which their
 * tangents cross:
 *
 *     p = (V_heavy - V_light) / (W_heavy - W_light)
 *
 * The best set at that price replaces the one on its side, and so on. The fee (goal.h) is then
 * the m-th highest margin, or 0 if that has the wrong sign for the case. Floating point only
 * picks the price and the fee. The bound is added up in integers, and holds for any pick.
 *
 * A case is ruled out if even its m lightest items do not fit. That too is decided in integers: for
 * any level t, m items weigh at least m * t less the sum of max(t - w_i, 0) over all the items. */
#include "goal.h"

#include <math.h>

enum {
    /* Each price costs a pass over the items. Stopping early only leaves the bound weaker. */
    MAX_PRICES = 24,
    /* One item in this many is sampled, to narrow each pass's selection to a window. A larger
     * sample gives a narrower window, and takes longer to select from itself. */
    SAMPLE_STRIDE = 16,
    /* Each term of a bound stays under 2^124, so that eight of them add up within a signed
     * 128-bit integer, here and in the search. */
    TERM_BITS = 124
};

/* Of a price or a scale: under 2^61, so that its product with a 63-bit number is such a term. */
#define LARGEST_FACTOR (INT64_MAX / 4)
/* The search for a price ends when L(p) is this close to where the tangents cross, below which L
 * cannot go. Values are whole, so a closer price would seldom lower the bound. */
#define CLOSE_ENOUGH 0.01

typedef struct ranked {
    double margin;
    size_t index;
} ranked;

typedef struct selection {
    core_wide weight;
    int64_t value;
    const core_item *last; /* of the lowest margin */
} selection;

static void swap(ranked *a, ranked *b) {
    ranked held = *a;
    *a = *b;
    *b = held;
}

/* Moves the entries above `floor`, or from it up, to the front, and counts them. */
static size_t gather(ranked *entries, size_t count, double floor, bool inclusive) {
    size_t cut = 0;
    for (size_t i = 0; i < count; i++) {
        size_t above = inclusive ? entries[i].margin >= floor : entries[i].margin > floor;
        swap(&entries[i], &entries[cut]);
        cut += above;
    }
    return cut;
}

/* Puts the entry of that rank in its place, with none lower before it. */
static void select_rank(ranked *entries, size_t count, size_t rank) {
    while (count > 1) {
        double pivot = entries[(core_hash((int64_t)count, 1) >> 32) * count >> 32].margin;
        size_t cut = gather(entries, count, pivot, false);
        if (rank < cut) {
            count = cut;
            continue;
        }
        if (cut == 0) {
            cut = gather(entries, count, pivot, true);
            if (rank < cut) {
                return;
            }
        }
        entries += cut;
        count -= cut;
        rank -= cut;
    }
}

typedef struct rates {
    double value, weight;
} rates;

static double margin_at(rates rate, const core_item *item) {
    return (double)item->value * rate.value - (double)item->weight * rate.weight;
}

/* Margins between which that of the last item taken should lie. */
typedef struct window {
    double low, high;
} window;

static const window any_margin = {-INFINITY, INFINITY};

static window find_window(const core_subproblem *problem, ranked *entries, size_t taken,
                          rates rate) {
    const size_t stride = CORE_THRESHOLD(SAMPLE_STRIDE, 1);
    const size_t count = problem->count / stride;
    for (size_t i = 0; i < count; i++) {
        entries[i] = (ranked){margin_at(rate, &problem->items[i * stride]), i};
    }
    const size_t rank = taken / stride;
    const size_t width = (size_t)sqrt((double)count) + 1;
    window found = any_margin;
    size_t above_low = count;
    if (rank + width < count) {
        above_low = rank + width;
        select_rank(entries, count, above_low);
        found.low = entries[above_low].margin;
    }
    if (rank > width) {
        select_rank(entries, above_low, rank - width);
        found.high = entries[rank - width].margin;
    }
    return found;
}

/* Takes the items above the window, and selects only among those in it. False if it missed. */
static bool select_within(const core_subproblem *problem, ranked *entries, size_t taken, rates rate,
                          window margins, selection *best) {
    const core_item *items = problem->items;
    selection sum = {0, 0, NULL};
    size_t above = 0;
    size_t within = 0;
    for (size_t i = 0, count = problem->count; i < count; i++) {
        const double margin = margin_at(rate, &items[i]);
        const bool is_above = margin > margins.high;
        above += is_above;
        sum.weight += (uint64_t)(items[i].weight & -(int64_t)is_above);
        sum.value += items[i].value & -(int64_t)is_above;
        entries[within] = (ranked){margin, i};
        within += (size_t)(margin >= margins.low) - is_above;
    }
    if (above >= taken || above + within < taken) {
        return false;
    }
    const size_t rest = taken - above;
    select_rank(entries, within, rest - 1);
    sum.last = &items[entries[rest - 1].index];
    for (size_t i = 0; i < rest; i++) {
        sum.weight += items[entries[i].index].weight;
        sum.value += items[entries[i].index].value;
    }
    *best = sum;
    return true;
}

static selection best_items(const core_subproblem *problem, ranked *entries, size_t taken,
                            int64_t scale, int64_t price) {
    const rates rate = {(double)scale, (double)price};
    window margins = find_window(problem, entries, taken, rate);
    selection best;
    while (!select_within(problem, entries, taken, rate, margins, &best)) {
        margins = any_margin;
    }
    return best;
}

/* Sets the fee and the bound for the price. False if they do not fit. */
static bool settle(core_relaxation *relaxation, const core_subproblem *problem, size_t taken,
                   const core_item *last, bool at_most) {
    core_wide fee = core_margin(relaxation, last);
    relaxation->fee = (fee > 0) == at_most ? fee : 0;
    /* The fees of all the items together are one term. */
    core_wide largest = ((core_wide)1 << TERM_BITS) / ((core_wide)problem->count + 1);
    if (relaxation->fee > largest || relaxation->fee < -largest) {
        return false;
    }
    core_wide bound = (core_wide)problem->fixed_value * relaxation->scale +
                      (core_wide)problem->capacity * relaxation->price +
                      relaxation->fee * (core_wide)taken;
    for (size_t i = 0; i < problem->count; i++) {
        core_wide gain = core_gain(relaxation, &problem->items[i]);
        bound += gain > 0 ? gain : 0;
    }
    relaxation->bound = bound;
    return true;
}

/* No `taken` items weigh less, whatever the level. It is exact at the heaviest of the lightest. */
static core_wide least_weight(const core_subproblem *problem, size_t taken, int64_t level) {
    core_wide weight = (core_wide)level * (core_wide)taken;
    for (size_t i = 0; i < problem->count; i++) {
        weight -= problem->items[i].weight < level ? level - problem->items[i].weight : 0;
    }
    return weight;
}

typedef enum verdict {
    IMPOSSIBLE,
    BOUNDED,
    UNKNOWN
} verdict;

static verdict relax(const knap_job *job, const core_goal *goal, const core_subproblem *problem,
                     ranked *entries, const core_break *start, bool at_most,
                     core_relaxation *relaxation) {
    const size_t taken = start->count + !at_most;
    selection light = at_most ? (selection){problem->capacity - start->room,
                                            start->value - problem->fixed_value, NULL}
                              : best_items(problem, entries, taken, 0, 1);
    if (light.weight > problem->capacity) {
        return least_weight(problem, taken, light.last->weight) > problem->capacity ? IMPOSSIBLE
                                                                                    : UNKNOWN;
    }
    *relaxation = (core_relaxation){.scale = 1};
    selection heavy = best_items(problem, entries, taken, 1, 0);
    selection latest = heavy;
    for (size_t i = 0; i < CORE_THRESHOLD(MAX_PRICES, 0) && heavy.weight > problem->capacity; i++) {
        core_wide scale = heavy.weight - light.weight;
        int64_t price = heavy.value > light.value ? heavy.value - light.value : 0;
        if (scale > LARGEST_FACTOR || price > LARGEST_FACTOR ||
            core_expired_before(job, problem->count)) {
            return UNKNOWN;
        }
        *relaxation = (core_relaxation){.scale = (int64_t)scale, .price = price};
        latest = best_items(problem, entries, taken, relaxation->scale, price);
        double gain = (double)(latest.value - light.value) -
                      (double)(latest.weight - light.weight) * (double)price / (double)scale;
        if (gain < CLOSE_ENOUGH) {
            break;
        }
        *(latest.weight > problem->capacity ? &heavy : &light) = latest;
    }
    if (!settle(relaxation, problem, taken, latest.last, at_most)) {
        return UNKNOWN;
    }
    return core_slack(relaxation, goal) < 0 ? IMPOSSIBLE : BOUNDED;
}

knap_status core_bound_by_count(core_arena *arena, core_goal *goal, const core_subproblem *problem,
                                const core_break *start) {
    if (start->count == 0 || start->count >= problem->count || !CORE_USES(CARDINALITY)) {
        return KNAP_OK;
    }
    ranked *entries = core_take(arena, problem->count, sizeof *entries);
    if (!entries) {
        return KNAP_OUT_OF_MEMORY;
    }
    size_t cases = 0;
    core_wide upper = goal->best;
    verdict found = BOUNDED;
    for (size_t extra = 0; extra < CORE_MAX_CASES && found != UNKNOWN; extra++) {
        core_relaxation *relaxation = &goal->cases[cases];
        found = relax(arena->job, goal, problem, entries, start, !extra, relaxation);
        if (found == BOUNDED) {
            core_wide bound = relaxation->bound / relaxation->scale;
            upper = bound > upper ? bound : upper;
            cases++;
        }
    }
    if (found != UNKNOWN) {
        goal->case_count = cases;
        core_goal_cap(goal, upper);
    }
    core_give_back(arena, entries, problem->count, sizeof *entries);
    return KNAP_OK;
}
