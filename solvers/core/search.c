/* The search keeps a list of states, at first the break solution alone. Each step decides one
 * item, of weight w and value v. Every state (room, value) gets a copy with that item flipped:
 *
 *     (room - w, value + v)  for an outside item
 *     (room + w, value - v)  for an inside item
 *
 * A state is then dropped if another dominates it, by having at least its room and its value, or
 * if its bound is below the target (branch.c, prune.c). When no state or no item is left, or the
 * target exceeds the upper bound, the best set found is optimal. The cost is the sum of the
 * lists' lengths, however large the capacity is.
 *
 * Items come in one of two orders: nearest to the break item by ratio, from each side in turn,
 * or largest first. race.c says when each is the better.
 *
 * Two short cuts save steps. Pairing tries each undecided item with the most valuable state that
 * it fits, by binary search, which often finds the optimum early and so raises the target. And
 * when a flip adds no state, the flips that are no better in weight or in value are dropped
 * untried. */
#include "search.h"

#include "check.h"

#include <string.h>

enum {
    /* Added to each new list, so that a short one is not moved at every step. More would use up
     * the arena's block sooner. */
    FIRST_STATES = 64,
    /* Items worth scanning for dominated flips, for each state that a skipped step spares. More
     * finds further steps to skip, in scans that may cost more than those steps. */
    DOMINANCE_ITEMS = 16,
    /* Work between pairings, for each undecided item. A pairing visits each such item, so it
     * waits until the search has done as much. */
    PAIRING_WORK = 1,
    /* It also waits for the work to grow by one part in this many, so that a long search pairs a
     * logarithmic number of times. Waiting longer finds a good set later. */
    PAIRING_BACKOFF = 2,
    /* Fewer than CORE_WORK_PER_CLOCK, since each item takes a binary search of the states. */
    PAIRS_PER_CLOCK = 2048,
    /* Looking at an item's size is cheaper than merging a state. This sets what largest first is
     * charged for it in a race. */
    SCANNED_ITEMS_PER_WORK = 4
};

static bool reserve(core_arena *arena, core_states *states, size_t needed) {
    if (needed > states->capacity) {
        core_give_back(arena, states->at, states->capacity, sizeof *states->at);
        states->capacity = core_with_headroom(needed) + FIRST_STATES;
        states->at = core_take(arena, states->capacity, sizeof *states->at);
    }
    return states->at != NULL;
}

knap_status core_search_open(core_search *search, core_arena *arena, core_goal *goal,
                             core_flips *flips, const core_subproblem *problem, core_order order,
                             bool sorted) {
    /* Field by field, because clearing the queue's ranges would show in a small solve. */
    search->arena = arena;
    search->goal = goal;
    search->flips = flips;
    search->order = order;
    search->states = search->spare = (core_states){NULL, 0};
    search->state_count = 1;
    search->work = search->merged = search->dominated = search->paired_at = search->clock_due = 0;
    search->pruning = (core_pruning){.copies = 0};
    CORE_CHECK(core_check_opening(search, problem));
    /* A list has one more place than it has states, for core_branch to mark its end. */
    if (!core_trails_open(&search->trails, arena, problem->count) ||
        !reserve(arena, &search->states, 2)) {
        return KNAP_OUT_OF_MEMORY;
    }
    if (!core_queue_start(&search->queue, arena->job, problem, sorted, &search->start)) {
        return KNAP_TIMEOUT;
    }
    search->states.at[0] = (core_state){search->start.room, search->start.value, 0};
    if (search->start.value > goal->best) {
        core_search_record(search, search->states.at, 0);
    }
    core_goal_cap(goal, search->queue.linear.bound / search->queue.linear.scale);
    CORE_CHECK(core_check_search(search));
    return KNAP_OK;
}

void core_search_drop_spare(core_search *search) {
    core_give_back(search->arena, search->spare.at, search->spare.capacity, sizeof(core_state));
    search->spare = (core_states){NULL, 0};
}

