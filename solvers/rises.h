/* A finished row only rises, so it can be kept as the cells at which it does. */
#ifndef KNAP_RISES_H
#define KNAP_RISES_H

#include "kernels/kernels.h"
#include "solver.h"

typedef struct knap_rise {
    size_t cell;
    uint64_t value; /* from that cell up to the next rise */
} knap_rise;

typedef struct knap_rises {
    knap_rise *at;
    size_t count;
} knap_rises;

/* The most that a row of `count` items worth `value` in all can need. Each rise has a value of its
 * own, which is that of some set of the items. */
size_t knap_rises_bytes(size_t count, uint64_t value);

/* Lists the rises of the cells from `low` to `high`, inclusive. False if time ran out. */
bool knap_rises_take(knap_rises *rises, const knap_job *job, const void *row, knap_lane lane,
                     size_t low, size_t high);
/* What the row held at one of those cells. */
uint64_t knap_rises_cell(const knap_rises *rises, size_t cell);

#endif
