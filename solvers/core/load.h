/* Lists the items that the first attempt searches. load.c has the method. */
#ifndef KNAP_CORE_LOAD_H
#define KNAP_CORE_LOAD_H

#include "items.h"

/* Both take `chosen` all zero, and `open->items` with room for every item. They flag in `chosen`
 * the items that they count in the fixed value. */

/* Takes the weightless items, and lists all that there is a choice about. */
void core_load_all(const knap_problem *problem, unsigned char *chosen, core_subproblem *open);

/* Lists only a band of items around the break item, and takes those of a better ratio. False, with
 * `chosen` all zero, if the band missed the break item or the time ran out. */
bool core_load_band(const knap_job *job, const knap_problem *problem, size_t sample_size,
                    unsigned char *chosen, core_subproblem *open);

#endif
