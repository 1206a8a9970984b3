/* The items that a search has yet to decide, on both sides of the break item. queue.c has the
 * method. */
#ifndef KNAP_CORE_QUEUE_H
#define KNAP_CORE_QUEUE_H

#include "goal.h"

enum {
    /* Unsorted ranges on one side. Each split adds one, and even splits of 2^32 items would add
     * 32; the rest allows for uneven ones. When there is no place left, a range is sorted whole. */
    CORE_MAX_RANGES = 48
};

typedef struct core_range {
    size_t start;
    size_t count;
} core_range;

typedef struct core_side {
    bool inside;     /* whether the break solution holds these items */
    ptrdiff_t first; /* the item nearest the break */
    ptrdiff_t stride;
    size_t sorted;        /* how many from `first` outwards are in order */
    int64_t filtered_for; /* the target at the last filtering */
    size_t range_count;
    core_range ranges[CORE_MAX_RANGES]; /* the rest, farthest first */
} core_side;

typedef struct core_queue {
    core_item *items;
    size_t count;      /* undecided */
    int64_t removable; /* the weight of those inside */
    core_relaxation linear;
    core_side inside;
    core_side outside;
} core_queue;

/* Reorders the items so that the break solution comes first. They must not all fit. False if the
 * time ran out. */
bool core_queue_start(core_queue *queue, const knap_job *job, const core_subproblem *problem,
                      bool sorted, core_break *solution);

static inline core_item *core_queue_at(const core_queue *queue, const core_side *side,
                                       size_t distance) {
    return &queue->items[side->first + side->stride * (ptrdiff_t)distance];
}

/* Leaves a few sorted items on the side, unless it runs out. False if the time ran out. */
bool core_queue_refill(core_queue *queue, core_side *side, const knap_job *job,
                       const core_goal *goal);

core_range core_queue_sorted_range(const core_side *side);

/* Drops the items that the linear bound lets no better set flip. */
void core_queue_filter(core_queue *queue, core_side *side, const core_goal *goal);

/* Drops the sorted items whose flip is no better in either weight or value. */
void core_queue_drop_dominated(core_queue *queue, core_side *side, const core_item *better);

core_item core_queue_remove(core_queue *queue, core_side *side, size_t distance);

bool core_may_flip(const core_queue *queue, const core_goal *goal, const core_item *item,
                   bool inside);

#endif
