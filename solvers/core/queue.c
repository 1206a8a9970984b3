/* Sorts the items only as the search comes near them, since most are fixed before it does.
 *
 * The break item is found as quickselect finds a median, in expected linear time. Split the
 * items by ratio. If the better part fits, it is inside, and the break item is in the other
 * part. If not, the worse part is outside. Each part that is set aside stays unsorted, as a
 * range, so the array is
 *
 *     inside ranges | sorted inside | sorted outside | outside ranges
 *
 * by falling ratio, with the break item first of the sorted outside. When a side runs short of
 * sorted items, its nearest range is sifted, and split until a short piece can be sorted.
 *
 * To sift is to drop the items that the linear bound fixes. With the break item b, flipping item
 * i costs that bound |v_i - w_i * v_b / w_b|, and the item is dropped if this exceeds the slack
 * (goal.h). */
#include "queue.h"

enum {
    /* Sorted items that the bounds of the states can count on, on each side (branch.c). More
     * gives tighter bounds, and sorts items that the search may never reach. */
    LOOKAHEAD = 4
};

static void start_side(core_side *side, bool inside) {
    side->inside = inside;
    side->stride = inside ? -1 : 1;
    side->filtered_for = 0;
    side->range_count = 0;
}

/* Splits until a short range holds the break item, and adds up what lies before that range. */
static bool narrow(core_queue *queue, const knap_job *job, core_range *range,
                   core_break *solution) {
    core_side *inside = &queue->inside;
    core_side *outside = &queue->outside;
    const size_t most_ranges = CORE_THRESHOLD(CORE_MAX_RANGES, 1);
    while (range->count > CORE_THRESHOLD(CORE_SHORT_RANGE, 2) &&
           inside->range_count < most_ranges && outside->range_count < most_ranges &&
           CORE_USES(LAZY_SORTING)) {
        if (core_expired_before(job, range->count)) {
            return false;
        }
        core_item *items = queue->items + range->start;
        size_t cut = core_split_near(items, range->count, solution->room);
        core_range front = {range->start, cut};
        core_range back = {range->start + cut, range->count - cut};
        int64_t room = solution->room;
        int64_t value = 0;
        for (size_t i = 0; i < cut && room >= 0; i++) {
            room -= items[i].weight;
            value += items[i].value;
        }
        if (room >= 0) {
            solution->room = room;
            solution->value += value;
            inside->ranges[inside->range_count++] = front;
            *range = back;
        } else {
            outside->ranges[outside->range_count++] = back;
            *range = front;
        }
    }
    return core_sort(job, queue->items + range->start, range->count);
}

bool core_queue_start(core_queue *queue, const knap_job *job, const core_subproblem *problem,
                      bool sorted, core_break *solution) {
    queue->items = problem->items;
    queue->count = problem->count;
    start_side(&queue->inside, true);
    start_side(&queue->outside, false);
    *solution = (core_break){0, problem->capacity, problem->fixed_value};
    core_range range = {0, problem->count};
    if (!sorted && !narrow(queue, job, &range, solution)) {
        return false;
    }
    const core_item *item = queue->items + range.start;
    for (; item->weight <= solution->room; item++) {
        solution->room -= item->weight;
        solution->value += item->value;
    }
    solution->count = (size_t)(item - queue->items);
    queue->removable = problem->capacity - solution->room;
    queue->linear = (core_relaxation){.scale = item->weight,
                                      .price = item->value,
                                      .bound = (core_wide)solution->value * item->weight +
                                               (core_wide)solution->room * item->value};
    queue->inside.first = (ptrdiff_t)solution->count - 1;
    queue->inside.sorted = solution->count - range.start;
    queue->outside.first = (ptrdiff_t)solution->count;
    queue->outside.sorted = range.count - queue->inside.sorted;
    return true;
}

bool core_may_flip(const core_queue *queue, const core_goal *goal, const core_item *item,
                   bool inside) {
    core_wide margin = core_margin(&queue->linear, item);
    return (inside ? margin : -margin) <= core_fixing_slack(&queue->linear, goal) &&
           core_cases_allow(goal, item, inside);
}

/* Of `count` items from position `from` outwards, packs those that the linear bound lets flip from
 * position `to` outwards, and counts them. */
