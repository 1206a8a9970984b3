/* Offers items to one row in place, in an order of cells that suits the caches. */
#ifndef KNAP_SWEEP_H
#define KNAP_SWEEP_H

#include "kernels/kernels.h"
#include "solver.h"

static inline size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

static inline size_t larger(size_t a, size_t b) {
    return a > b ? a : b;
}

/* One item's visit to the row. Cells from `fresh` to `end` are new and start at `fill`; cells
 * from `begin` to `end` are then offered the item. */
typedef struct knap_pass {
    size_t weight;
    uint64_t value;
    size_t begin; /* from `weight` to `end` */
    size_t fresh;
    size_t end; /* a multiple of KNAP_BLOCK */
    uint64_t fill;
    uint32_t *marks; /* where the item improved the row, or NULL */
} knap_pass;

#define KNAP_WAVE_PASSES 32

typedef struct knap_sweep {
    const knap_job *job;
    const knap_row_kernels *kernels;
    knap_lane lane;
    void *row;
    int threads;
    /* The rest starts at zero. */
    knap_pass waiting[KNAP_WAVE_PASSES];
    size_t waiting_count;
    size_t waiting_weight;
    size_t unclocked_bytes;
    bool expired;
} knap_sweep;

/* The pass may wait for later ones, to share their trip through the cache. */
void knap_sweep_add(knap_sweep *sweep, knap_pass pass);
/* False if time ran out, and the row is then of no use. */
bool knap_sweep_finish(knap_sweep *sweep);

/* Only for such an item can several threads work on one row. */
bool knap_goes_by_columns(size_t weight, size_t lane_bytes);

size_t knap_pass_mark_words(const knap_pass *pass, knap_lane lane);
bool knap_pass_marked(const knap_pass *pass, knap_lane lane, size_t cell);

#endif
