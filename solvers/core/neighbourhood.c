/* A neighbourhood is the k items that cost the bound least to flip, with all others as in the break
 * solution. Halves (halves.c) try most of its 2^k sets in about 2^(k / 2) steps, far
 * more than a search would in that time. If the best meets the upper bound, it is
 * optimal. If not, it narrows the slack for the next neighbourhood, which is about four times the
 * work. The last has every item that can still flip, and is the proof.
 *
 * A neighbourhood's sets weigh about half of its items. So that most of them are near the capacity,
 * items come from the two sides of the break item in such turns that
 *
 *     (the weight outside) - (the weight inside) = 2 * (the break solution's room)
 *
 * Where flips cost the same, light items have their sums closer together, but items of one size
 * leave gaps between them. So ties go by the weight times a scattered fraction. Once k light items
 * have far fewer sums than their 2^k sets, more of their size add few sums, and wait for the rest.
 */
#include "neighbourhood.h"

#include "halves.h"
#include "sort.h"

#include <math.h>
#include <string.h>

enum {
    /* Its lists have about 1,000 states, as the search has by the time that it is tried. */
    FIRST_ITEMS = 20,
    /* What the work is meant to grow by. With less, the neighbourhoods before the last cost more
     * together. With more, the last overshoots the least that would have done by more. */
    GROWTH = 4,
    /* So many more items give that growth if nothing is pruned. */
    FIRST_STRIDE = 4,
    /* One that costs this many times its forecast is given up for a smaller one. */
    FORECAST_MARGIN = 8,
    /* No forecast is less: about the work of the first. */
    LEAST_WORK = 8192,
    /* Ranking an item takes about as long as visiting this many states. */
    WORK_PER_ITEM = 16,
    /* With this many sets for each sum, nearly every sum is already made. */
    SETS_PER_SUM = 1024
};

static double cost_at(const core_relaxation *relaxation, const core_item *item, bool inside) {
    const core_wide gain = core_gain(relaxation, item);
    return fmax((double)(inside ? gain : -gain), 0) / (double)relaxation->scale;
}

/* The bits of a double that is not negative are in the order of its value. */
static uint64_t cost_key(const core_goal *goal, const core_relaxation *linear,
                         const core_item *item, bool inside) {
    double cost = cost_at(goal->case_count ? goal->cases : linear, item, inside);
    for (size_t i = 1; i < goal->case_count; i++) {
        cost = fmin(cost, cost_at(&goal->cases[i], item, inside));
    }
    uint64_t bits = 0;
    memcpy(&bits, &cost, sizeof bits);
    return bits << 1;
}

/* Each item of one side has a partner on the other, so it makes four times the sets. */
static void put_off_crowded(const core_item *items, knap_keyed *ranked, knap_keyed *scratch,
                            size_t count) {
    size_t kept = 0, put_off = 0;
    core_wide sums = 0, sets = 1;
    for (size_t i = 0; i < count; i++) {
        const int64_t weight = items[ranked[i].index].weight;
        if (sets > (sums + weight) * CORE_THRESHOLD(SETS_PER_SUM, 1)) {
            scratch[put_off++] = ranked[i];
        } else {
            ranked[kept++] = ranked[i];
            sums += weight;
            sets *= 4;
        }
    }
    memcpy(ranked + kept, scratch, put_off * sizeof *ranked);
}

/* Lists the side's items that can flip, the cheapest first, and counts them. */
static size_t rank_side(const core_queue *queue, const core_side *side, const core_goal *goal,
                        knap_keyed *ranked, knap_keyed *scratch) {
    size_t count = 0;
    /* The break item is in every neighbourhood. */
    for (size_t i = !side->inside; i < side->sorted; i++) {
        const core_item *item = core_queue_at(queue, side, i);
        const uint64_t fraction = core_hash(item->id, item->weight) >> 1;
        ranked[count] =
            (knap_keyed){(uint64_t)((core_wide)item->weight * fraction >> 63), item->id};
        count += core_may_flip(queue, goal, item, side->inside);
    }
    knap_sort(ranked, scratch, count);
    put_off_crowded(queue->items, ranked, scratch, count);
    for (size_t i = 0; i < count; i++) {
        ranked[i].key =
            cost_key(goal, &queue->linear, &queue->items[ranked[i].index], side->inside);
    }
    knap_sort(ranked, scratch, count);
    return count;
}

/* Writes the ids of the break item and of all that can flip, and counts them. `entries` has room
 * for twice the items. */
static size_t rank(const core_queue *queue, const core_break *start, const core_goal *goal,
                   knap_keyed *entries, uint32_t *order) {
    knap_keyed *scratch = entries + queue->count;
    const knap_keyed *in = entries;
    knap_keyed *in_end = entries + rank_side(queue, &queue->inside, goal, entries, scratch);
    const knap_keyed *out = in_end;
    const knap_keyed *out_end = out + rank_side(queue, &queue->outside, goal, in_end, scratch);
    size_t count = 0;
    order[count++] = (uint32_t)start->count;
    core_wide excess = queue->items[start->count].weight - 2 * (core_wide)start->room;
    while (in < in_end || out < out_end) {
        const bool inside = out == out_end || (in < in_end && excess > 0);
        const core_item *item = &queue->items[(inside ? in++ : out++)->index];
        excess += inside ? -item->weight : item->weight;
        order[count++] = item->id;
    }
    return count;
}

