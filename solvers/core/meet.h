/* The best set that takes one state from each of four lists. meet.c has the method. */
#ifndef KNAP_CORE_MEET_H
#define KNAP_CORE_MEET_H

#include "slabs.h"

/* The four searches share their goal and their flips, and each has a state. Raises the goal to the
 * best of their sets, if that reaches the target. Unless `thorough`, it leaves out some of them. */
knap_status core_meet(const core_half halves[CORE_HALVES], bool thorough);

#endif
