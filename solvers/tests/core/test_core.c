/* `core` as a whole, against oracles. */
#include "shapes.h"

#include "core/core.h"
#include "kernels/kernels.h"

static void assert_core_solves(const test_case *c, int64_t optimum) {
    assert_solves(&knap_core_solver, c, NULL, optimum);
}

static void matches_brute_force(void **state) {
    (void)state;
    test_case c;
    for (uint64_t seed = 0; seed < seeds(3000); seed++) {
        make_case(&c, seed, seed % 13, seed % 2 ? 12 : INT64_MAX / 8 / MOST_ITEMS);
        assert_core_solves(&c, brute_force(&c, 0, c.capacity));
        make_shaped(&c, seed, 1 + seed % 15, (int64_t)10 << seed % 53);
        assert_core_solves(&c, brute_force(&c, 0, c.capacity));
    }
}

typedef struct watcher {
    int64_t optimum;
    int calls, calls_before_stop, stop;
} watcher;

static void check_progress(void *context, const knap_progress *progress) {
    watcher *seen = context;
    assert_true(progress->value <= seen->optimum && seen->optimum <= progress->bound);
    seen->stop = ++seen->calls >= seen->calls_before_stop;
}

static void progress_and_a_stop_bracket_the_optimum(void **state) {
    (void)state;
    test_case c;
    unsigned char chosen[MOST_ITEMS];
    int stopped = 0;
    for (uint64_t seed = 0; seed < seeds(100); seed++) {
        make_shaped(&c, seed, 100, 1000);
        watcher seen = {textbook_optimum(&c), .calls_before_stop = 1 + (int)(seed % 3)};
        seen.optimum *= magnify(&c);
        knap_options options = KNAP_OPTIONS_INIT;
        options.stop = &seen.stop;
        options.on_progress = check_progress;
        options.progress_context = &seen;
        knap_result result = KNAP_RESULT_INIT;
        knap_problem problem = {c.count, c.weights, c.values, c.capacity};
        knap_status status = knap_solve(&knap_core_solver, &problem, &options, chosen, &result);
        assert_int_equal(status, seen.stop ? KNAP_TIMEOUT : KNAP_OK);
        assert_true(result.value <= seen.optimum && seen.optimum <= result.bound);
        assert_true(result.weight <= c.capacity);
        stopped += seen.stop;
    }
    assert_true(stopped > 0);
}

static void weights_may_add_up_past_64_bits(void **state) {
    (void)state;
    test_case c;
    for (uint64_t seed = 0; seed < seeds(2000); seed++) {
        uint64_t random = c.seed = seed;
        c.count = 2 + seed % 14;
        c.capacity = INT64_MAX - draw(&random, seed % 2 ? 2 : INT64_MAX / 2);
        int64_t unspent = INT64_MAX;
        for (size_t i = 0; i < c.count; i++) {
            bool copy = i > 0 && seed % 3 == 0 && draw(&random, 3) > 0;
            c.weights[i] = copy ? c.weights[i - 1] : draw(&random, INT64_MAX >> draw(&random, 3));
            c.values[i] = copy ? c.values[i - 1] : draw(&random, INT64_MAX / (int64_t)c.count);
            c.values[i] = i == c.count - 1 && seed % 4 == 0 ? unspent : c.values[i];
            unspent -= c.values[i];
        }
        assert_core_solves(&c, brute_force(&c, 0, c.capacity));
    }
}

static void matches_the_textbook_at_any_magnitude(void **state) {
    (void)state;
    test_case c;
    for (uint64_t seed = 0; seed < seeds(600); seed++) {
        uint64_t random = ~seed;
        bool many = seed % 11 == 0;
        make_shaped(&c, seed, (size_t)(20 + draw(&random, many ? MOST_ITEMS - 20 : 130)),
                    10 + draw(&random, many ? 60 : 600));
        int64_t optimum = textbook_optimum(&c);
        assert_core_solves(&c, optimum);
        optimum *= magnify(&c);
        assert_core_solves(&c, optimum);
    }
}

/* The weights are one huge number plus a rest, so doubles cannot tell which are the lightest. One
 * item more than the break solution fits only if it is among them. */
static void weights_may_differ_below_the_precision_of_doubles(void **state) {
    (void)state;
    enum {
        FITTING = 20,
        SPARE = 100
    };
    const int64_t huge = (int64_t)1 << 58;
    test_case c = {.count = 200, .capacity = FITTING * huge + SPARE};
    for (c.seed = 0; c.seed < seeds(4); c.seed++) {
        uint64_t random = c.seed;
        /* The same problem, with a number that is still larger than any sum of rests. */
        test_case small = {.count = c.count, .capacity = FITTING * 1000 + SPARE};
        for (size_t i = 0; i < c.count; i++) {
            int64_t rest = draw(&random, 31);
            c.weights[i] = huge + rest;
            small.weights[i] = 1000 + rest;
            c.values[i] = small.values[i] = 1000000 + 100 * rest + draw(&random, 50);
        }
        assert_core_solves(&c, textbook_optimum(&small));
    }
}

