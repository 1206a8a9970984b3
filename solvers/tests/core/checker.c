/* The functions of core/check.h. A rule may drop an optimal set while another remains, so they ask
 * the oracle whether the optimum can still be reached, and not whether one set can. */
#include "oracle.h"
#include "switches.h"

#include "core/check.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_ITEMS = 128,
    /* A race has two and its halves four. The others have ended. */
    MOST_SEARCHES = 16
};

typedef struct opening {
    const core_search *search;
    uint64_t last_use;
    core_item items[MOST_ITEMS];
    bool inside[MOST_ITEMS]; /* for each of those */
    core_subproblem problem;
    int64_t optimum;
} opening;

static opening openings[MOST_SEARCHES];

static void require(bool holds, const char *promise) {
    switches.broken = holds || switches.broken ? switches.broken : promise;
}

static int64_t optimum_of(const core_subproblem *problem) {
    knap_point items[MOST_ITEMS];
    for (size_t i = 0; i < problem->count; i++) {
        items[i] = (knap_point){problem->items[i].weight, problem->items[i].value};
    }
    const int64_t optimum = optimum_by_halves(items, problem->count, problem->capacity, NULL);
    return optimum < 0 ? -1 : problem->fixed_value + optimum;
}

/* The search's own, or else the one unused for longest. */
static opening *opening_of(const core_search *search) {
    static uint64_t uses;
    opening *found = openings;
    for (opening *each = openings; each < openings + MOST_SEARCHES && found->search != search;
         each++) {
        found = each->search == search || each->last_use < found->last_use ? each : found;
    }
    found->last_use = ++uses;
    return found;
}

void core_check_opening(const core_search *search, const core_subproblem *problem) {
    if (switches.checks) {
        opening *start = opening_of(search);
        start->search = search;
        start->problem = *problem;
        start->problem.items =
            memcpy(start->items, problem->items, problem->count * sizeof *start->items);
        start->optimum = optimum_of(problem);
    }
}

/* Its index among the opening's items. */
static size_t index_of(const opening *start, uint32_t id) {
    size_t i = 0;
    while (i + 1 < start->problem.count && start->items[i].id != id) {
        i++;
    }
    require(start->items[i].id == id, "a trail names only the problem's items");
    return i;
}

static void check_states(const core_search *search, const opening *start) {
    for (size_t i = 0; i < search->state_count; i++) {
        const core_state *state = &search->states.at[i];
        require(i == 0 || (state[-1].room > state->room && state[-1].value < state->value),
                "states are by falling room and rising value");
        uint32_t ids[MOST_ITEMS];
        core_wide room = search->start.room, value = search->start.value, copies = 0;
        for (size_t k = core_trails_read(&search->trails, state->trail, ids); k-- > 0;) {
            const size_t index = index_of(start, ids[k]);
            const core_wide sign = start->inside[index] ? -1 : 1;
            room -= sign * start->items[index].weight;
            value += sign * start->items[index].value;
            copies += sign * core_counted(search->goal->cases, &start->items[index]);
        }
        require(room == state->room && value == state->value &&
                    copies == core_trail_count(state->trail),
                "a state is the break solution with its trail's flips");
    }
}

typedef struct undecided {
    knap_point items[MOST_ITEMS];
    size_t count;
    knap_point inside; /* their total */
} undecided;

static void list_side(const core_queue *queue, const core_side *side, undecided *rest) {
    for (size_t r = 0; r <= side->range_count; r++) {
        const bool sorted = r == side->range_count;
        const core_range range = sorted ? core_queue_sorted_range(side) : side->ranges[r];
        for (size_t i = 0; i < range.count; i++) {
            const core_item *item = &queue->items[range.start + i];
            const core_wide margin = core_margin(&queue->linear, item);
            require(side->inside ? margin >= 0 : margin <= 0, "the break item parts the sides");
            require(!sorted || i == 0 || !core_is_better(item, item - 1),
                    "sorted items are in order");
            rest->items[rest->count++] = (knap_point){item->weight, item->value};
            rest->inside.weight += side->inside ? item->weight : 0;
            rest->inside.value += side->inside ? item->value : 0;
        }
    }
}

void core_check_search(const core_search *search) {
    if (!switches.checks) {
        return;
    }
    opening *start = opening_of(search);
    require(start->search == search, "a search is opened before it is used");
    /* Until the first item leaves the queue, the break solution is at its front. */
    for (size_t i = 0; search->work == 0 && search->queue.count == start->problem.count &&
                       i < start->problem.count;
         i++) {
        start->inside[index_of(start, search->queue.items[i].id)] = i < search->start.count;
    }
    check_states(search, start);
    undecided rest = {.count = 0};
    list_side(&search->queue, &search->queue.inside, &rest);
    list_side(&search->queue, &search->queue.outside, &rest);
    require(rest.count == search->queue.count && rest.inside.weight == search->queue.removable,
            "the queue's totals are those of its items");
    if (start->optimum < search->goal->target) {
        return;
    }
    require(start->optimum <= search->goal->upper, "the upper bound holds");
    const front completions = front_of(rest.items, rest.count, start->problem.capacity);
    bool reachable = false;
    for (size_t i = 0; i < search->state_count; i++) {
        const core_state *state = &search->states.at[i];
        const int64_t gain = best_within(&completions, state->room + rest.inside.weight);
        reachable |= gain >= 0 && state->value - rest.inside.value + gain == start->optimum;
    }
    require(reachable, "some state can still become an optimal set");
    free(completions.sets);
}

void core_check_part(const core_subproblem *whole, const core_subproblem *part, int64_t wish) {
    if (switches.checks) {
        const int64_t optimum = optimum_of(whole);
        require(optimum < wish || optimum_of(part) == optimum, "a part keeps the optimum");
    }
}

void core_check_open(const knap_problem *problem, const core_subproblem *open, int64_t wish) {
    if (switches.checks) {
        core_item items[MOST_ITEMS];
        for (size_t i = 0; i < problem->count; i++) {
            items[i] = (core_item){problem->weights[i], problem->values[i], 0, 1};
        }
        core_check_part(&(core_subproblem){items, problem->count, problem->capacity, 0}, open,
                        wish);
    }
}

void core_check_bounds(const core_goal *goal, const core_subproblem *open) {
    if (switches.checks) {
        const int64_t optimum = optimum_of(open);
        require(optimum <= goal->best || (goal->target <= optimum && optimum <= goal->upper),
                "the optimum lies between the target and the upper bound");
    }
}

void core_check_proven(const core_goal *goal, const core_subproblem *problem) {
    if (switches.checks) {
        require(optimum_of(problem) < goal->target, "after a proof no set reaches the target");
    }
}
