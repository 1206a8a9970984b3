#include "rows.h"

#include "parallel.h"
#include "rises.h"
#include "sweep.h"

knap_part knap_part_make(const knap_batch *first, size_t stride, size_t count, size_t capacity) {
    knap_part part = {first, stride, 0, capacity, 0, 0};
    for (; part.count < count; part.count++) {
        const knap_batch *batch = first + part.count * stride;
        if ((size_t)batch->weight > capacity) {
            break;
        }
        part.weight = knap_size_sum(part.weight, (size_t)batch->weight);
        part.value += (uint64_t)batch->value;
    }
    return part;
}

knap_part knap_part_half(const knap_part *whole, size_t side, size_t capacity) {
    return knap_part_make(whole->first + side * whole->stride, 2 * whole->stride,
                          (whole->count + 1 - side) / 2, capacity);
}

knap_lane knap_part_lane(const knap_part *part) {
    return part->value <= UINT16_MAX   ? KNAP_LANE_16
           : part->value <= UINT32_MAX ? KNAP_LANE_32
                                       : KNAP_LANE_64;
}

/* Which cells can still matter. Above the weight offered so far, all cells are alike. Further
 * below the capacity than the weight still to come, no cell is ever read. */
typedef struct window {
    size_t capacity;
    size_t weight_to_come;
    size_t weight_so_far;
    uint64_t value_so_far; /* as a cell holds it */
    size_t end;
} window;

static window open_window(size_t capacity, size_t weight_to_come, knap_lane lane) {
    return (window){capacity, weight_to_come, 0, knap_lane_zero(lane), 0};
}

/* The cells up to and including `last`, in whole blocks. */
static size_t cells_through(size_t last) {
    return (last / KNAP_BLOCK + 1) * KNAP_BLOCK;
}

static knap_pass next_pass(window *live, const knap_batch *batch) {
    size_t weight = (size_t)batch->weight;
    knap_pass pass = {.weight = weight,
                      .value = (uint64_t)batch->value,
                      .fresh = live->end,
                      .fill = live->value_so_far};
    live->weight_to_come -= weight;
    live->weight_so_far = smaller(live->weight_so_far + weight, live->capacity);
    live->value_so_far += pass.value;
    pass.end = live->end = cells_through(live->weight_so_far);
    size_t lowest = live->capacity - smaller(live->weight_to_come, live->capacity);
    pass.begin = larger(weight, lowest / KNAP_BLOCK * KNAP_BLOCK);
    return pass;
}

static knap_sweep start_sweep(const knap_bench *bench, knap_lane lane, void *row) {
    return (knap_sweep){.job = bench->job,
                        .kernels = &bench->kernels->rows[lane],
                        .lane = lane,
                        .row = row,
                        .threads = bench->threads};
}

/* The best value of one half at each capacity that the split may give it. */
typedef struct profile {
    knap_bench bench; /* its memory is the row */
    knap_part half;
    knap_lane lane;
    size_t whole_weight;
    knap_rises rises; /* in place of the row, if there are any */
} profile;

static uint64_t value_at(const profile *p, size_t capacity) {
    return p->rises.count ? knap_rises_cell(&p->rises, capacity)
                          : knap_cell(p->bench.memory, p->lane, capacity);
}

static void *fill_profile(void *argument) {
    profile *p = argument;
    knap_sweep sweep = start_sweep(&p->bench, p->lane, p->bench.memory);
    window live = open_window(p->half.capacity, p->whole_weight, p->lane);
    for (size_t i = 0; i < p->half.count && !sweep.expired; i++) {
        knap_pass pass = next_pass(&live, p->half.first + i * p->half.stride);
        p->bench.work += pass.end - pass.begin;
        knap_sweep_add(&sweep, pass);
    }
    p->bench.expired = !knap_sweep_finish(&sweep);
    return NULL;
}

typedef struct meeting {
    const profile *sides;
    size_t capacity;
    uint64_t best;
    size_t share;
    size_t stretches;
    bool expired;
} meeting;

/* Rows only rise, so no share from `low` to `high` gives more than this. */
static uint64_t ceiling(const meeting *m, size_t low, size_t high) {
    return value_at(&m->sides[0], high) + value_at(&m->sides[1], m->capacity - low);
}

/* Bisects, the more promising side first, and so reads few of the cells. */
static void find_share(meeting *m, size_t low, size_t high) {
    if (m->expired || ceiling(m, low, high) <= m->best) {
        return;
    }
    if (high - low < KNAP_BLOCK) {
        for (size_t share = low; share <= high; share++) {
            if (ceiling(m, share, share) > m->best) {
                m->best = ceiling(m, share, share);
                m->share = share;
            }
        }
        m->expired = ++m->stretches % 4096 == 0 && knap_job_expired(m->sides[0].bench.job);
        return;
    }
    size_t middle = low + (high - low) / 2;
    if (ceiling(m, low, middle) >= ceiling(m, middle + 1, high)) {
        find_share(m, low, middle);
        find_share(m, middle + 1, high);
    } else {
        find_share(m, middle + 1, high);
        find_share(m, low, middle);
    }
}

