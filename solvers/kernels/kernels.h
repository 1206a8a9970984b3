/* The inner loops of the table solvers, once for each instruction set. */
#ifndef KNAP_KERNELS_H
#define KNAP_KERNELS_H

#include "knap.h"

#if defined(__x86_64__) || defined(__i386__)
#define KNAP_X86 1
#endif

/* The unsigned integer that a row's cells are made of. */
typedef enum knap_lane {
    KNAP_LANE_16,
    KNAP_LANE_32,
    KNAP_LANE_64,
    KNAP_LANE_COUNT
} knap_lane;

/* AVX2 has no 64-bit maximum, but normal positive doubles are ordered as their bits are. So 64-bit
 * cells count from the least of those, and only the portable kernels may go past the largest. */
#define KNAP_LANE_64_ZERO (UINT64_C(1) << 52)
#define KNAP_LANE_64_MOST (INT64_MAX - 2 * KNAP_LANE_64_ZERO)

static inline uint64_t knap_lane_zero(knap_lane lane) {
    return lane == KNAP_LANE_64 ? KNAP_LANE_64_ZERO : 0;
}

static inline size_t knap_lane_bytes(knap_lane lane) {
    return (size_t)2 << lane;
}

static inline uint64_t knap_cell(const void *row, knap_lane lane, size_t index) {
    return lane == KNAP_LANE_16   ? ((const uint16_t *)row)[index]
           : lane == KNAP_LANE_32 ? ((const uint32_t *)row)[index]
                                  : ((const uint64_t *)row)[index];
}

/* Kernels work down from the last cell, a block at a time. A block's marks fill one word. */
#define KNAP_BLOCK 32

typedef void knap_row_update(void *cells, const void *lighter, size_t count, uint64_t value);

typedef struct knap_row_kernels {
    /* cells[i] = max(cells[i], lighter[i] + value). `lighter` lies below `cells`, and the two
     * may overlap. No sum may overflow the lane. */
    knap_row_update *update;
    /* The same, and marks the cells that rose. The cell `depth` places below the last has
     * bit 31 - depth % 32 of marks[depth / 32]. */
    void (*update_marking)(void *cells, const void *lighter, size_t count, uint64_t value,
                           uint32_t *marks);
    void (*fill)(void *cells, size_t count, uint64_t value);
    /* The yardstick for `update`: the same loads and stores, with one XOR between them. */
    knap_row_update *stream;
} knap_row_kernels;

/* The tensor operations of PyTorch's solvers. Arguments do not overlap. */
typedef struct knap_float_kernels {
    void (*add_value)(float *out, const float *in, float value, size_t count);
    void (*add_row)(float *row, const float *other, size_t count);
    void (*maximum)(float *out, const float *first, const float *second, size_t count);
    /* `maximum` in place. */
    void (*raise)(float *row, const float *other, size_t count);
    void (*reverse)(float *out, const float *in, size_t count);
    /* For one or more cells, none of them negative. */
    size_t (*first_maximum)(const float *row, size_t count);
} knap_float_kernels;

typedef struct knap_kernels {
    knap_isa isa;
    knap_row_kernels rows[KNAP_LANE_COUNT];
    knap_float_kernels floats;
} knap_kernels;

/* The widest that this CPU runs and `max_isa` allows. */
const knap_kernels *knap_kernels_for(knap_isa max_isa);

extern const knap_kernels knap_portable_kernels;
extern const knap_kernels knap_avx2_kernels;
extern const knap_kernels knap_avx512_kernels;

#endif
