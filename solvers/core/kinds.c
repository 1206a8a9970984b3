/* Real models repeat their layers, so many items have the same weight and value. They are one
 * kind, and only the number of copies taken matters. A kind with m copies that fit together is
 * offered as batches of
 *
 *     1, 2, 4, ..., 2^(j-1)  and  m - (2^j - 1)  copies,  where j is the largest with 2^j <= m
 *
 * Every number from 0 to m is the sum of some of these, so no set is lost, and the search
 * decides about log2(m) batches instead of m items. Kinds are found with a hash table.
 *
 * Grouping is wasted on distinct items, so the first attempt looks at a sample beforehand. Each
 * sampled item sets the bit that it hashes to, and a bit that is already set counts as a repeat. */
#include "kinds.h"

#include <string.h>

enum {
    /* A larger sample notices rarer repeats, and every solve pays for it. */
    SAMPLE_SIZE = 32,
    /* 1,024 bits, which are quick to clear. 32 distinct items collide in them about 32 * 31 / 2
     * / 1024 = 0.5 times. */
    SEEN_HASH_BITS = 10,
    /* Chance gives this many collisions in about one sample of 100,000. */
    SAMPLE_REPEATS = 6,
    /* Collisions in the hash table between looks at the clock. Fewer would keep a time limit
     * more closely, at the cost of more looks. */
    PROBES_PER_CLOCK = 16384,
    /* kind_of_single, kind_of_batch and wanted share one allocation. */
    INDEX_ARRAYS = 3
};

bool core_looks_repetitive(const core_subproblem *problem) {
    uint64_t seen[(1 << SEEN_HASH_BITS) / 64] = {0};
    size_t stride = problem->count / SAMPLE_SIZE + 1;
    size_t repeats = 0;
    for (size_t i = 0; i < problem->count; i += stride) {
        uint64_t hash =
            core_hash(problem->items[i].weight, problem->items[i].value) >> (64 - SEEN_HASH_BITS);
        repeats += seen[hash / 64] >> hash % 64 & 1;
        seen[hash / 64] |= (uint64_t)1 << hash % 64;
    }
    return repeats >= CORE_THRESHOLD(SAMPLE_REPEATS, 0) && CORE_USES(BATCHES);
}

/* Lists each kind once, with its copies. `slots` has 2^`bits` zeros, and gets kinds plus one. */
static bool tally(core_kinds *kinds, const knap_job *job, core_item *list, uint32_t *slots,
                  int bits) {
    const core_item *items = kinds->singles->items;
    const size_t count = kinds->singles->count;
    const size_t mask = ((size_t)1 << bits) - 1;
    uint32_t kind_count = 0;
    uint32_t kind = 0;
    size_t probes = 0;
    for (size_t i = 0; i < count; i++) {
        int64_t weight = items[i].weight;
        int64_t value = items[i].value;
        for (size_t slot = core_hash(weight, value) >> (64 - bits);; slot = (slot + 1) & mask) {
            if (!slots[slot]) {
                list[kind_count] = (core_item){weight, value, kind_count, 0};
                slots[slot] = ++kind_count;
            }
            kind = slots[slot] - 1;
            if (list[kind].weight == weight && list[kind].value == value) {
                break;
            }
            if (++probes % PROBES_PER_CLOCK == 0 && knap_job_expired(job)) {
                return false;
            }
        }
        list[kind].copies++;
        kinds->kind_of_single[i] = kind;
    }
    kinds->kind_count = kind_count;
    return true;
}

static void add_batches(core_kinds *kinds, const core_item *kind, int64_t growth) {
    core_subproblem *batches = &kinds->batches;
    int64_t left = kind->copies;
    if ((core_wide)left * kind->weight > batches->capacity) {
        left = batches->capacity / kind->weight;
    }
    for (int64_t size = 1; left > 0; size *= growth) {
        int64_t copies = size < left ? size : left;
        kinds->kind_of_batch[batches->count] = kind->id;
        batches->items[batches->count] = (core_item){kind->weight * copies, kind->value * copies,
                                                     (uint32_t)batches->count, (uint32_t)copies};
        batches->count++;
        left -= copies;
    }
}

static knap_status make_batches(core_kinds *kinds, core_arena *arena, core_item *list) {
    if (!core_sort(arena->job, list, kinds->kind_count)) {
        return KNAP_TIMEOUT;
    }
    const bool doubling = CORE_USES(BATCHES);
    for (size_t i = 0; i < kinds->kind_count; i++) {
        kinds->batch_capacity +=
            doubling ? (size_t)(32 - __builtin_clz(list[i].copies)) : list[i].copies;
    }
    kinds->batches.items = core_take(arena, kinds->batch_capacity, sizeof(core_item));
    if (!kinds->batches.items) {
        return KNAP_OUT_OF_MEMORY;
    }
    for (size_t i = 0; i < kinds->kind_count; i++) {
        add_batches(kinds, &list[i], doubling ? 2 : 1);
    }
    return KNAP_OK;
}

knap_status core_kinds_open(core_kinds *kinds, core_arena *arena, const core_subproblem *singles) {
    const size_t count = singles->count;
    *kinds =
        (core_kinds){.singles = singles,
                     .batches = {NULL, 0, singles->capacity, singles->fixed_value},
                     .kind_of_single = core_take(arena, INDEX_ARRAYS * count, sizeof(uint32_t))};
    /* The table is at most two thirds full, which keeps the runs of collisions short. */
    int bits = 64 - __builtin_clzll(core_with_headroom(count) + 1);
    size_t slot_count = (size_t)1 << bits;
    core_item *list = kinds->kind_of_single ? core_take(arena, count, sizeof *list) : NULL;
    uint32_t *slots = list ? core_take(arena, slot_count, sizeof *slots) : NULL;
    knap_status status = KNAP_OUT_OF_MEMORY;
    if (slots) {
        kinds->kind_of_batch = kinds->kind_of_single + count;
        kinds->wanted = kinds->kind_of_batch + count;
        memset(slots, 0, slot_count * sizeof *slots);
        status = tally(kinds, arena->job, list, slots, bits) ? KNAP_OK : KNAP_TIMEOUT;
    }
    core_give_back(arena, slots, slot_count, sizeof *slots);
    status = status == KNAP_OK ? make_batches(kinds, arena, list) : status;
    core_give_back(arena, list, count, sizeof *list);
    return status;
}

void core_kinds_close(core_kinds *kinds, core_arena *arena) {
    core_give_back(arena, kinds->kind_of_single, INDEX_ARRAYS * kinds->singles->count,
                   sizeof(uint32_t));
    core_give_back(arena, kinds->batches.items, kinds->batch_capacity, sizeof(core_item));
}

void core_kinds_expand(core_kinds *kinds, const unsigned char *taken, unsigned char *chosen) {
    uint32_t *wanted = kinds->wanted;
    memset(wanted, 0, kinds->kind_count * sizeof *wanted);
    for (size_t i = 0; i < kinds->batches.count; i++) {
        wanted[kinds->kind_of_batch[i]] += taken[i] * kinds->batches.items[i].copies;
    }
    const core_item *items = kinds->singles->items;
    const uint32_t *kind_of = kinds->kind_of_single;
    for (size_t i = 0, count = kinds->singles->count; i < count; i++) {
        bool take = wanted[kind_of[i]] > 0;
        wanted[kind_of[i]] -= take;
        chosen[items[i].id] = take;
    }
}
