/* Dynamic programming over the states near the break solution. search.c has the method. */
#ifndef KNAP_CORE_SEARCH_H
#define KNAP_CORE_SEARCH_H

#include "sums.h"
#include "trail.h"

enum {
    /* Work between looks at the clock. Less would keep a time limit more closely, at the cost of
     * more looks. */
    CORE_WORK_PER_CLOCK = 16384
};

typedef enum core_order {
    CORE_NEAREST_FIRST, /* outwards from the break item, by ratio */
    CORE_LARGEST_FIRST, /* by falling value; the items must come sorted by ratio */
    CORE_AS_TOLD        /* by core_search_decide; they must come sorted too */
} core_order;

/* The best set found, as the ids in which it differs from the break solution. */
typedef struct core_flips {
    uint32_t *ids; /* room for every item */
    size_t count;
    bool found; /* false while nothing has beaten the set that the goal came with */
} core_flips;

typedef struct core_states {
    core_state *at;
    size_t capacity;
} core_states;

typedef struct core_schedule {
    size_t due; /* the step of the next pass */
    size_t pause;
} core_schedule;

typedef struct core_pruning {
    /* For each of the goal's cases, what leaving all steps unflipped costs. */
    core_wide forgone[CORE_MAX_CASES];
    uint64_t copies; /* in all the steps so far */
    core_schedule by_count;
    core_sums sums;
    uint64_t summed_at; /* the work when the sums were last sought */
    core_schedule by_gaps;
} core_pruning;

typedef struct core_search {
    core_arena *arena;
    core_goal *goal;
    core_flips *flips;
    core_order order;
    core_break start;
    core_states states; /* by falling room and rising value */
    core_states spare;
    size_t state_count;
    uint64_t work;
    uint64_t merged;    /* states, in all the long steps */
    uint64_t dominated; /* of those */
    uint64_t paired_at; /* the work at the last pairing */
    uint64_t clock_due; /* the work at which to read the clock */
    core_pruning pruning;
    core_trails trails;
    core_queue queue;
} core_search;

/* The search reorders and overwrites the problem's items, which must not all fit. On return the
 * first `start.count` of them are the break solution. core_search_close follows in any case. */
knap_status core_search_open(core_search *search, core_arena *arena, core_goal *goal,
                             core_flips *flips, const core_subproblem *problem, core_order order,
                             bool sorted);
void core_search_close(core_search *search);

/* Decides one more item. A search that fails cannot go on. */
knap_status core_search_step(core_search *search);

/* The same for the item of this id, unless it is fixed. For any set that reaches the target, some
 * state then dominates its flips of the items so far, which no other order promises. */
knap_status core_search_decide(core_search *search, uint32_t id);

/* Frees the room for the next step's states. */
void core_search_drop_spare(core_search *search);

/* A search with its own copy of the items, so that several can share a problem. */
typedef struct core_runner {
    core_item *items; /* NULL unless it is open */
    size_t count;
    core_search search;
} core_runner;

/* The items come sorted by ratio. core_runner_close follows in any case. */
knap_status core_runner_open(core_runner *runner, core_arena *arena, core_goal *goal,
                             core_flips *flips, const core_subproblem *problem, core_order order);
void core_runner_close(core_runner *runner, core_arena *arena);

/* A rough forecast: the states times the items that can still flip. */
uint64_t core_search_work_ahead(core_search *search);

/* Whether the goal's best value is proven optimal. */
static inline bool core_search_done(const core_search *search) {
    return search->state_count == 0 || search->queue.count == 0 || core_goal_met(search->goal);
}

/* Makes a state the best set, once the caller has appended its further flips. */
static inline void core_search_record(core_search *search, const core_state *state, int64_t gain) {
    core_goal_raise(search->goal, state->value + gain);
    search->flips->count = core_trails_read(&search->trails, state->trail, search->flips->ids);
    search->flips->found = true;
}

/* Reads the clock if enough work has passed. */
static inline bool core_search_expired(core_search *search) {
    if (search->work < search->clock_due) {
        return false;
    }
    search->clock_due = search->work + CORE_WORK_PER_CLOCK;
    knap_job_tell(search->arena->job, search->goal->best);
    return knap_job_expired(search->arena->job);
}

/* Replaces the states by those that can still reach the target, with the item flipped or not. The
 * item has left the queue, and `spare` has room for twice the states and one more. */
knap_status core_branch(core_search *search, const core_item *item, bool inside, uint64_t bit);

/* Follows core_branch for the same item. */
void core_prune(core_search *search, const core_item *item, bool inside);

#endif