/* It has the problem's break item, and so its break solution and its linear bound. */
static core_subproblem part_of(const core_subproblem *problem, const core_break *start,
                               const uint32_t *order, size_t count, core_item *items,
                               knap_keyed *entries) {
    for (size_t i = 0; i < count; i++) {
        entries[i].key = order[i];
    }
    knap_sort(entries, entries + count, count);
    core_subproblem part = {items, count, start->room, start->value};
    for (size_t i = 0; i < count; i++) {
        items[i] = problem->items[entries[i].key];
        part.capacity += items[i].id < start->count ? items[i].weight : 0;
        part.fixed_value -= items[i].id < start->count ? items[i].value : 0;
    }
    return part;
}

/* Adds to the best set whatever still fits, since tiny items are seldom in a neighbourhood. */
static void top_up(const core_subproblem *problem, const core_break *start, core_goal *goal,
                   core_flips *flips, uint32_t *is_flipped) {
    memset(is_flipped, 0, problem->count * sizeof *is_flipped);
    core_wide room = start->room;
    for (size_t i = 0; i < flips->count; i++) {
        const core_item *item = &problem->items[flips->ids[i]];
        is_flipped[item->id] = 1;
        room += item->id < start->count ? item->weight : -item->weight;
    }
    for (const core_item *item = problem->items + start->count;
         item < problem->items + problem->count; item++) {
        if (!is_flipped[item->id] && item->weight <= room) {
            room -= item->weight;
            flips->ids[flips->count++] = item->id;
            core_goal_raise(goal, goal->best + item->value);
        }
    }
}

static void learn(core_widening *so_far, size_t count, uint64_t work, bool cut_short) {
    so_far->work += work;
    if (cut_short) {
        so_far->stride -= so_far->stride / 2;
        so_far->last_work = 2 * so_far->last_work + 1;
        return;
    }
    if (so_far->count == 0) {
        so_far->stride = CORE_THRESHOLD(FIRST_STRIDE, 1);
    } else if (work < so_far->last_work * (GROWTH / 2)) {
        so_far->stride *= 2;
    } else if (work > so_far->last_work * (2 * (uint64_t)GROWTH)) {
        so_far->stride -= so_far->stride / 2;
    }
    so_far->count = count;
    so_far->last_work = work;
}

uint64_t core_next_neighbourhood_work(const core_widening *so_far, const core_subproblem *problem) {
    return GROWTH * so_far->last_work + CORE_THRESHOLD(LEAST_WORK, 0) +
           WORK_PER_ITEM * problem->count;
}

knap_status core_solve_neighbourhood(core_arena *arena, core_goal *goal, core_flips *flips,
                                     const core_subproblem *problem, core_widening *so_far,
                                     bool whole, bool *proven) {
    const size_t item_bytes = 2 * sizeof(knap_keyed) + sizeof(core_item) + sizeof(uint32_t);
    const size_t used = arena->used;
    knap_keyed *entries = core_take(arena, problem->count, item_bytes);
    if (!entries) {
        return KNAP_OUT_OF_MEMORY;
    }
    core_item *items = (core_item *)(entries + 2 * problem->count);
    uint32_t *order = (uint32_t *)(items + problem->count);
    core_queue queue;
    core_break start;
    core_queue_start(&queue, arena->job, problem, true, &start);
    const size_t open = rank(&queue, &start, goal, entries, order);
    /* A better set has fixed more items since the divisors were last sought. */
    core_subproblem part = part_of(problem, &start, order, open, items, entries);
    const int64_t capacity = part.capacity;
    core_use_divisors(goal, &part);
    core_goal_cap(
        goal, (queue.linear.bound - (core_wide)(capacity - part.capacity) * queue.linear.price) /
                  queue.linear.scale);
    size_t count = so_far->count ? so_far->count + so_far->stride : CORE_THRESHOLD(FIRST_ITEMS, 1);
    count =
        whole || count + so_far->stride / 2 >= open || !CORE_USES(NEIGHBOURHOODS) ? open : count;
    part = part_of(problem, &start, order, count, items, entries);
    knap_result *result = &arena->job->result;
    const uint64_t work_before = result->work;
    core_effort effort = {.thorough = count == open,
                          .work = whole ? UINT64_MAX
                                        : FORECAST_MARGIN *
                                              core_next_neighbourhood_work(so_far, problem)};
    knap_status status = core_expired_before(arena->job, problem->count)
                             ? KNAP_TIMEOUT
                             : core_solve_by_halves(arena, goal, flips, &part, order, &effort);
    if (flips->found) {
        top_up(problem, &start, goal, flips, order);
    }
    learn(so_far, count, result->work - work_before, effort.cut_short);
    result->work += WORK_PER_ITEM * problem->count;
    so_far->work += WORK_PER_ITEM * problem->count;
    *proven = status == KNAP_OK && ((effort.thorough && !effort.cut_short) || core_goal_met(goal));
    core_give_back(arena, entries, problem->count, item_bytes);
    arena->used = used;
    return status;
}
