/* The best set that takes one state from each of four lists. meet.c has the method. */
#ifndef KNAP_CORE_MEET_H
#define KNAP_CORE_MEET_H

#include "slabs.h"

/* How much of its sets a meeting may leave out. */
typedef struct core_effort {
    bool thorough;  /* or else it leaves out those that are dearest to try */
    uint64_t work;  /* the most to spend */
    bool cut_short; /* set if that was too little */
} core_effort;

/* The four searches share their goal and their flips, and each has a state. Raises the goal to the
 * best of their sets, if that reaches the target. */
knap_status core_meet(const core_half halves[CORE_HALVES], core_effort *effort);

#endif
