/* Items of no value or heavier than the capacity are dropped, and weightless ones are taken.
 *
 * In a large problem, copying and splitting the rest takes longer than the search, which looks
 * only at items near the break item. So a sample of s of the n items is sorted by ratio. Each
 * stands for n / s, so the sample's break item at the capacity C / (n / s) has about the ratio of
 * the true one. If its rank is r, the sampled items at the ranks
 *
 *     r - BAND_WIDTH * sqrt(s)  and  r + BAND_WIDTH * sqrt(s)
 *
 * are the edges of a band. One pass takes the items above the band and lists those in it. If the
 * break item is among them, the band has the same break solution and linear bound as the whole
 * problem. Its best set need not be the problem's: finish.c settles that. */
#include "load.h"

#include <math.h>
#include <string.h>

enum {
    /* With evenly spread weights, the rank r has a standard deviation of about 0.55 sqrt(s). A
     * wider band is missed less often, and lists more items. */
    BAND_WIDTH = 2
};

static bool is_open(const knap_problem *problem, int64_t weight, int64_t value) {
    return (value > 0) & ((uint64_t)weight - 1 < (uint64_t)problem->capacity);
}

void core_load_all(const knap_problem *problem, unsigned char *chosen, core_subproblem *open) {
    /* A store to `chosen` might change any field, as far as the compiler knows. */
    const knap_problem copy = *problem;
    core_item *item = open->items;
    int64_t fixed_value = 0;
    for (size_t i = 0; i < copy.count; i++) {
        int64_t weight = copy.weights[i];
        int64_t value = copy.values[i];
        if (is_open(&copy, weight, value)) {
            *item++ = (core_item){weight, value, (uint32_t)i, 1};
        } else if (value > 0 && weight == 0) {
            chosen[i] = 1;
            fixed_value += value;
        }
    }
    *open =
        (core_subproblem){open->items, (size_t)(item - open->items), copy.capacity, fixed_value};
}

typedef struct band {
    core_item top, bottom;
} band;

static bool find_band(const knap_job *job, const knap_problem *problem, size_t sample_size,
                      core_item *sample, band *edges) {
    const size_t stride = problem->count / sample_size;
    size_t count = 0;
    for (size_t i = 0; i < sample_size; i++) {
        /* A fixed stride could fall in step with a model's layers. */
        size_t place = i * stride + (core_hash((int64_t)i, 1) >> 32) % stride;
        sample[count] = (core_item){problem->weights[place], problem->values[place], 0, 1};
        count += is_open(problem, sample[count].weight, sample[count].value);
    }
    if (!core_sort(job, sample, count)) {
        return false;
    }
    size_t rank = 0;
    for (int64_t room = problem->capacity / (int64_t)stride;
         rank < count && sample[rank].weight <= room; rank++) {
        room -= sample[rank].weight;
    }
    const size_t width = CORE_THRESHOLD(BAND_WIDTH, 1) * (size_t)sqrt((double)sample_size);
    edges->top = rank > width ? sample[rank - width] : (core_item){.value = 1};
    edges->bottom = rank + width < count ? sample[rank + width] : (core_item){.weight = 1};
    return true;
}

bool core_load_band(const knap_job *job, const knap_problem *problem, size_t sample_size,
                    unsigned char *chosen, core_subproblem *open) {
    const knap_problem copy = *problem;
    band edges;
    if (!find_band(job, &copy, sample_size, open->items, &edges)) {
        return false;
    }
    const core_item top = edges.top;
    const core_item bottom = edges.bottom;
    core_item *next = open->items;
    core_wide room = copy.capacity;
    int64_t fixed_value = 0;
    /* Whether an item is above the band is a toss-up, so nothing branches on it. */
    for (size_t i = 0; i < copy.count; i++) {
        const core_item item = {copy.weights[i], copy.values[i], (uint32_t)i, 1};
        if (item.value <= 0 || item.weight > copy.capacity) {
            continue;
        }
        const bool above = core_is_better(&item, &top) | (item.weight == 0);
        chosen[i] = above;
        room -= item.weight & -(int64_t)above;
        fixed_value += item.value & -(int64_t)above;
        *next = item;
        next += !(above | core_is_better(&bottom, &item));
    }
    *open =
        (core_subproblem){open->items, (size_t)(next - open->items), (int64_t)room, fixed_value};
    int64_t value = 0;
    if (room < 0 || core_all_fit(open, &value)) {
        memset(chosen, 0, copy.count);
        return false;
    }
    return true;
}
