/* Every kernel that this CPU runs against scalar code, at every length and overlap that differs. */
#include "cases.h"
#include "kernels/kernels.h"

/* The template at AVX-512's width, in generic vectors, so that any CPU checks that logic. */
#define KERNELS wide_kernels
#define ISA KNAP_ISA_PORTABLE
#define TARGET
#define VECTOR_BYTES 64
#pragma GCC diagnostic ignored "-Wpsabi"
#include "kernels/template.inc"

enum {
    CELLS = 300,
    LONGEST = 3 * KNAP_BLOCK + 5,
    FLOATS = 1100,
    UNTOUCHED = 0x55555555
};

static uint64_t seed = 1;

typedef union row {
    uint16_t of_16[CELLS];
    uint32_t of_32[CELLS];
    uint64_t of_64[CELLS];
} row;

static void set_cell(row *cells, knap_lane lane, size_t index, uint64_t value) {
    if (lane == KNAP_LANE_16) {
        cells->of_16[index] = (uint16_t)value;
    } else if (lane == KNAP_LANE_32) {
        cells->of_32[index] = (uint32_t)value;
    } else {
        cells->of_64[index] = value;
    }
}

typedef struct call {
    knap_lane lane;
    size_t begin, count, weight;
    uint64_t value;
} call;

static void scalar_update(row *cells, call c, uint32_t *marks) {
    for (size_t depth = 0; depth < c.count; depth++) {
        size_t cell = c.begin + c.count - 1 - depth;
        uint64_t taken = knap_cell(cells, c.lane, cell - c.weight) + c.value;
        marks[depth / 32] = depth % 32 == 0 ? 0 : marks[depth / 32];
        if (taken > knap_cell(cells, c.lane, cell)) {
            set_cell(cells, c.lane, cell, taken);
            marks[depth / 32] |= 1U << (31 - depth % 32);
        }
    }
}

static void assert_same(const void *actual, const void *expected, size_t bytes, const char *kernel,
                        call c) {
    if (memcmp(actual, expected, bytes) != 0) {
        fail_msg("%s: lane %d, begin %zu, count %zu, weight %zu, value %llu", kernel, c.lane,
                 c.begin, c.count, c.weight, (unsigned long long)c.value);
    }
}

static void check_call(const knap_row_kernels *kernels, const row *start, call c) {
    size_t bytes = knap_lane_bytes(c.lane);
    row expected = *start;
    uint32_t expected_marks[5] = {UNTOUCHED, UNTOUCHED, UNTOUCHED, UNTOUCHED, UNTOUCHED};
    uint32_t marks[5] = {UNTOUCHED, UNTOUCHED, UNTOUCHED, UNTOUCHED, UNTOUCHED};
    scalar_update(&expected, c, expected_marks);

    row actual = *start;
    char *cells = (char *)&actual + c.begin * bytes;
    kernels->update(cells, cells - c.weight * bytes, c.count, c.value);
    assert_same(&actual, &expected, sizeof actual, "update", c);

    actual = *start;
    kernels->update_marking(cells, cells - c.weight * bytes, c.count, c.value, marks);
    assert_same(&actual, &expected, sizeof actual, "update_marking", c);
    assert_same(marks, expected_marks, sizeof marks, "marks", c);

    kernels->stream(cells, cells - c.weight * bytes, c.count, c.value);
    for (size_t cell = c.begin + c.count; cell-- > c.begin;) {
        set_cell(&expected, c.lane, cell,
                 knap_cell(&expected, c.lane, cell) ^
                     knap_cell(&expected, c.lane, cell - c.weight));
    }
    assert_same(&actual, &expected, sizeof actual, "stream", c);

    kernels->fill(cells, c.count, c.value);
    for (size_t i = 0; i < c.count; i++) {
        set_cell(&expected, c.lane, c.begin + i, c.value);
    }
    assert_same(&actual, &expected, sizeof actual, "fill", c);
}

static void check_rows(const knap_kernels *kernels, knap_lane lane) {
    const int64_t lane_limits[] = {UINT16_MAX, UINT32_MAX, KNAP_LANE_64_MOST};
    for (size_t count = 0; count <= LONGEST; count++) {
        for (size_t weight = 1; weight < 110; weight += 1 + weight / 8) {
            /* A narrow range gives ties; the whole range reaches each lane's limit. */
            int64_t limit = draw(&seed, 1) ? 7 : lane_limits[lane];
            int64_t value = draw(&seed, limit / 4);
            row start = {.of_64 = {0}};
            for (size_t i = 0; i < CELLS; i++) {
                set_cell(&start, lane, i,
                         knap_lane_zero(lane) + (uint64_t)draw(&seed, limit - value));
            }
            call c = {lane, weight + (size_t)draw(&seed, 40), count, weight, (uint64_t)value};
            check_call(&kernels->rows[lane], &start, c);
        }
    }
}

static void check_floats(const knap_float_kernels *floats, size_t count) {
    static float a[FLOATS], b[FLOATS], out[5][FLOATS];
    size_t first_largest = 0;
    for (size_t i = 0; i < count; i++) {
        a[i] = out[0][i] = out[1][i] = (float)draw(&seed, 300) / 7;
        b[i] = (float)draw(&seed, 300) / 7;
        first_largest = a[i] > a[first_largest] ? i : first_largest;
    }
    floats->add_row(out[0], b, count);
    floats->raise(out[1], b, count);
    floats->maximum(out[2], a, b, count);
    floats->add_value(out[3], a, 0.1F, count);
    floats->reverse(out[4], a, count);
    for (size_t i = 0; i < count; i++) {
        float larger = a[i] > b[i] ? a[i] : b[i];
        float expected[] = {a[i] + b[i], larger, larger, a[i] + 0.1F, a[count - 1 - i]};
        for (size_t kernel = 0; kernel < LENGTH(expected); kernel++) {
            if (out[kernel][i] != expected[kernel]) {
                fail_msg("float kernel %zu: cell %zu of %zu", kernel, i, count);
            }
        }
    }
    assert_int_equal(floats->first_maximum(a, count), first_largest);
}

static void check_all(const knap_kernels *kernels) {
    for (knap_lane lane = 0; lane < KNAP_LANE_COUNT; lane++) {
        check_rows(kernels, lane);
    }
    for (size_t count = 1; count < FLOATS; count += 1 + count / 70) {
        check_floats(&kernels->floats, count);
    }
}

static void check_isa(void **state) {
    knap_isa isa = *(knap_isa *)*state;
    const knap_kernels *kernels = knap_kernels_for(isa);
    assert_true(kernels->isa <= isa);
    check_all(kernels); /* on a CPU that lacks it, the widest below it */
}

static void generic_512_bit_vectors(void **state) {
    (void)state;
    check_all(&wide_kernels);
}

int main(void) {
    knap_isa isas[] = {KNAP_ISA_PORTABLE, KNAP_ISA_AVX2, KNAP_ISA_AVX512};
    const struct CMUnitTest tests[] = {
        {"portable", check_isa, NULL, NULL, &isas[0]},
        {"avx2", check_isa, NULL, NULL, &isas[1]},
        {"avx512", check_isa, NULL, NULL, &isas[2]},
        cmocka_unit_test(generic_512_bit_vectors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
