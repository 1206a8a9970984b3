/* Solves ever larger parts of a problem by halves. neighbourhood.c has the method. */
#ifndef KNAP_CORE_NEIGHBOURHOOD_H
#define KNAP_CORE_NEIGHBOURHOOD_H

#include "search.h"

/* How the neighbourhoods of one problem have grown. It starts as all zero. */
typedef struct core_widening {
    size_t count;  /* the items of the last one */
    size_t stride; /* how many more the next has */
    uint64_t last_work;
    uint64_t work; /* of them all */
} core_widening;

/* A rough forecast of what the next neighbourhood costs. */
uint64_t core_next_neighbourhood_work(const core_widening *so_far, const core_subproblem *problem);

/* Raises the goal by the sets of the next neighbourhood, or with `whole` to the best of all.
 * `proven` if no set was left out, or the goal is met. The items come sorted by ratio and do not
 * all fit, and an item's id is its position. */
knap_status core_solve_neighbourhood(core_arena *arena, core_goal *goal, core_flips *flips,
                                     const core_subproblem *problem, core_widening *so_far,
                                     bool whole, bool *proven);

#endif