static size_t sift(core_queue *queue, const core_side *side, const core_goal *goal, ptrdiff_t from,
                   ptrdiff_t to, size_t count) {
    const ptrdiff_t stride = side->stride;
    /* Negating the relaxation turns the margin of an outside item into its loss. */
    const core_relaxation loss = {.scale = queue->linear.scale * -stride,
                                  .price = queue->linear.price * -stride};
    const core_wide slack = core_fixing_slack(&queue->linear, goal);
    core_item *items = queue->items;
    size_t kept = 0;
    uint64_t dropped_weight = 0; /* may wrap outside, where it is not used */
    for (size_t i = 0; i < count; i++, from += stride) {
        if (core_margin(&loss, &items[from]) <= slack) {
            items[to] = items[from];
            to += stride;
            kept++;
        } else {
            dropped_weight += (uint64_t)items[from].weight;
        }
    }
    queue->count -= count - kept;
    queue->removable -= side->inside ? (int64_t)dropped_weight : 0;
    return kept;
}

static ptrdiff_t nearest_in(const core_side *side, core_range range) {
    return (ptrdiff_t)range.start + (side->inside ? (ptrdiff_t)range.count - 1 : 0);
}

/* The range of `count` items from position `nearest` outwards. */
static core_range range_from(const core_side *side, ptrdiff_t nearest, size_t count) {
    return (core_range){side->inside ? (size_t)(nearest + 1) - count : (size_t)nearest, count};
}

core_range core_queue_sorted_range(const core_side *side) {
    return range_from(side, side->first, side->sorted);
}

void core_queue_filter(core_queue *queue, core_side *side, const core_goal *goal) {
    if (side->filtered_for == goal->target) {
        return;
    }
    side->filtered_for = goal->target;
    side->sorted = sift(queue, side, goal, side->first, side->first, side->sorted);
    for (core_range *range = side->ranges; range < side->ranges + side->range_count; range++) {
        ptrdiff_t nearest = nearest_in(side, *range);
        *range = range_from(side, nearest, sift(queue, side, goal, nearest, nearest, range->count));
    }
}

void core_queue_drop_dominated(core_queue *queue, core_side *side, const core_item *better) {
    const int64_t sign = side->stride;
    size_t kept = 0;
    for (size_t i = 0; i < side->sorted; i++) {
        const core_item *item = core_queue_at(queue, side, i);
        if (sign * (item->weight - better->weight) < 0 ||
            sign * (item->value - better->value) > 0) {
            *core_queue_at(queue, side, kept++) = *item;
        } else if (side->inside) {
            queue->removable -= item->weight;
        }
    }
    queue->count -= side->sorted - kept;
    side->sorted = kept;
}

bool core_queue_refill(core_queue *queue, core_side *side, const knap_job *job,
                       const core_goal *goal) {
    while (side->sorted < CORE_THRESHOLD(LOOKAHEAD, 2) && side->range_count > 0) {
        core_range range = side->ranges[--side->range_count];
        ptrdiff_t edge = side->first + side->stride * (ptrdiff_t)side->sorted;
        size_t count = sift(queue, side, goal, nearest_in(side, range), edge, range.count);
        size_t start = range_from(side, edge, count).start;
        while (count > CORE_THRESHOLD(CORE_SHORT_RANGE, 2) &&
               side->range_count < CORE_THRESHOLD(CORE_MAX_RANGES, 1)) {
            if (core_expired_before(job, count)) {
                return false;
            }
            size_t cut = core_split(queue->items + start, count);
            side->ranges[side->range_count++] =
                side->inside ? (core_range){start, cut} : (core_range){start + cut, count - cut};
            start += side->inside ? cut : 0;
            count = side->inside ? count - cut : cut;
        }
        if (!core_sort(job, queue->items + start, count)) {
            return false;
        }
        side->sorted += count;
    }
    return true;
}

core_item core_queue_remove(core_queue *queue, core_side *side, size_t distance) {
    core_item item = *core_queue_at(queue, side, distance);
    for (size_t i = distance; i > 0; i--) {
        *core_queue_at(queue, side, i) = *core_queue_at(queue, side, i - 1);
    }
    side->first += side->stride;
    side->sorted--;
    queue->count--;
    queue->removable -= side->inside ? item.weight : 0;
    return item;
}
