/* Goes up through the keys of both halves' pairs (meet.c). Each right pair is best with the most
 * valuable left pair seen so far.
 *
 * The pairs are far too many to store, so they are made a slab of keys at a time. Each state of a
 * shorter list keeps its place in the longer one, where its pairs in the slab lie side by side.
 *
 * Sorting a slab would take most of the time. So its keys are cut into buckets, and a bucket notes
 * the best left value up to its end. A right pair that falls short even with that is dropped, and
 * so are the left pairs of buckets that no right pair is left in. That is done again with each
 * bucket's first left key, which a right pair must reach. Only the few that remain are sorted. */
#include "slabs.h"

#include <string.h>

enum {
    /* The most pairs of one half in a slab. With more, a slab and its buckets leave the cache. */
    SLAB_PAIRS = 1 << 14,
    /* And this many more for each state of a shorter list, since each slab visits them all. At
     * least 1, which holds all the pairs of one key. */
    PAIRS_PER_PLACE = 16,
    /* But beyond two for each, no more than this many, which take about 100 MB. */
    LARGEST_SLAB = 1 << 20,
    /* A slab has up to 2^this buckets for each left pair, rounded up to a power of 2. More leave
     * fewer pairs to sort, and take longer to clear and to add up. */
    BUCKET_BITS = 1,
    /* The states of the place this many ahead are fetched early, since places lie far apart. */
    AHEAD = 4,
    /* A slab with under one part in this many of its capacity is followed by one twice as wide.
     * Above 2, so that the next is seldom too full. */
    THIN_SHARE = 3,
    /* A slab that is too full is cut at the median of this many of its keys, which finds a narrow
     * cluster of them at once. */
    SAMPLE_SIZE = 15,
    /* After this many such cuts in a row it is halved too, which must end. */
    MEDIAN_CUTS = 3
};

typedef knap_keyed pair;

static int64_t value_of(const pair *made) {
    return (int64_t)made->index;
}

