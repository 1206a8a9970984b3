/* Items, and their order by ratio. To keep the order exact, ratios are compared as 128-bit
 * products:
 *
 *     v_a / w_a > v_b / w_b  if and only if  v_a * w_b > v_b * w_a
 */
#ifndef KNAP_CORE_ITEMS_H
#define KNAP_CORE_ITEMS_H

#include "rules.h"
#include "solver.h"

/* Holds any product of two 64-bit numbers, and the sum of two such products. */
typedef __int128 core_wide;
#define CORE_WIDE_MAX ((core_wide)(~(unsigned __int128)0 >> 1))

/* One item of the problem, or a batch of equal ones. Weight and value are positive. */
typedef struct core_item {
    int64_t weight;
    int64_t value;
    uint32_t id;
    uint32_t copies;
} core_item;

/* Items still to be decided, after others were put in for good. */
typedef struct core_subproblem {
    core_item *items;
    size_t count;
    int64_t capacity;
    int64_t fixed_value;
} core_subproblem;

/* The items of the best ratios, up to the first that does not fit. */
typedef struct core_break {
    size_t count;
    int64_t room;
    int64_t value;
} core_break;

enum {
    /* Ranges this short are sorted by insertion, not split. That takes about n^2 / 4 comparisons
     * for n items, but needs no pivot. At least 2, since a split needs 3 items. */
    CORE_SHORT_RANGE = 10,
    /* A pass over more items than this reads the clock first. Fewer would keep a time limit more
     * closely, and make small solves pay for the clock. */
    CORE_LONG_PASS = 4096
};

/* Multiplicative hashing: use the high bits. Both factors are odd, so neither loses a bit, and
 * the second is 2^64 over the golden ratio, which spreads consecutive numbers evenly. */
#define CORE_HASH_MIX 0xD6E8FEB86659FD93U
#define CORE_HASH_SPREAD 0x9E3779B97F4A7C15U

static inline uint64_t core_hash(int64_t first, int64_t second) {
    return ((uint64_t)first * CORE_HASH_MIX + (uint64_t)second) * CORE_HASH_SPREAD;
}

static inline bool core_is_better(const core_item *a, const core_item *b) {
    return (core_wide)a->value * b->weight > (core_wide)b->value * a->weight;
}

/* Whether the items fit all at once; if so, `value` is theirs plus the fixed value. */
bool core_all_fit(const core_subproblem *problem, int64_t *value);

/* Reorders at least 3 items so that none before the returned cut has a worse ratio than any after
 * it. Neither part is empty. */
size_t core_split(core_item *items, size_t count);

/* The same, aiming for a cut that leaves the break item for `capacity` in a small part. */
size_t core_split_near(core_item *items, size_t count, int64_t capacity);

/* Best ratio first. False if the time ran out. */
bool core_sort(const knap_job *job, core_item *items, size_t count);

/* Reads the clock only before a pass long enough to matter. */
static inline bool core_expired_before(const knap_job *job, size_t pass_length) {
    return pass_length > CORE_LONG_PASS && knap_job_expired(job);
}

static inline uint64_t core_lesser(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

#endif