/* Weights are multiples of 3 but for one that is 2 over, and the capacity is 1 over one: no bound
 * closes the gap, so every item enters the search, and the best set lies far from the break. */
static void make_stubborn(test_case *c, uint64_t seed, size_t count, int64_t range) {
    c->seed = seed;
    c->count = count;
    c->capacity = 1;
    for (size_t i = 0; i < count; i++) {
        c->values[i] = c->weights[i] = 3 * (1 + draw(&seed, range)) + (i == 0 ? 2 : 0);
        c->capacity += c->weights[i] / 6 * 3;
    }
}

static void turns_to_the_table_when_states_are_dense(void **state) {
    (void)state;
    test_case c;
    for (uint64_t seed = 0; seed < seeds(4); seed++) {
        make_stubborn(&c, seed, 150, 300);
        int64_t optimum = textbook_optimum(&c);
        /* A common unit, as sizes in bytes have, makes the rows no longer. */
        const int64_t unit = seed % 2 ? 1 << 20 : 1;
        for (size_t i = 0; i < c.count; i++) {
            c.weights[i] *= unit;
        }
        c.capacity *= unit;
        assert_core_solves(&c, optimum);
        knap_problem problem = problem_of(&c);
        unsigned char chosen[MOST_ITEMS];
        knap_result result = KNAP_RESULT_INIT;
        knap_solve(&knap_core_solver, &problem, NULL, chosen, &result);
        /* Only the table runs a kernel. */
        assert_int_equal(result.isa, knap_kernels_for(KNAP_ISA_BEST)->isa);
    }
}

/* The best kinds have far more copies than fit, and what they leave is a subset sum that a
 * random half of its items fills exactly. */
static void surplus_copies_do_not_hide_the_rest(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < seeds(6); seed++) {
        const int64_t fitting = 1 + (int64_t)seed % 5;
        uint64_t random = seed;
        test_case rest = {.seed = seed, .count = 26};
        for (size_t i = 0; i < rest.count; i++) {
            rest.values[i] = rest.weights[i] = 1000000000 + draw(&random, 1000000000);
            rest.capacity += draw(&random, 1) * rest.weights[i];
        }
        int64_t optimum = rest.capacity + fitting * 100000000000000;
        for (; rest.count < 220; rest.count++) {
            rest.weights[rest.count] = 10000000000000;
            rest.values[rest.count] = 100000000000000;
        }
        rest.capacity += fitting * 10000000000000;
        assert_core_solves(&rest, optimum);
    }
}

/* As in a mixture of experts: rows of one length and cost, in any number, beside one scalar. */
static void a_scalar_does_not_hide_a_divisor(void **state) {
    (void)state;
    test_case c = {.count = 300};
    for (c.seed = 0; c.seed < seeds(20); c.seed++) {
        uint64_t random = c.seed;
        int64_t rows = 0;
        for (size_t i = 0; i < c.count; i++) {
            const int64_t own = 1000000 + draw(&random, 1000000);
            const bool is_scalar = i == c.seed * 37 % c.count;
            c.weights[i] = is_scalar ? 8 : own * 4096;
            c.values[i] = is_scalar ? 1 : c.weights[i] * 1000;
            rows += is_scalar ? 0 : own * draw(&random, 1);
        }
        c.capacity = rows * 4096 + 1643;
        knap_options options = KNAP_OPTIONS_INIT;
        options.memory_limit = 100000000;
        assert_solves(&knap_core_solver, &c, &options, rows * 4096000 + 1);
    }
}

/* Only the set of all the odd-placed items fills the capacity, and each ratio is the same. */
static void traces_back_through_hundreds_of_steps(void **state) {
    (void)state;
    test_case c = {.count = 300};
    for (size_t i = 0; i < c.count; i++) {
        c.values[i] = c.weights[i] =
            ((int64_t)1 << 40) + (int64_t)(i * (i % 2 ? 1 : 0) % 37 + i % 2);
        c.capacity += i % 2 ? c.weights[i] : 0;
    }
    assert_core_solves(&c, c.capacity);
}

