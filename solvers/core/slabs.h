/* Matches the pairs of two halves over a stretch of keys. slabs.c has the method. */
#ifndef KNAP_CORE_SLABS_H
#define KNAP_CORE_SLABS_H

#include "search.h"
#include "sort.h"

enum {
    CORE_HALVES = 2
};

/* Two searches of one problem that have decided different items. Any state of one goes with any
 * state of the other. Such a pair's value is that of the break solution with the flips of both, and
 * its weight is measured from the half's lightest pair. */
typedef struct core_half {
    core_search *longer;
    core_search *shorter;
} core_half;

/* The pairs of one half, by rising key. */
typedef struct core_stream {
    core_half half;
    uint32_t *places; /* for each shorter state, how many of its pairs have been made */
    uint32_t *next_places;
    knap_keyed *slab; /* with a pair's value as its index */
    size_t count;
    uint64_t next_key; /* after the slab; UINT64_MAX if there is none */
} core_stream;

typedef struct core_meeting {
    core_stream left, right;
    uint64_t room; /* of the set made of the two lightest pairs */
    size_t slab_capacity;
    uint64_t span; /* the next slab's last key less its first */
    knap_keyed *scratch;
    int64_t *best_up_to;  /* place 0 is for the slabs before, and place b + 1 for bucket b */
    uint64_t *first_keys; /* of the left pairs in each bucket that is wanted */
    unsigned char *is_wanted;
    size_t bytes;
    core_wide sought; /* the least value of a set that is still of interest */
    uint64_t split;   /* of the room, for the best set found: the left half's share */
    bool found;
} core_meeting;

/* False if memory was refused. */
bool core_meeting_open(core_meeting *run, const core_half halves[CORE_HALVES], uint64_t room);
void core_meeting_close(core_meeting *run);

/* The streams' places must be those of the key `low`. `best_before` is the highest value of a left
 * pair with a lower key, or -1. False if the time ran out. */
bool core_meet_in_slabs(core_meeting *run, uint64_t low, uint64_t high, int64_t best_before);

#endif