void core_search_close(core_search *search) {
    core_arena *arena = search->arena;
    arena->job->result.work += search->work;
    core_give_back(arena, search->states.at, search->states.capacity, sizeof(core_state));
    core_search_drop_spare(search);
    core_sums_close(&search->pruning.sums, arena);
    core_trails_close(&search->trails, arena);
}

knap_status core_runner_open(core_runner *runner, core_arena *arena, core_goal *goal,
                             core_flips *flips, const core_subproblem *problem, core_order order) {
    runner->count = problem->count;
    runner->items = core_take(arena, problem->count, sizeof *runner->items);
    if (!runner->items) {
        return KNAP_OUT_OF_MEMORY;
    }
    core_subproblem copy = *problem;
    copy.items = memcpy(runner->items, problem->items, problem->count * sizeof *runner->items);
    return core_search_open(&runner->search, arena, goal, flips, &copy, order, true);
}

void core_runner_close(core_runner *runner, core_arena *arena) {
    if (runner->items) {
        core_search_close(&runner->search);
        core_give_back(arena, runner->items, runner->count, sizeof *runner->items);
        runner->items = NULL;
    }
}

/* Tries the item with the most valuable state that it fits. */
static void pair_item(core_search *search, const core_item *item, bool inside) {
    const core_state *states = search->states.at;
    int64_t needed = inside ? -item->weight : item->weight;
    int64_t gain = inside ? -item->value : item->value;
    if (states->room < needed) {
        return;
    }
    size_t fit = 0;
    for (size_t span = search->state_count; span > 1; span -= span / 2) {
        fit += span / 2 & -(size_t)(states[fit + span / 2].room >= needed);
    }
    if (states[fit].value + gain > search->goal->best) {
        core_search_record(search, &states[fit], gain);
        search->flips->ids[search->flips->count++] = item->id;
    }
}

/* A far item often fills the capacity exactly long before the search would reach it. */
static knap_status pair_side(core_search *search, core_side *side) {
    core_queue_filter(&search->queue, side, search->goal);
    for (size_t r = side->range_count + 1; r-- > 0;) {
        core_range range = r < side->range_count ? side->ranges[r] : core_queue_sorted_range(side);
        for (size_t i = 0; i < range.count && !core_goal_met(search->goal); i++) {
            if (i % PAIRS_PER_CLOCK == PAIRS_PER_CLOCK - 1 &&
                knap_job_expired(search->arena->job)) {
                return KNAP_TIMEOUT;
            }
            pair_item(search, &search->queue.items[range.start + i], side->inside);
        }
    }
    return KNAP_OK;
}

/* The distance of the flip that gains most: in room inside, in value outside. A flip so comes
 * before those that it dominates. */
static size_t largest_on(core_search *search, core_side *side) {
    core_queue_filter(&search->queue, side, search->goal);
    size_t distance = 0;
    int64_t largest = 0;
    for (size_t i = 0; i < side->sorted; i++) {
        const core_item *item = core_queue_at(&search->queue, side, i);
        int64_t gain = side->inside ? item->weight : item->value;
        distance = gain > largest ? i : distance;
        largest = gain > largest ? gain : largest;
    }
    search->work += side->sorted / SCANNED_ITEMS_PER_WORK;
    return distance;
}

static core_side *find_largest(core_search *search, size_t *distance) {
    core_queue *queue = &search->queue;
    size_t in = largest_on(search, &queue->inside);
    size_t out = largest_on(search, &queue->outside);
    bool inside =
        queue->outside.sorted == 0 ||
        (queue->inside.sorted > 0 && core_queue_at(queue, &queue->inside, in)->value >
                                         core_queue_at(queue, &queue->outside, out)->value);
    *distance = inside ? in : out;
    return inside ? &queue->inside : &queue->outside;
}