/* A random half of the items fills the capacity. A search would need 2^36 states or so. */
static void halves_prove_what_no_search_can_hold(void **state) {
    (void)state;
    test_case c;
    for (c.seed = 0; c.seed < seeds(4); c.seed++) {
        uint64_t random = c.seed;
        c.count = c.seed % 2 ? 38 : 500;
        c.capacity = 0;
        for (size_t i = 0; i < c.count; i++) {
            c.values[i] = c.weights[i] = 1 + draw(&random, (int64_t)1 << (c.seed % 2 ? 56 : 34));
            c.capacity += draw(&random, 1) * c.weights[i];
        }
        knap_options options = KNAP_OPTIONS_INIT;
        options.memory_limit = c.seed < 2 ? 60000000 : 3000000;
        assert_solves(&knap_core_solver, &c, &options, c.capacity);
    }
}

/* The tiny items make a few thousand sums, however many of them a neighbourhood has. */
static void tiny_items_do_not_crowd_out_the_huge(void **state) {
    (void)state;
    test_case c = {.count = 400};
    for (c.seed = 0; c.seed < seeds(2); c.seed++) {
        uint64_t random = c.seed;
        c.capacity = 0;
        for (size_t i = 0; i < c.count; i++) {
            c.values[i] = c.weights[i] = 1 + draw(&random, (int64_t)1 << (i % 4 ? 10 : 38));
            c.capacity += draw(&random, 1) * c.weights[i];
        }
        knap_result result = KNAP_RESULT_INIT;
        unsigned char chosen[400];
        const knap_problem problem = {c.count, c.weights, c.values, c.capacity};
        assert_int_equal(knap_solve(&knap_core_solver, &problem, NULL, chosen, &result), KNAP_OK);
        assert_int_equal(result.value, c.capacity);
        assert_in_range(result.peak_bytes, 0, 200000000);
    }
}

typedef struct rationed {
    size_t requests;
    size_t refused; /* the number of the request to refuse */
    bool lasting;   /* whether later ones are refused too */
    size_t held;
} rationed;

static void *rationed_allocate(void *context, size_t bytes) {
    rationed *ration = context;
    size_t request = ration->requests++;
    if (request == ration->refused || (ration->lasting && request > ration->refused)) {
        return NULL;
    }
    ration->held += bytes;
    void *block = NULL;
    assert_int_equal(posix_memalign(&block, KNAP_ALIGNMENT, bytes), 0);
    return block;
}

static void rationed_release(void *context, void *block, size_t bytes) {
    ((rationed *)context)->held -= bytes;
    free(block);
}

static knap_status solve_within(const test_case *c, const knap_options *options, int64_t optimum,
                                knap_result *result) {
    unsigned char chosen[MOST_ITEMS];
    knap_problem problem = problem_of(c);
    knap_status status = knap_solve(&knap_core_solver, &problem, options, chosen, result);
    assert_true(checked_value(c, chosen) <= optimum && optimum <= result->bound);
    assert_true(result->bound < INT64_MAX);
    assert_int_equal(status == KNAP_OUT_OF_MEMORY, result->refused_bytes > 0);
    assert_true(status != KNAP_OK || (result->value == optimum && result->bound == optimum));
    return status;
}

static void survives_the_refusal_of_each_request(void **state) {
    (void)state;
    test_case c;
    size_t stopped = 0;
    size_t recovered = 0;
    for (uint64_t seed = 0; seed < seeds(2 * (uint64_t)SHAPES + 4); seed++) {
        if (seed % 32 < 4) {
            make_stubborn(&c, seed, 40, 200);
        } else {
            make_shaped(&c, seed, 150, 500);
        }
        int64_t optimum = textbook_optimum(&c);
        optimum *= seed % 4 == 3 || seed % 32 >= 18 ? magnify(&c) : 1;
        for (size_t refused = 0, requests = 1; refused < requests; refused++) {
            rationed ration = {.refused = refused, .lasting = seed % 2};
            knap_allocator allocator = {rationed_allocate, rationed_release, &ration};
            knap_options options = KNAP_OPTIONS_INIT;
            options.allocator = &allocator;
            knap_result result = KNAP_RESULT_INIT;
            knap_status status = solve_within(&c, &options, optimum, &result);
            assert_true(status == KNAP_OK || status == KNAP_OUT_OF_MEMORY);
            assert_int_equal(ration.held, 0);
            requests = ration.requests > refused ? refused + 2 : 0;
            stopped += status != KNAP_OK;
            recovered += status == KNAP_OK && ration.requests > refused;
        }
    }
    assert_true(stopped > 0 && recovered > 0);
}

