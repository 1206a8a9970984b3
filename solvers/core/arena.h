/* Memory for one solve. An easy solve makes many small requests, and would spend much of its
 * time in the allocator. So one block is allocated at the start, and a request takes its next
 * free bytes:
 *
 *     address = block + used,  then  used = used + the size, rounded up to CORE_ALIGNMENT
 *
 * A request that does not fit in what is left goes to the allocator. */
#ifndef KNAP_CORE_ARENA_H
#define KNAP_CORE_ARENA_H

#include "rules.h"
#include "solver.h"

enum {
    /* That of the widest type in use, a 128-bit integer. */
    CORE_ALIGNMENT = 16
};

typedef struct core_arena {
    knap_job *job;
    unsigned char *block;
    size_t size;
    size_t used;
} core_arena;

static inline bool core_arena_open(core_arena *arena, knap_job *job, size_t size) {
    *arena = (core_arena){job, knap_allocate(job, size, 1), size, 0};
    return arena->block != NULL;
}

static inline void core_arena_close(core_arena *arena) {
    knap_release(arena->job, arena->block, arena->size, 1);
}

/* Uninitialised; NULL if refused. */
static inline void *core_take(core_arena *arena, size_t count, size_t size) {
    size_t bytes = knap_size_sum(knap_size_product(count, size), CORE_ALIGNMENT - 1) &
                   ~(size_t)(CORE_ALIGNMENT - 1);
    if (bytes >= arena->size - arena->used || !CORE_USES(ARENA)) {
        return knap_allocate(arena->job, count, size);
    }
    arena->used += bytes;
    return arena->block + arena->used - bytes;
}

/* The length for an array that has outgrown its own. Half as much again keeps the number of
 * moves logarithmic, and leaves at most a third unused. */
static inline size_t core_with_headroom(size_t needed) {
    return needed + needed / 2;
}

/* Space inside the block comes back only when the caller winds `used` back. */
static inline void core_give_back(core_arena *arena, void *memory, size_t count, size_t size) {
    if ((uintptr_t)memory - (uintptr_t)arena->block >= arena->size) {
        knap_release(arena->job, memory, count, size);
    }
}

#endif
