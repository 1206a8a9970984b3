/* Threads and instruction sets change no answer. Run it under ThreadSanitizer too. */
#include "cases.h"

#include <pthread.h>

typedef struct attempt {
    const knap_solver *solver;
    const test_case *c;
    knap_options options;
    knap_status status;
    knap_result result;
    unsigned char chosen[MOST_ITEMS];
} attempt;

static attempt prepare(const knap_solver *solver, const test_case *c, int threads, knap_isa isa) {
    attempt a = {solver, c, KNAP_OPTIONS_INIT, KNAP_FAILED, KNAP_RESULT_INIT, {0}};
    a.options.threads = threads;
    a.options.max_isa = isa;
    return a;
}

static void *make_attempt(void *argument) {
    attempt *a = argument;
    knap_problem problem = problem_of(a->c);
    a->status = knap_solve(a->solver, &problem, &a->options, a->chosen, &a->result);
    return NULL;
}

static void assert_alike(const attempt *a, const attempt *b) {
    assert_int_equal(a->status, KNAP_OK);
    assert_int_equal(b->status, KNAP_OK);
    assert_memory_equal(a->chosen, b->chosen, a->c->count);
    assert_int_equal(a->result.work, b->result.work);
}

/* Half of the weight fits. Values are drawn from few enough for there to be ties. */
static void make_shape(test_case *c, size_t count, int64_t heaviest, int64_t least_value) {
    uint64_t seed = count;
    *c = (test_case){.count = count};
    for (size_t i = 0; i < count; i++) {
        c->weights[i] = heaviest / 4 + draw(&seed, heaviest);
        c->values[i] = least_value + draw(&seed, 9);
        c->capacity += c->weights[i] / 2;
    }
}

static void check_thread_counts(const test_case *c) {
    const knap_solver *solver = knap_find_solver("hirschberg-simd");
    attempt alone = prepare(solver, c, 1, KNAP_ISA_BEST);
    make_attempt(&alone);
    const int counts[] = {2, 3, 8};
    for (size_t i = 0; i < LENGTH(counts); i++) {
        attempt shared = prepare(solver, c, counts[i], (knap_isa)(KNAP_ISA_PORTABLE + i));
        make_attempt(&shared);
        assert_alike(&alone, &shared);
        knap_problem problem = problem_of(c);
        assert_int_equal(shared.result.peak_bytes,
                         knap_memory_needed(solver, &problem, &shared.options));
    }
}

static void halves_and_their_halves_share_the_work(void **state) {
    (void)state;
    static test_case c;
    make_shape(&c, 500, 600, 1LL << 40);
    check_thread_counts(&c);
}

static void columns_of_a_row_share_the_work(void **state) {
    (void)state;
    static test_case c;
    make_shape(&c, 5, 1500000, 1LL << 40);
    check_thread_counts(&c);
    make_shape(&c, 12, 1000000, 7000);
    check_thread_counts(&c);
}

/* One thread keeps a row as its steps, and more hold two rows. */
static void steps_give_the_answer_that_rows_do(void **state) {
    (void)state;
    static test_case c;
    make_shape(&c, 200, 8000, 1);
    check_thread_counts(&c);
}

static void callers_do_not_disturb_each_other(void **state) {
    (void)state;
    static test_case c;
    make_shape(&c, 60, 300, 100);
    for (size_t i = 0; knap_solver_at(i); i++) {
        attempt here = prepare(knap_solver_at(i), &c, 1, KNAP_ISA_BEST);
        attempt there = prepare(knap_solver_at(i), &c, 2, KNAP_ISA_PORTABLE);
        pthread_t thread;
        assert_int_equal(pthread_create(&thread, NULL, make_attempt, &there), 0);
        make_attempt(&here);
        pthread_join(thread, NULL);
        assert_alike(&here, &there);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(halves_and_their_halves_share_the_work),
        cmocka_unit_test(columns_of_a_row_share_the_work),
        cmocka_unit_test(steps_give_the_answer_that_rows_do),
        cmocka_unit_test(callers_do_not_disturb_each_other),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
