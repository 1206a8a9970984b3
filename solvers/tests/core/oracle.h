/* Horowitz and Sahni's method in its plain form, which shares nothing with `core`. */
#ifndef KNAP_TESTS_CORE_ORACLE_H
#define KNAP_TESTS_CORE_ORACLE_H

#include "knap.h"

/* The sets that fit and that no other dominates, by rising weight. */
typedef struct front {
    knap_point *sets;
    size_t count;
} front;

/* Free its sets. */
front front_of(const knap_point *items, size_t count, int64_t capacity);

/* The value of the best set within the room, or -1. */
int64_t best_within(const front *list, int64_t room);

/* -1 if the capacity is negative. `bytes`, unless NULL, gets the size of the two halves' lists. */
int64_t optimum_by_halves(const knap_point *items, size_t count, int64_t capacity, size_t *bytes);

#endif
