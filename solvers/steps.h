/* A finished row only rises, so it can be kept as the cells at which it does. */
#ifndef KNAP_STEPS_H
#define KNAP_STEPS_H

#include "kernels/kernels.h"
#include "solver.h"

typedef struct knap_step {
    size_t cell;
    uint64_t value; /* from that cell up to the next step */
} knap_step;

typedef struct knap_steps {
    knap_step *at;
    size_t count;
} knap_steps;

/* The most that a row of `count` items worth `value` in all can need. Each step has a value of its
 * own, which is that of some set of the items. */
size_t knap_steps_bytes(size_t count, uint64_t value);

/* Lists the steps of the cells from `low` to `high`, inclusive. False if time ran out. */
bool knap_steps_take(knap_steps *steps, const knap_job *job, const void *row, knap_lane lane,
                     size_t low, size_t high);
/* What the row held at one of those cells. */
uint64_t knap_steps_cell(const knap_steps *steps, size_t cell);

#endif
