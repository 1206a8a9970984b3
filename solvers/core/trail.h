/* Which items each state has flipped, so that the best set can be read back without a second
 * search. A state carries one 64-bit word, its trail:
 *
 *     bits  0 to 15   one for each step of the current epoch, set if the state made that flip
 *     bits 16 to 47   the index of a stored word that has the flips before those, or 0
 *     bits 48 to 63   how many more counted items it has than the break solution, with a sign
 *
 * trail.c says how words are stored and read. */
#ifndef KNAP_CORE_TRAIL_H
#define KNAP_CORE_TRAIL_H

#include "arena.h"

enum {
    /* The count is at the top, so that it can go negative or wrap without touching the rest. */
    CORE_TRAIL_COUNT_SHIFT = 48
};

/* A set of items: the break solution with some of the decided items flipped. */
typedef struct core_state {
    int64_t room; /* the capacity left; negative while the set is too heavy */
    int64_t value;
    uint64_t trail;
} core_state;

/* What a flip adds to a trail, besides its step's bit. The count wraps. */
static inline uint64_t core_trail_count_change(int64_t items) {
    return (uint64_t)items << CORE_TRAIL_COUNT_SHIFT;
}

static inline int64_t core_trail_count(uint64_t trail) {
    return (int64_t)trail >> CORE_TRAIL_COUNT_SHIFT;
}

typedef struct core_trails {
    uint32_t *step_ids;     /* the item of each step */
    uint32_t *epoch_starts; /* the first stored word of each full epoch of steps */
    size_t step_count;
    size_t max_steps;
    uint64_t *words;
    size_t word_count;
    size_t word_capacity;
} core_trails;

/* core_trails_close follows even if this fails. */
bool core_trails_open(core_trails *trails, core_arena *arena, size_t max_steps);
void core_trails_close(core_trails *trails, core_arena *arena);

/* Begins the step for an item. Returns its bit, or 0 if memory was refused. */
uint64_t core_trails_step(core_trails *trails, core_arena *arena, uint32_t id, core_state *states,
                          size_t count);

/* Writes the ids that a trail flips, and counts them. */
size_t core_trails_read(const core_trails *trails, uint64_t trail, uint32_t *ids);

#endif
