/* Where two cells of a rising row are equal, so is every cell between them. Bisection therefore
 * finds s rises among W cells in about s log(W / s) reads. */
#include "rises.h"

enum {
    RISES_PER_CLOCK = 4096 /* about a millisecond, if every read misses the cache */
};

size_t knap_rises_bytes(size_t count, uint64_t value) {
    uint64_t values =
        count < 63 && (UINT64_C(1) << count) <= value ? UINT64_C(1) << count : value + 1;
    return values > SIZE_MAX ? SIZE_MAX : knap_size_product((size_t)values, sizeof(knap_rise));
}

typedef struct scan {
    knap_rises *rises;
    const knap_job *job;
    const void *row;
    knap_lane lane;
} scan;

/* The rises above `low`, whose value is that of the last rise so far. */
static bool take_above(const scan *s, size_t low, size_t high) {
    knap_rises *rises = s->rises;
    uint64_t top = knap_cell(s->row, s->lane, high);
    if (top == rises->at[rises->count - 1].value) {
        return true;
    }
    if (high == low + 1) {
        rises->at[rises->count++] = (knap_rise){high, top};
        return rises->count % RISES_PER_CLOCK != 0 || !knap_job_expired(s->job);
    }
    size_t middle = low + (high - low) / 2;
    return take_above(s, low, middle) && take_above(s, middle, high);
}

bool knap_rises_take(knap_rises *rises, const knap_job *job, const void *row, knap_lane lane,
                     size_t low, size_t high) {
    rises->at[0] = (knap_rise){low, knap_cell(row, lane, low)};
    rises->count = 1;
    return take_above(&(scan){rises, job, row, lane}, low, high);
}

uint64_t knap_rises_cell(const knap_rises *rises, size_t cell) {
    const knap_rise *last = rises->at;
    for (size_t count = rises->count; count > 1; count -= count / 2) {
        last += last[count / 2].cell <= cell ? count / 2 : 0;
    }
    return last->value;
}
