/* Every solver in the table, against the oracles. */
#include "cases.h"
#include "kernels/kernels.h"

static test_case c;

static void small_problems_match_brute_force(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 4000; seed++) {
        make_case(&c, seed, seed % 13, seed % 3 == 0 ? 6 : 120);
        int64_t optimum = brute_force(&c, 0, c.capacity);
        knap_options options = KNAP_OPTIONS_INIT;
        options.max_isa = (knap_isa)(seed % 4);
        for (size_t i = 0; knap_solver_at(i); i++) {
            assert_solves(knap_solver_at(i), &c, &options, optimum);
        }
    }
}

/* Too many items to trace back at once, and rows of many tiles. */
static void long_problems_match_the_textbook(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 24; seed++) {
        make_case(&c, seed, seed % 2 ? 900 : 150, seed % 2 ? 80 : 3000);
        int64_t *row = textbook_row(&c);
        assert_solves(knap_find_solver("hirschberg-simd"), &c, NULL, row[c.capacity]);
        free(row);
    }
}

/* Weights from well inside a wave to well past the point where passes go by columns. */
static void heavy_problems_match_brute_force(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 40; seed++) {
        make_case(&c, seed, 3 + seed % 12, seed % 2 ? 2000000 : 300000);
        assert_solves(knap_find_solver("hirschberg-simd"), &c, NULL,
                      brute_force(&c, 0, c.capacity));
    }
}

/* Few or small values give a row few steps. The seed picks the lanes, and whether the capacity lets
 * a half fit whole. */
static void one_row_serves_both_halves_where_it_has_few_steps(void **state) {
    (void)state;
    const knap_solver *solver = knap_find_solver("hirschberg-simd");
    for (uint64_t seed = 0; seed < 18; seed++) {
        uint64_t random = seed;
        c = (test_case){.seed = seed, .count = seed % 3 ? 19 : 160, .capacity = 600000};
        int64_t heaviest = (seed % 2 ? 2600000 : 7000000) / (int64_t)c.count;
        int64_t richest = seed % 3 == 0 ? 60 : seed % 3 == 1 ? 1 << 20 : 1LL << 40;
        for (size_t i = 0; i < c.count; i++) {
            c.weights[i] = heaviest / 8 + draw(&random, heaviest);
            c.values[i] = 1 + draw(&random, richest);
        }
        int64_t *row = textbook_row(&c);
        assert_solves(solver, &c, NULL, row[c.capacity]);
        free(row);
        knap_problem problem = problem_of(&c);
        double row_bytes = (double)(c.capacity * (2 << seed % 3));
        assert_true((double)knap_memory_needed(solver, &problem, NULL) < 1.3 * row_bytes + 3e5);
    }
}

static void values_at_the_edge_of_a_lane_do_not_wrap(void **state) {
    (void)state;
    const int64_t totals[] = {UINT16_MAX,       UINT16_MAX + 1LL,  UINT32_MAX,
                              UINT32_MAX + 1LL, KNAP_LANE_64_MOST, KNAP_LANE_64_MOST + 3,
                              INT64_MAX};
    for (size_t i = 0; i < LENGTH(totals); i++) {
        c = (test_case){.count = 3, .capacity = 199, .weights = {50, 51, 99}};
        c.values[0] = 1;
        c.values[1] = totals[i] / 3;
        c.values[2] = totals[i] - totals[i] / 3 - 1;
        assert_solves(knap_find_solver("hirschberg-simd"), &c, NULL, totals[i] - 1);
    }
}

static void assert_chooses(const char *solver, const char *expected) {
    unsigned char chosen[MOST_ITEMS];
    knap_problem problem = problem_of(&c);
    assert_int_equal(knap_solve(knap_find_solver(solver), &problem, NULL, chosen, NULL), KNAP_OK);
    for (size_t i = 0; i < c.count; i++) {
        assert_int_equal(chosen[i], expected[i] - '0');
    }
}

static void greedy_goes_by_ratio_and_past_what_does_not_fit(void **state) {
    (void)state;
    c = (test_case){
        .count = 6, .capacity = 8, .weights = {2, 5, 5, 0, 3, 1}, .values = {2, 50, 50, 1, 4, 0}};
    assert_chooses("greedy", "010110");
}

static void ports_break_ties_and_round_as_pytorch_does(void **state) {
    (void)state;
    c = (test_case){.count = 2, .capacity = 1, .weights = {1, 1}, .values = {5, 5}};
    assert_chooses("dp", "10");
    assert_chooses("hirschberg", "01");
    c = (test_case){.count = 2, .capacity = 2, .weights = {1, 1}, .values = {1LL << 40, 1}};
    assert_chooses("dp", "10");
    assert_chooses("hirschberg-simd", "11");
}

static void solvers_are_found_by_name_and_alias(void **state) {
    (void)state;
    for (size_t i = 0; knap_solver_at(i); i++) {
        const knap_solver *solver = knap_solver_at(i);
        assert_ptr_equal(knap_find_solver(knap_solver_name(solver)), solver);
    }
    assert_ptr_equal(knap_find_solver("dp_knapsack"), knap_find_solver("dp"));
    assert_null(knap_find_solver("nonesuch"));
    assert_null(knap_find_solver(NULL));
    assert_true(knap_solver_precision(knap_default_solver()) == 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_problems_match_brute_force),
        cmocka_unit_test(long_problems_match_the_textbook),
        cmocka_unit_test(heavy_problems_match_brute_force),
        cmocka_unit_test(one_row_serves_both_halves_where_it_has_few_steps),
        cmocka_unit_test(values_at_the_edge_of_a_lane_do_not_wrap),
        cmocka_unit_test(greedy_goes_by_ratio_and_past_what_does_not_fit),
        cmocka_unit_test(ports_break_ties_and_round_as_pytorch_does),
        cmocka_unit_test(solvers_are_found_by_name_and_alias),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