/* The sides take turns while both have items. */
static core_side *find_nearest(core_search *search) {
    core_queue *queue = &search->queue;
    bool inside = search->trails.step_count % 2 ? queue->inside.sorted : !queue->outside.sorted;
    return inside ? &queue->inside : &queue->outside;
}

static bool refill(core_search *search, core_side *side) {
    return core_queue_refill(&search->queue, side, search->arena->job, search->goal);
}

static bool any_flipped(const core_search *search, uint64_t bit) {
    for (size_t i = 0; i < search->state_count; i++) {
        if (search->states.at[i].trail & bit) {
            return true;
        }
    }
    return false;
}

uint64_t core_search_work_ahead(core_search *search) {
    core_queue_filter(&search->queue, &search->queue.inside, search->goal);
    core_queue_filter(&search->queue, &search->queue.outside, search->goal);
    return knap_size_product(search->state_count, search->queue.count);
}

/* Takes the item out of the queue, and merges its flip into the states. `bit` stays 0 if the item
 * is fixed. */
static inline knap_status flip(core_search *search, core_side *side, size_t distance,
                               core_item *item, uint64_t *bit) {
    *item = core_queue_remove(&search->queue, side, distance);
    if (!core_may_flip(&search->queue, search->goal, item, side->inside)) {
        return KNAP_OK;
    }
    *bit = core_trails_step(&search->trails, search->arena, item->id, search->states.at,
                            search->state_count);
    if (!*bit || !reserve(search->arena, &search->spare, 2 * search->state_count + 1)) {
        return KNAP_OUT_OF_MEMORY;
    }
    knap_status status = core_branch(search, item, side->inside, *bit);
    if (status == KNAP_OK) {
        core_prune(search, item, side->inside);
        CORE_CHECK(core_check_search(search));
    }
    return status;
}

knap_status core_search_decide(core_search *search, uint32_t id) {
    core_queue *queue = &search->queue;
    core_side *sides[] = {&queue->inside, &queue->outside};
    search->work += queue->count / SCANNED_ITEMS_PER_WORK;
    if (core_search_expired(search)) {
        return KNAP_TIMEOUT;
    }
    for (size_t s = 0; s < 2; s++) {
        for (size_t distance = 0; distance < sides[s]->sorted; distance++) {
            if (core_queue_at(queue, sides[s], distance)->id == id) {
                core_item item;
                uint64_t bit = 0;
                return flip(search, sides[s], distance, &item, &bit);
            }
        }
    }
    return KNAP_OK;
}

knap_status core_search_step(core_search *search) {
    core_queue *queue = &search->queue;
    search->work++;
    if (core_search_expired(search) || !refill(search, &queue->inside) ||
        !refill(search, &queue->outside)) {
        return KNAP_TIMEOUT;
    }
    size_t distance = 0;
    core_side *side = search->order == CORE_LARGEST_FIRST ? find_largest(search, &distance)
                                                          : find_nearest(search);
    if (side->sorted == 0) {
        return KNAP_OK;
    }
    core_item item;
    uint64_t bit = 0;
    knap_status status = flip(search, side, distance, &item, &bit);
    if (status != KNAP_OK || !bit || core_search_done(search)) {
        return status;
    }
    /* If no state gains by this flip, then a set that makes a dominated flip could make this one
     * in its place, and is matched by a set that makes neither. */
    if (side->sorted < DOMINANCE_ITEMS * search->state_count && !any_flipped(search, bit) &&
        CORE_USES(ITEM_DOMINANCE)) {
        core_queue_drop_dominated(queue, side, &item);
    }
    if (search->order == CORE_NEAREST_FIRST &&
        search->work - search->paired_at >
            CORE_THRESHOLD(PAIRING_WORK, 0) * queue->count + search->paired_at / PAIRING_BACKOFF &&
        CORE_USES(PAIRING)) {
        search->paired_at = search->work;
        status = pair_side(search, &queue->outside);
        status = status == KNAP_OK ? pair_side(search, &queue->inside) : status;
    }
    CORE_CHECK(core_check_search(search));
    return status;
}