static void fill_side_by_side(profile sides[2], size_t first_row_bytes) {
    int threads = sides[0].bench.threads;
    sides[0].bench.threads = (threads + 1) / 2;
    sides[1].bench.threads = threads / 2;
    sides[1].bench.memory += first_row_bytes;
    knap_run_both(fill_profile, &sides[0], &sides[1], threads > 1);
}

/* Side 0 will be read only from `low` to `high`. */
static void fill_in_one_row(profile sides[2], size_t row_bytes, size_t low, size_t high) {
    knap_bench *first = &sides[0].bench;
    fill_profile(&sides[0]);
    sides[0].rises.at = (knap_rise *)(first->memory + row_bytes);
    first->expired = first->expired || !knap_rises_take(&sides[0].rises, first->job, first->memory,
                                                        sides[0].lane, low, high);
    if (!first->expired) {
        fill_profile(&sides[1]);
    }
}

size_t knap_split(knap_bench *bench, const knap_part *part) {
    profile sides[2];
    size_t most[2];
    size_t row_bytes[2];
    for (size_t side = 0; side < 2; side++) {
        knap_part half = knap_part_half(part, side, part->capacity);
        sides[side] = (profile){*bench, half, knap_part_lane(&half), part->weight, {0}};
        sides[side].bench.work = 0;
        most[side] = smaller(half.weight, part->capacity);
        row_bytes[side] = cells_through(most[side]) * knap_lane_bytes(sides[side].lane);
    }
    size_t least_share = part->capacity - most[1];
    if (row_bytes[0] + row_bytes[1] <= bench->bytes) {
        fill_side_by_side(sides, row_bytes[0]);
    } else {
        fill_in_one_row(sides, larger(row_bytes[0], row_bytes[1]), least_share, most[0]);
    }
    bench->work += sides[0].bench.work + sides[1].bench.work;
    meeting m = {.sides = sides,
                 .capacity = part->capacity,
                 .expired = sides[0].bench.expired || sides[1].bench.expired};
    find_share(&m, least_share, most[0]);
    bench->expired |= m.expired;
    return m.share;
}

/* Up one half and down the other, so that light batches lie at both ends, where they keep the
 * window narrow for longest. */
static const knap_batch *traced_batch(const knap_part *part, size_t step) {
    size_t index = 2 * step < part->count ? 2 * step : 2 * (part->count - step) - 1;
    return part->first + index * part->stride;
}

static size_t traced_row_bytes(const knap_part *part) {
    return knap_size_product(cells_through(part->capacity), knap_lane_bytes(knap_part_lane(part)));
}

size_t knap_trace_bytes(const knap_part *part, size_t limit) {
    knap_lane lane = knap_part_lane(part);
    size_t bytes = knap_size_sum(traced_row_bytes(part), part->count * sizeof(knap_pass));
    window live = open_window(part->capacity, part->weight, lane);
    for (size_t step = 0; step < part->count && bytes <= limit && bytes < SIZE_MAX; step++) {
        knap_pass pass = next_pass(&live, traced_batch(part, step));
        bytes = knap_size_sum(bytes, knap_pass_mark_words(&pass, lane) * sizeof *pass.marks);
    }
    return bytes;
}

void knap_trace(knap_bench *bench, const knap_part *part) {
    knap_lane lane = knap_part_lane(part);
    knap_pass *passes = (knap_pass *)(bench->memory + traced_row_bytes(part));
    uint32_t *marks = (uint32_t *)(passes + part->count);
    knap_sweep sweep = start_sweep(bench, lane, bench->memory);
    window live = open_window(part->capacity, part->weight, lane);
    for (size_t step = 0; step < part->count && !sweep.expired; step++) {
        knap_pass *pass = &passes[step];
        *pass = next_pass(&live, traced_batch(part, step));
        pass->marks = marks;
        marks += knap_pass_mark_words(pass, lane);
        bench->work += pass->end - pass->begin;
        knap_sweep_add(&sweep, *pass);
    }
    if (!knap_sweep_finish(&sweep)) {
        bench->expired = true;
        return;
    }
    size_t room = part->capacity;
    for (size_t step = part->count; step-- > 0;) {
        room = smaller(room, passes[step].end - 1);
        if (knap_pass_marked(&passes[step], lane, room)) {
            knap_batch_take(bench->batches, traced_batch(part, step), bench->chosen);
            room -= passes[step].weight;
        }
    }
}