/* The limit leaves room for the table's rows, but not for the states. */
static void turns_to_the_table_when_memory_is_short(void **state) {
    (void)state;
    test_case c;
    knap_options options = KNAP_OPTIONS_INIT;
    options.memory_limit = 50000;
    for (uint64_t seed = 0; seed < 280; seed++) {
        make_shaped(&c, seed, 30, 400);
        knap_result result = KNAP_RESULT_INIT;
        assert_int_equal(solve_within(&c, &options, textbook_optimum(&c), &result), KNAP_OK);
        assert_true(result.peak_bytes <= options.memory_limit);
    }
}

/* Weights near a half, a quarter, ... of the capacity, each a little over. */
static void clustered_weights_take_little_work(void **state) {
    (void)state;
    test_case c = {.count = 140, .capacity = 1 << 17};
    for (c.seed = 0; c.seed < seeds(6); c.seed++) {
        uint64_t random = c.seed;
        for (size_t i = 0; i < c.count; i++) {
            int64_t cluster = i % 7 ? (c.capacity >> i % 7) + (int64_t)c.seed % 3 * 512 : 0;
            c.weights[i] = cluster + 1 + draw(&random, 15 << c.seed % 4);
            c.values[i] = cluster + 1 + draw(&random, 100);
        }
        test_case huge = c;
        int64_t optimum = textbook_optimum(&c) * magnify(&huge);
        knap_result result = KNAP_RESULT_INIT;
        assert_int_equal(solve_within(&huge, NULL, optimum, &result), KNAP_OK);
        assert_true(result.work < 2000000);
    }
}

/* With 200 items of 40 bits, some set is all but sure to fill the capacity less 1. */
static void stops_at_a_limit_with_a_good_set_and_a_bound(void **state) {
    (void)state;
    test_case c;
    make_stubborn(&c, 1, 200, (int64_t)1 << 40);
    knap_options options = KNAP_OPTIONS_INIT;
    options.memory_limit = 1 << 20;
    knap_result result = KNAP_RESULT_INIT;
    assert_int_equal(solve_within(&c, &options, c.capacity - 1, &result), KNAP_OUT_OF_MEMORY);
    assert_true(result.peak_bytes <= options.memory_limit);
    assert_true(result.bound <= c.capacity && result.value > c.capacity - c.capacity / 100000);

    options.memory_limit = 0;
    for (int i = 0; i < 8; i++) {
        options.time_limit = 1e-9 * (1 << 3 * i);
        assert_int_equal(solve_within(&c, &options, c.capacity - 1, &result), KNAP_TIMEOUT);
        assert_true(result.bound <= c.capacity && result.value > c.capacity / 2);
    }
}

static void set_and_work_ignore_threads_and_instruction_set(void **state) {
    (void)state;
    test_case c;
    for (uint64_t seed = 0; seed <= SHAPES; seed++) {
        if (seed == SHAPES) {
            make_stubborn(&c, seed, 150, 300);
        } else {
            make_shaped(&c, seed, 300, 1000);
        }
        knap_problem problem = problem_of(&c);
        unsigned char chosen[2][MOST_ITEMS];
        knap_result results[2] = {KNAP_RESULT_INIT, KNAP_RESULT_INIT};
        knap_options options = KNAP_OPTIONS_INIT;
        for (size_t i = 0; i < 2; i++) {
            assert_int_equal(
                knap_solve(&knap_core_solver, &problem, &options, chosen[i], &results[i]), KNAP_OK);
            options.threads = 4;
            options.max_isa = KNAP_ISA_PORTABLE;
        }
        assert_memory_equal(chosen[0], chosen[1], c.count);
        assert_int_equal(results[0].work, results[1].work);
        assert_int_equal(results[0].peak_bytes, results[1].peak_bytes);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(matches_brute_force),
        cmocka_unit_test(progress_and_a_stop_bracket_the_optimum),
        cmocka_unit_test(weights_may_add_up_past_64_bits),
        cmocka_unit_test(weights_may_differ_below_the_precision_of_doubles),
        cmocka_unit_test(matches_the_textbook_at_any_magnitude),
        cmocka_unit_test(turns_to_the_table_when_states_are_dense),
        cmocka_unit_test(surplus_copies_do_not_hide_the_rest),
        cmocka_unit_test(a_scalar_does_not_hide_a_divisor),
        cmocka_unit_test(halves_prove_what_no_search_can_hold),
        cmocka_unit_test(tiny_items_do_not_crowd_out_the_huge),
        cmocka_unit_test(traces_back_through_hundreds_of_steps),
        cmocka_unit_test(survives_the_refusal_of_each_request),
        cmocka_unit_test(turns_to_the_table_when_memory_is_short),
        cmocka_unit_test(clustered_weights_take_little_work),
        cmocka_unit_test(stops_at_a_limit_with_a_good_set_and_a_bound),
        cmocka_unit_test(set_and_work_ignore_threads_and_instruction_set),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