static int64_t higher(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static int bit_length(uint64_t number) {
    return number ? 64 - __builtin_clzll(number) : 0;
}

/* Makes the pairs with keys from `low` to `last`, and stores each key less `low`. The right half is
 * read from its heavy end, with a stride of -1. False if they are too many. */
static inline bool make_slab(const core_meeting *run, core_stream *stream, ptrdiff_t stride,
                             uint64_t low, uint64_t last) {
    const core_search *shorter = stream->half.shorter;
    const size_t length = stream->half.longer->state_count;
    const core_state *lightest = stream->half.longer->states.at;
    const core_state *longer = stride > 0 ? lightest : lightest + length - 1;
    /* These sums may wrap, but a whole key does not. */
    const uint64_t sign = (uint64_t)-stride;
    const uint64_t first_rooms = (uint64_t)lightest->room + (uint64_t)shorter->states.at->room;
    const uint64_t origin = (stride > 0 ? 0 : run->room) - sign * first_rooms - low;
    const uint64_t span = last - low;
    pair *out = stream->slab;
    uint64_t next = UINT64_MAX - low;
    for (size_t j = 0; j < shorter->state_count; j++) {
        const uint64_t base = origin + sign * (uint64_t)shorter->states.at[j].room;
        const int64_t gain = shorter->states.at[j].value - shorter->start.value;
        size_t place = stream->places[j];
        __builtin_prefetch(
            &longer[stride * (ptrdiff_t)core_lesser(
                                 stream->places[core_lesser(j + AHEAD, shorter->state_count - 1)],
                                 length - 1)]);
        const size_t spare = run->slab_capacity - (size_t)(out - stream->slab);
        for (const size_t end = core_lesser(length, place + spare + 1); place < end; place++) {
            const core_state *state = &longer[stride * (ptrdiff_t)place];
            const uint64_t key = base + sign * (uint64_t)state->room;
            if (key > span) {
                next = core_lesser(key, next);
                break;
            }
            *out++ = (pair){key, (size_t)(state->value + gain)};
        }
        if (out > stream->slab + run->slab_capacity) {
            stream->count = (size_t)(out - stream->slab);
            return false;
        }
        stream->next_places[j] = (uint32_t)place;
    }
    stream->count = (size_t)(out - stream->slab);
    stream->next_key = next + low;
    return true;
}

/* Of a sample of the pairs made. */
static uint64_t median_key(const core_stream *stream) {
    pair sample[SAMPLE_SIZE];
    pair scratch[SAMPLE_SIZE];
    for (size_t i = 0; i < SAMPLE_SIZE; i++) {
        sample[i] = stream->slab[i * stream->count / SAMPLE_SIZE];
    }
    knap_sort(sample, scratch, SAMPLE_SIZE);
    return sample[SAMPLE_SIZE / 2].key;
}

static void move_on(core_stream *stream) {
    uint32_t *used = stream->places;
    stream->places = stream->next_places;
    stream->next_places = used;
}

static void note_best_lefts(core_meeting *run, int shift, size_t buckets) {
    int64_t *best_up_to = run->best_up_to;
    memset(best_up_to + 1, -1, buckets * sizeof *best_up_to);
    for (const pair *left = run->left.slab, *end = left + run->left.count; left < end; left++) {
        int64_t *best = &best_up_to[(left->key >> shift) + 1];
        *best = higher(value_of(left), *best);
    }
    int64_t best = best_up_to[0];
    for (size_t place = 1; place <= buckets; place++) {
        best_up_to[place] = best = higher(best_up_to[place], best);
    }
}

/* Whether a pair stays is a toss-up, so nothing here branches on it. */
static void keep_wanted_lefts(core_meeting *run, int shift, size_t buckets) {
    unsigned char *is_wanted = memset(run->is_wanted, 0, buckets);
    for (const pair *right = run->right.slab, *end = right + run->right.count; right < end;
         right++) {
        is_wanted[right->key >> shift] = 1;
    }
    pair *out = run->left.slab;
    for (const pair *left = out, *end = left + run->left.count; left < end; left++) {
        *out = *left;
        out += is_wanted[out->key >> shift];
    }
    run->left.count = (size_t)(out - run->left.slab);
}

/* A right pair may go with the best left pair up to the end of its bucket. With `first_keys`, that
 * is so only if the bucket has a left pair that it fits with. */
static inline void keep_promising_rights(core_meeting *run, int shift, const uint64_t *first_keys) {
    const int64_t *best_up_to = run->best_up_to;
    /* With a left value of -1 for none, the sum of two values and 1 is within 64 bits. */
    const uint64_t needed = (uint64_t)(run->sought + run->left.half.longer->start.value);
    pair *out = run->right.slab;
    for (const pair *right = out, *end = right + run->right.count; right < end; right++) {
        const pair copy = *right;
        const size_t bucket = copy.key >> shift;
        const size_t place = bucket + (!first_keys || first_keys[bucket] <= copy.key);
        *out = copy;
        out += (uint64_t)best_up_to[place] + 1 + copy.index > needed;
    }
    run->right.count = (size_t)(out - run->right.slab);
}

static void sift(core_meeting *run, int shift, size_t buckets) {
    keep_promising_rights(run, shift, NULL);
    keep_wanted_lefts(run, shift, buckets);
    uint64_t *first_keys = run->first_keys;
    for (const pair *right = run->right.slab, *end = right + run->right.count; right < end;
         right++) {
        first_keys[right->key >> shift] = UINT64_MAX;
    }
    for (const pair *left = run->left.slab, *end = left + run->left.count; left < end; left++) {
        first_keys[left->key >> shift] = core_lesser(left->key, first_keys[left->key >> shift]);
    }
    keep_promising_rights(run, shift, first_keys);
    keep_wanted_lefts(run, shift, buckets);
}

static void meet_in_slab(core_meeting *run, uint64_t low, uint64_t last) {
    const int spare_bits = bit_length(last - low) - bit_length(run->left.count) - BUCKET_BITS;
    const int shift = spare_bits > 0 ? spare_bits : 0;
    const size_t buckets = ((last - low) >> shift) + 1;
    note_best_lefts(run, shift, buckets);
    sift(run, shift, buckets);
    knap_sort(run->left.slab, run->scratch, run->left.count);
    knap_sort(run->right.slab, run->scratch, run->right.count);
    const int64_t start_value = run->left.half.longer->start.value;
    const pair *left = run->left.slab;
    const pair *left_end = left + run->left.count;
    int64_t best = -1;
    for (const pair *right = run->right.slab, *end = right + run->right.count; right < end;
         right++) {
        best = higher(run->best_up_to[right->key >> shift], best);
        for (; left < left_end && left->key <= right->key; left++) {
            best = higher(value_of(left), best);
        }
        const core_wide value = (core_wide)best + value_of(right) - start_value;
        if (best >= 0 && value >= run->sought) {
            run->sought = value + 1;
            run->split = low + right->key;
            run->found = true;
        }
    }
    run->best_up_to[0] = run->best_up_to[buckets];
}

bool core_meet_in_slabs(core_meeting *run, uint64_t low, uint64_t high, int64_t best_before) {
    core_search *search = run->left.half.longer;
    const size_t capacity = run->slab_capacity;
    const size_t places =
        run->left.half.shorter->state_count + run->right.half.shorter->state_count;
    run->best_up_to[0] = best_before;
    for (int failures = 0; low <= high && run->sought <= search->goal->upper;) {
        const uint64_t last = low + core_lesser(run->span, high - low);
        const bool fits =
            make_slab(run, &run->left, 1, low, last) && make_slab(run, &run->right, -1, low, last);
        search->work += places + (fits ? run->left.count + run->right.count : capacity);
        if (core_search_expired(search)) {
            return false;
        }
        if (!fits) {
            const uint64_t median =
                median_key(run->left.count > capacity ? &run->left : &run->right);
            run->span =
                core_lesser(median, ++failures > MEDIAN_CUTS ? (last - low) / 2 : last - low - 1);
            continue;
        }
        failures = 0;
        if (run->left.count <= capacity / THIN_SHARE && run->right.count <= capacity / THIN_SHARE) {
            run->span = 2 * (last - low) + 1;
        }
        meet_in_slab(run, low, last);
        move_on(&run->left);
        move_on(&run->right);
        low = run->right.next_key > high ? UINT64_MAX
                                         : core_lesser(run->left.next_key, run->right.next_key);
    }
    return true;
}

static size_t capacity_for(core_half half) {
    const size_t places = half.shorter->state_count;
    const size_t wanted =
        places * CORE_THRESHOLD(PAIRS_PER_PLACE, 1) + CORE_THRESHOLD(SLAB_PAIRS, 0);
    return core_lesser(core_lesser(wanted, 2 * places + LARGEST_SLAB),
                       places * half.longer->state_count);
}

bool core_meeting_open(core_meeting *run, const core_half halves[CORE_HALVES], uint64_t room) {
    const size_t capacity =
        (size_t)higher((int64_t)capacity_for(halves[0]), (int64_t)capacity_for(halves[1]));
    /* One pair too many is made before a slab is found too full. */
    const size_t length = capacity + 1;
    const size_t buckets = (size_t)1 << (bit_length(capacity) + BUCKET_BITS);
    const size_t lefts = halves[0].shorter->state_count;
    const size_t rights = halves[1].shorter->state_count;
    const size_t bytes = 3 * length * sizeof(pair) + (2 * buckets + 1) * sizeof(int64_t) +
                         2 * (lefts + rights) * sizeof(uint32_t) + buckets;
    pair *slabs = core_take(halves->longer->arena, bytes, 1);
    if (!slabs) {
        return false;
    }
    int64_t *best_up_to = (int64_t *)(slabs + 3 * length);
    uint32_t *places = (uint32_t *)(best_up_to + 2 * buckets + 1);
    *run = (core_meeting){.left = {halves[0], places, places + lefts, .slab = slabs},
                          .right = {halves[1], places + 2 * lefts, places + 2 * lefts + rights,
                                    .slab = slabs + length},
                          .room = room,
                          .slab_capacity = capacity,
                          .span = room,
                          .scratch = slabs + 2 * length,
                          .best_up_to = best_up_to,
                          .first_keys = (uint64_t *)best_up_to + buckets + 1,
                          .is_wanted = (unsigned char *)(places + 2 * (lefts + rights)),
                          .bytes = bytes,
                          .sought = halves->longer->goal->target};
    return true;
}

void core_meeting_close(core_meeting *run) {
    core_give_back(run->left.half.longer->arena, run->left.slab, run->bytes, 1);
}
