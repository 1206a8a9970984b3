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
 * any t, m items weigh at least m * t less the sum of max(t - w_i, 0) over all the items.
 *
 * Counting gains little if a tiny item can give its place to the break item, of weight w_b. But
 * with the room r, only an item that weighs at least the level w_b - r frees enough alone. Those
 * inside and the break item are a cover: with the lighter ones inside, they cannot all be taken. So
 * a second bound counts only the items from that level up, and lets each lighter one in whenever
 * its margin is positive. */
#include "goal.h"

#include <math.h>
#include <string.h>

enum {
    /* Each price costs a pass over the items. Stopping early only leaves the bound weaker. */
    MAX_PRICES = 24,
    /* One item in this many is sampled, to narrow each pass's selection to a window. A larger
     * sample gives a narrower window, and takes longer to select from itself. */
    SAMPLE_STRIDE = 16,
    /* A cover is tried if counting all items leaves over one part in this many of the gap between
     * the bound and the target. Where they leave less, the weights seldom matter. */
    GAP_SHARE = 2,
    /* And if that gap is this wide. A search closes a narrower one sooner than the bound is found.
     */
    WIDE_GAP = 8,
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

/* One level's view of a problem. */
typedef struct counting {
    const knap_job *job;
    const core_goal *goal;
    const core_subproblem *problem;
    const core_break *start;
    ranked *entries;
    int64_t level;
    core_subproblem counted; /* the items from the level up; the lighter ones follow them */
    size_t inside;           /* how many of them the break solution has */
} counting;

/* The best `taken` counted items, and every lighter item that gains. */
static selection best_items(const counting *view, size_t taken, int64_t scale, int64_t price) {
    const rates rate = {(double)scale, (double)price};
    window margins = find_window(&view->counted, view->entries, taken, rate);
    selection best;
    while (!select_within(&view->counted, view->entries, taken, rate, margins, &best)) {
        margins = any_margin;
    }
    for (size_t i = view->counted.count; i < view->problem->count; i++) {
        const core_item *item = &view->counted.items[i];
        const bool gains = margin_at(rate, item) > 0;
        best.weight += item->weight & -(int64_t)gains;
        best.value += item->value & -(int64_t)gains;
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

/* No `taken` items weigh less, whatever the guess. It is exact for the heaviest of the lightest. */
static core_wide least_weight(const core_subproblem *problem, size_t taken, int64_t guess) {
    core_wide weight = (core_wide)guess * (core_wide)taken;
    for (size_t i = 0; i < problem->count; i++) {
        weight -= problem->items[i].weight < guess ? guess - problem->items[i].weight : 0;
    }
    return weight;
}

typedef enum verdict {
    IMPOSSIBLE,
    BOUNDED,
    UNKNOWN
} verdict;

static verdict relax(const counting *view, bool at_most, core_relaxation *relaxation) {
    const core_subproblem *problem = view->problem;
    const size_t taken = view->inside + !at_most;
    selection light = at_most ? (selection){problem->capacity - view->start->room,
                                            view->start->value - problem->fixed_value, NULL}
                              : best_items(view, taken, 0, 1);
    if (!at_most && light.weight > problem->capacity) {
        return least_weight(&view->counted, taken, light.last->weight) > problem->capacity
                   ? IMPOSSIBLE
                   : UNKNOWN;
    }
    *relaxation = (core_relaxation){.scale = 1, .level = view->level};
    selection heavy = best_items(view, taken, 1, 0);
    selection latest = heavy;
    for (size_t i = 0; i < CORE_THRESHOLD(MAX_PRICES, 0) && heavy.weight > problem->capacity; i++) {
        core_wide scale = heavy.weight - light.weight;
        int64_t price = heavy.value > light.value ? heavy.value - light.value : 0;
        if (scale > LARGEST_FACTOR || price > LARGEST_FACTOR ||
            core_expired_before(view->job, problem->count)) {
            return UNKNOWN;
        }
        relaxation->scale = (int64_t)scale;
        relaxation->price = price;
        latest = best_items(view, taken, relaxation->scale, price);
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
    return core_slack(relaxation, view->goal) < 0 ? IMPOSSIBLE : BOUNDED;
}

/* Gives the goal the view's cases, if their bound is at most `most`. */
static void bound_cases(const counting *view, core_goal *goal, core_wide most) {
    core_relaxation cases[CORE_MAX_CASES];
    size_t count = 0;
    core_wide upper = goal->best;
    for (size_t extra = 0; extra < CORE_MAX_CASES; extra++) {
        const verdict found = relax(view, !extra, &cases[count]);
        if (found == BOUNDED) {
            const core_wide bound = cases[count].bound / cases[count].scale;
            upper = bound > upper ? bound : upper;
            count++;
        }
        if (found == UNKNOWN || upper > most) {
            return;
        }
    }
    memcpy(goal->cases, cases, count * sizeof *cases);
    goal->case_count = count;
    core_goal_cap(goal, upper);
}

/* Counts only the items that weigh at least the excess of the break item. */
static knap_status bound_by_cover(core_arena *arena, core_goal *goal, counting view) {
    const core_subproblem *problem = view.problem;
    view.level = problem->items[view.start->count].weight - view.start->room;
    view.inside = 0;
    for (size_t i = 0; i < view.start->count; i++) {
        view.inside += problem->items[i].weight >= view.level;
    }
    if (view.inside == 0 || view.inside == view.start->count ||
        core_expired_before(view.job, problem->count) || !CORE_USES(COVER)) {
        return KNAP_OK;
    }
    core_item *items = core_take(arena, problem->count, sizeof *items);
    if (!items) {
        return KNAP_OUT_OF_MEMORY;
    }
    view.counted = (core_subproblem){.items = items};
    for (size_t i = 0, lighter = problem->count; i < problem->count; i++) {
        items[problem->items[i].weight >= view.level ? view.counted.count++ : --lighter] =
            problem->items[i];
    }
    bound_cases(&view, goal, goal->upper - 1);
    core_give_back(arena, items, problem->count, sizeof *items);
    return KNAP_OK;
}

knap_status core_bound_by_count(core_arena *arena, core_goal *goal, const core_subproblem *problem,
                                const core_break *start) {
    if (start->count == 0 || !CORE_USES(CARDINALITY)) {
        return KNAP_OK;
    }
    ranked *entries = core_take(arena, problem->count, sizeof *entries);
    if (!entries) {
        return KNAP_OUT_OF_MEMORY;
    }
    const counting all = {arena->job, goal, problem, start, entries, 0, *problem, start->count};
    const int64_t gap = goal->upper - goal->target;
    bound_cases(&all, goal, CORE_WIDE_MAX);
    const int64_t left = goal->upper - goal->target;
    knap_status status = left > gap / GAP_SHARE && left >= (int64_t)CORE_THRESHOLD(WIDE_GAP, 0)
                             ? bound_by_cover(arena, goal, all)
                             : KNAP_OK;
    core_give_back(arena, entries, problem->count, sizeof *entries);
    return status;
}
