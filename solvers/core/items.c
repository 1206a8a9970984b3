/* Quicksort by ratio, offered one split at a time so that queue.c can sort only what it needs. A
 * split picks one item as the pivot, and moves better ratios before it and worse ones after it.
 *
 * The pivot is usually the median of three items. When the aim is to find the break item among n
 * items, a sample of s is sorted instead. Each sampled item stands for n / s, so the sample's
 * own break item at the capacity
 *
 *     C / (n / s)
 *
 * has about the ratio of the true one, and a pivot beside it leaves little to split again.
 * Positions come from a hash, not from a random generator, so every run makes the same splits. */
#include "items.h"

enum {
    /* Items that a split examines at once from each end. A longer block has fewer branches, and
     * leaves more to the slower loop that finishes. At most 256, since an offset is one byte. */
    BLOCK = 32,
    /* Comparisons in one turn of the loop over a block: fewer jumps for more code. */
    UNROLL = 4,
    /* A larger sample aims better, but sorting it takes quadratic time. */
    SAMPLE_SIZE = 31,
    /* Below this, sorting a sample costs more than it saves: its 31^2 / 4 or so comparisons are
     * already half of those of a split. */
    SAMPLED_RANGE = 512,
    /* How many ranks the pivot is moved towards the middle of the sample. More makes it likelier
     * that the break item is in the short part, and makes that part longer. */
    SAMPLE_MARGIN = 2
};

/* Positive if `a` has the better ratio. */
static core_wide advantage(const core_item *a, const core_item *b) {
    return (core_wide)a->value * b->weight - (core_wide)b->value * a->weight;
}

static void swap(core_item *a, core_item *b) {
    core_item held = *a;
    *a = *b;
    *b = held;
}

static void insertion_sort(core_item *items, size_t count) {
    for (size_t i = 1; i < count; i++) {
        core_item item = items[i];
        size_t place = i;
        for (; place > 0 && core_is_better(&item, &items[place - 1]); place--) {
            items[place] = items[place - 1];
        }
        items[place] = item;
    }
}

/* Lists the offsets, by `stride` from `first`, of the items on the wrong side of the pivot: those
 * with a worse ratio going up, a better one going down. Ties count as wrong, so equal ratios still
 * split evenly. Listing first and swapping later leaves no branch on the data. */
static inline size_t list_misplaced(const core_item *first, ptrdiff_t stride, size_t count,
                                    const core_item pivot, uint8_t *offsets) {
    size_t found = 0;
#pragma GCC unroll UNROLL
    for (size_t i = 0; i < count; i++) {
        const core_item *item = first + stride * (ptrdiff_t)i;
        offsets[found] = (uint8_t)i;
        found += stride > 0 ? !core_is_better(item, &pivot) : !core_is_better(&pivot, item);
    }
    return found;
}

/* Hoare's partition, a block from each end at a time. Leaves at most two blocks between the ends.
 */
static void split_blocks(core_item **low, core_item **high, const core_item pivot) {
    uint8_t low_offsets[BLOCK];
    uint8_t high_offsets[BLOCK];
    size_t low_left = 0;
    size_t high_left = 0;
    const uint8_t *low_next = low_offsets;
    const uint8_t *high_next = high_offsets;
    core_item *front = *low;
    core_item *back = *high;
    while (back - front >= 2 * (ptrdiff_t)BLOCK) {
        if (low_left == 0) {
            low_left = list_misplaced(front, 1, BLOCK, pivot, low_offsets);
            low_next = low_offsets;
        }
        if (high_left == 0) {
            high_left = list_misplaced(back - 1, -1, BLOCK, pivot, high_offsets);
            high_next = high_offsets;
        }
        for (; low_left > 0 && high_left > 0; low_left--, high_left--) {
            swap(front + *low_next++, back - 1 - *high_next++);
        }
        front += low_left == 0 ? BLOCK : 0;
        back -= high_left == 0 ? BLOCK : 0;
    }
    *low = front;
    *high = back;
}

static size_t split_at(core_item *items, size_t count, size_t pivot_index) {
    core_item *last = &items[count - 1];
    swap(&items[pivot_index], last);
    const core_item pivot = *last;
    core_item *cut = items;
    core_item *end = last;
    split_blocks(&cut, &end, pivot);
    /* Lomuto's partition for the rest, with ties going to alternate sides. */
    for (core_item *item = cut; item < end; item++) {
        size_t front = advantage(&pivot, item) < ((end - item) & 1);
        swap(item, cut);
        cut += front;
    }
    swap(cut, last);
    return cut == items ? 1 : (size_t)(cut - items);
}

/* A scattered but repeatable position in one of `strata` equal parts of the range. */
static size_t position_in(size_t stratum, size_t strata, size_t count) {
    size_t width = count / strata;
    return stratum * width + ((core_hash((int64_t)count, (int64_t)stratum) >> 32) * width >> 32);
}

size_t core_split(core_item *items, size_t count) {
    size_t a = position_in(0, 3, count);
    size_t b = position_in(1, 3, count);
    size_t c = position_in(2, 3, count);
    bool a_over_b = core_is_better(&items[a], &items[b]);
    bool b_over_c = core_is_better(&items[b], &items[c]);
    bool a_over_c = core_is_better(&items[a], &items[c]);
    size_t outer = a_over_b == a_over_c ? c : a;
    return split_at(items, count, a_over_b == b_over_c ? b : outer);
}

size_t core_split_near(core_item *items, size_t count, int64_t capacity) {
    if (count < CORE_THRESHOLD(SAMPLED_RANGE, SAMPLE_SIZE) || !CORE_USES(AIMED_SPLITS)) {
        return core_split(items, count);
    }
    for (size_t i = 0; i < SAMPLE_SIZE; i++) {
        swap(&items[i], &items[position_in(i, SAMPLE_SIZE, count)]);
    }
    insertion_sort(items, SAMPLE_SIZE);
    int64_t room = capacity / (int64_t)(count / SAMPLE_SIZE);
    size_t rank = 0;
    for (; rank < SAMPLE_SIZE - 1 && items[rank].weight <= room; rank++) {
        room -= items[rank].weight;
    }
    /* Erring towards the middle puts the break item on the short side. */
    return split_at(items, count,
                    rank < SAMPLE_SIZE / 2 ? rank + SAMPLE_MARGIN : rank - SAMPLE_MARGIN);
}

bool core_sort(const knap_job *job, core_item *items, size_t count) {
    while (count > CORE_THRESHOLD(CORE_SHORT_RANGE, 2)) {
        if (core_expired_before(job, count)) {
            return false;
        }
        /* Recursing into the shorter part bounds the depth. */
        size_t cut = core_split(items, count);
        bool front = cut < count - cut;
        if (!core_sort(job, front ? items : items + cut, front ? cut : count - cut)) {
            return false;
        }
        items += front ? cut : 0;
        count = front ? count - cut : cut;
    }
    insertion_sort(items, count);
    return true;
}

bool core_all_fit(const core_subproblem *problem, int64_t *value) {
    int64_t room = problem->capacity;
    *value = problem->fixed_value;
    for (size_t i = 0; i < problem->count && room >= 0; i++) {
        room -= problem->items[i].weight;
        *value += problem->items[i].value;
    }
    return room >= 0;
}
