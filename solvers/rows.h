/* The two things that hirschberg-simd does with rows: split a capacity, and trace a set back. */
#ifndef KNAP_ROWS_H
#define KNAP_ROWS_H

#include "batches.h"
#include "kernels/kernels.h"

/* Every `stride`th batch from `first`, less those heavier than the capacity. Halving by stride
 * gives halves of about equal weight, and keeps each in order of weight. */
typedef struct knap_part {
    const knap_batch *first;
    size_t stride;
    size_t count;
    size_t capacity;
    size_t weight; /* of all its batches; saturates */
    uint64_t value;
} knap_part;

knap_part knap_part_make(const knap_batch *first, size_t stride, size_t count, size_t capacity);
/* `side` is 0 or 1. */
knap_part knap_part_half(const knap_part *whole, size_t side, size_t capacity);
/* The narrowest that holds the part's value. */
knap_lane knap_part_lane(const knap_part *part);

/* What one thread, or one group of threads, works with. */
typedef struct knap_bench {
    const knap_job *job;
    const knap_kernels *kernels;
    const knap_batches *batches;
    unsigned char *chosen;
    char *memory;
    size_t bytes; /* of that memory */
    int threads;
    uint64_t work;
    bool expired;
} knap_bench;

/* Both need a part that does not fit whole, and set `expired` if time runs out. */

/* The capacity that side 0 gets in a best set. Uses a row for each half if the bench has room.
 * Otherwise side 0's row is kept as its rises, and side 1 reuses it; the answer is the same. */
size_t knap_split(knap_bench *bench, const knap_part *part);

/* Marks a best set in `chosen`. Uses one row, and one bit for each cell updated. */
void knap_trace(knap_bench *bench, const knap_part *part);
/* The memory that it needs, or some number above `limit`. */
size_t knap_trace_bytes(const knap_part *part, size_t limit);

#endif
