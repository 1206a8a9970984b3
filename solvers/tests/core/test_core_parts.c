/* Parts of `core` that only large or rare problems reach, each called alone on small ones. */
#include "../ration.h"
#include "shapes.h"

#include "core/clusters.h"
#include "core/core.h"
#include "core/load.h"
#include "core/queue.h"

#include <math.h>

typedef struct bench {
    knap_job job;
    core_arena arena; /* of no bytes, so that every request is the allocator's */
    core_goal goal;
    core_item items[MOST_ITEMS], trial_items[MOST_ITEMS];
    unsigned char chosen[MOST_ITEMS], taken[MOST_ITEMS];
    core_subproblem open;
} bench;

/* False if there is no choice to make. */
static bool set_up(bench *b, const test_case *c, const knap_options *options) {
    knap_problem problem = problem_of(c);
    assert_int_equal(knap_job_start(&b->job, &problem, options), KNAP_OK);
    b->arena = (core_arena){.job = &b->job};
    b->open.items = b->items;
    memset(b->chosen, 0, c->count);
    core_load_all(&problem, b->chosen, &b->open);
    memcpy(b->taken, b->chosen, c->count);
    b->goal = (core_goal){.step = 1};
    core_goal_raise(&b->goal, b->open.fixed_value);
    return !core_all_fit(&b->open, &b->goal.upper);
}

static core_relaxation linear_bound(bench *b) {
    core_queue queue;
    core_break start;
    assert_true(core_queue_start(&queue, &b->job, &b->open, false, &start));
    b->goal.upper = (int64_t)(queue.linear.bound / queue.linear.scale);
    return queue.linear;
}

static uint64_t work_for(const test_case *c) {
    knap_problem problem = problem_of(c);
    unsigned char chosen[MOST_ITEMS];
    knap_result result = KNAP_RESULT_INIT;
    assert_int_equal(knap_solve(&knap_core_solver, &problem, NULL, chosen, &result), KNAP_OK);
    return result.work;
}

static void the_lattice_bound_holds_and_is_often_met(void **state) {
    (void)state;
    test_case c;
    bench b;
    size_t closed = 0;
    for (uint64_t seed = 0; seed < seeds(3000); seed++) {
        uint64_t random = c.seed = seed;
        const int64_t unit = 1 + draw(&random, 3);
        const int64_t range = seed % 4 ? 30 : INT32_MAX / 16;
        const int64_t bonus = 2 + draw(&random, range);
        const int64_t rise = draw(&random, 5);
        c.count = 2 + seed % 12;
        int64_t total = 0;
        for (size_t i = 0; i < c.count; i++) {
            int64_t units = 1 + draw(&random, range);
            total += c.weights[i] = units * unit;
            c.values[i] = rise * units + bonus * (draw(&random, 4) - 1) + (draw(&random, 40) == 0);
        }
        c.capacity = draw(&random, total);
        if (set_up(&b, &c, NULL)) {
            const int64_t optimum = brute_force(&c, 0, c.capacity);
            core_relaxation linear = linear_bound(&b);
            const int64_t before = b.goal.upper;
            core_bound_by_lattice(&b.goal, &b.open, &linear);
            assert_in_range(b.goal.upper, optimum, before);
            closed += b.goal.upper == optimum && before > optimum;
        }
    }
    assert_true(closed > seeds(50));
}

static int by_falling_size(const void *a, const void *b) {
    return (*(const double *)a < *(const double *)b) - (*(const double *)a > *(const double *)b);
}

/* L(p) of cardinality.c, by sorting. */
static double bound_at_price(const core_subproblem *open, size_t taken, double price) {
    double margins[MOST_ITEMS];
    for (size_t i = 0; i < open->count; i++) {
        margins[i] = (double)open->items[i].value - price * (double)open->items[i].weight;
    }
    qsort(margins, open->count, sizeof *margins, by_falling_size);
    double bound = price * (double)open->capacity;
    for (size_t i = 0; i < taken; i++) {
        bound += margins[i];
    }
    return bound;
}

static void the_sampled_window_finds_the_best_cardinality_bound(void **state) {
    (void)state;
    test_case c;
    bench b;
    size_t compared = 0;
    for (uint64_t seed = 0; seed < seeds(40); seed++) {
        make_shaped(&c, seed * SHAPES + ALMOST_STRONGLY_CORRELATED, 20 + seed * 37 % 380, 10000);
        core_queue queue;
        core_break start;
        if (!set_up(&b, &c, NULL) || !core_queue_start(&queue, &b.job, &b.open, false, &start)) {
            continue;
        }
        linear_bound(&b);
        assert_int_equal(core_bound_by_count(&b.arena, &b.goal, &b.open, &start), KNAP_OK);
        if (b.goal.case_count == 1 && b.goal.cases[0].fee > 0) {
            double low = 0, high = 1000;
            for (int i = 0; i < 64; i++) {
                double left = (2 * low + high) / 3, right = (low + 2 * high) / 3;
                bool rises = bound_at_price(&b.open, start.count, left) <
                             bound_at_price(&b.open, start.count, right);
                *(rises ? &high : &low) = rises ? right : left;
            }
            double least = bound_at_price(&b.open, start.count, low);
            assert_in_range(b.goal.upper, (int64_t)(least - 0.1), (int64_t)(least + 0.1));
            compared++;
        }
    }
    assert_true(compared > seeds(20));
}

static void trials_close_in_on_an_optimum_just_under_the_bound(void **state) {
    (void)state;
    test_case c;
    uint64_t work = 0;
    for (uint64_t seed = 0; seed < 40; seed++) {
        make_shaped(&c, seed * SHAPES + ALMOST_STRONGLY_CORRELATED, 400, 10000);
        work += work_for(&c);
    }
    assert_true(work < 2000000);
}

/* Any light item can give its place to the break item, so counting them all proves little. */
static void a_cover_closes_the_gap_where_values_are_concave(void **state) {
    (void)state;
    test_case c;
    uint64_t work = 0;
    for (uint64_t seed = 0; seed < 20; seed++) {
        uint64_t random = c.seed = seed;
        c.count = 500;
        c.capacity = 50000 + draw(&random, 150000);
        for (size_t i = 0; i < c.count; i++) {
            c.weights[i] = 1 + draw(&random, 999);
            c.values[i] = (int64_t)sqrt(1500.0 * (double)c.weights[i]);
        }
        work += work_for(&c);
    }
    assert_true(work < 200000);
}

/* Whether the diagrams proved the optimum. They must bracket it in any case. */
static bool bracket_by_clusters(const test_case *c, const knap_options *options, int64_t reach,
                                int64_t optimum) {
    bench b;
    if (!set_up(&b, c, options)) {
        return true;
    }
    linear_bound(&b);
    core_trials run = {
        &b.arena, &b.goal, c->count, b.chosen, b.taken, b.open, {.items = b.trial_items}};
    assert_int_equal(core_solve_by_clusters(&run, reach), KNAP_OK);
    assert_int_equal(checked_value(c, b.chosen), b.goal.best);
    assert_true(b.goal.best == optimum || b.goal.upper >= optimum);
    assert_int_equal(b.job.held_bytes, 0);
    return core_goal_met(&b.goal);
}

static void diagrams_are_exact_at_any_reach(void **state) {
    (void)state;
    test_case c;
    for (uint64_t seed = 0; seed < seeds(1500); seed++) {
        uint64_t random = ~seed;
        const bool huge = seed % 3 > 0;
        const int64_t range = huge ? (int64_t)10 << seed % 50 : 10 + draw(&random, 300);
        make_shaped(&c, seed, 2 + (size_t)draw(&random, huge ? 11 : 40), range);
        int64_t optimum = huge ? brute_force(&c, 0, c.capacity) : textbook_optimum(&c);
        assert_true(bracket_by_clusters(&c, NULL, range >> draw(&random, 8), optimum));
    }
}

/* The sizes halve from cluster to cluster, and each is a little over. One cluster is of tiny items.
 */
static void make_clustered(test_case *c, uint64_t seed, size_t clusters, int64_t noise) {
    c->seed = seed;
    const int64_t excess = draw(&seed, c->capacity / 1000);
    for (size_t i = 0; i < c->count; i++) {
        size_t cluster = i * clusters / c->count;
        int64_t size = cluster ? (c->capacity >> cluster) + excess : 0;
        c->weights[i] = size + 1 + draw(&seed, noise);
        c->values[i] = size + 1 + draw(&seed, noise);
    }
}

static void diagrams_survive_the_refusal_of_each_request(void **state) {
    (void)state;
    test_case c = {.count = 16, .capacity = 1 << 12};
    make_clustered(&c, 0, 5, 20);
    const int64_t optimum = brute_force(&c, 0, c.capacity);
    size_t grants = 0;
    for (bool proven = false; !proven; grants++) {
        ration memory = {.grants_left = grants};
        knap_allocator allocator = {ration_allocate, ration_release, &memory};
        knap_options options = KNAP_OPTIONS_INIT;
        options.allocator = &allocator;
        proven = bracket_by_clusters(&c, &options, 100, optimum);
    }
    assert_true(grants > c.count);
}

static void clustered_problems_match_the_textbook(void **state) {
    (void)state;
    test_case c = {.count = 160, .capacity = 1 << 16};
    bench b;
    for (uint64_t seed = 0; seed < seeds(6); seed++) {
        make_clustered(&c, seed, 8, 10 + (int64_t)seed % 16);
        const int64_t optimum = textbook_optimum(&c);
        assert_true(set_up(&b, &c, NULL));
        const int64_t reach = core_cluster_reach(&b.job, &b.open);
        assert_in_range(reach, 25, 256);
        bracket_by_clusters(&c, NULL, reach, optimum);
        assert_solves(&knap_core_solver, &c, NULL, optimum);
    }
    make_shaped(&c, UNCORRELATED, 160, 1000000000);
    assert_true(set_up(&b, &c, NULL));
    assert_int_equal(core_cluster_reach(&b.job, &b.open), 0);
}

static void many_clusters_take_little_work(void **state) {
    (void)state;
    test_case c = {.count = 400, .capacity = 10000000000};
    uint64_t work = 0;
    for (uint64_t seed = 0; seed < 3; seed++) {
        make_clustered(&c, seed, 14, 200);
        work += work_for(&c);
    }
    assert_true(work < 50000000);
}

/* The bound is far above the optimum, so trials only waste work; and the race is short. */
static void few_clusters_are_left_to_the_race(void **state) {
    (void)state;
    test_case c = {.count = 400, .capacity = 10000000000};
    uint64_t work = 0;
    for (uint64_t seed = 0; seed < 6; seed++) {
        make_clustered(&c, seed, 6, 200);
        work += work_for(&c);
    }
    assert_true(work < 1400000);
}

static void a_band_has_the_linear_bound_of_the_whole(void **state) {
    (void)state;
    test_case c;
    bench whole, band;
    size_t narrow = 0, missed = 0;
    for (uint64_t seed = 0; seed < seeds(600); seed++) {
        if (seed % 2) {
            make_case(&c, seed, 300, seed % 4 == 1 ? 50 : INT64_MAX / 8 / MOST_ITEMS);
        } else {
            make_shaped(&c, seed / 2, 300, 1000);
        }
        knap_problem problem = problem_of(&c);
        set_up(&band, &c, NULL);
        memset(band.chosen, 0, c.count);
        if (!core_load_band(&band.job, &problem, 1 + seed % 100, band.chosen, &band.open)) {
            assert_null(memchr(band.chosen, 1, c.count));
            missed++;
            continue;
        }
        assert_true(set_up(&whole, &c, NULL));
        assert_int_equal(checked_value(&c, band.chosen), band.open.fixed_value);
        core_relaxation ours = linear_bound(&band);
        core_relaxation theirs = linear_bound(&whole);
        assert_int_equal(band.goal.upper, whole.goal.upper);
        assert_true((core_wide)ours.price * theirs.scale == (core_wide)theirs.price * ours.scale);
        narrow += band.open.count < whole.open.count / 2;
    }
    assert_true(narrow > seeds(100) && missed > 0);
}

/* A few items lie far from the break item by ratio, but are so light that they fill the last gap.
 */
static void the_best_set_may_flip_items_outside_the_band(void **state) {
    (void)state;
    enum {
        COUNT = 40000,
        HEAVY = 100,
        LIGHT_ITEMS = 10
    };
    static int64_t weights[COUNT], values[COUNT];
    static unsigned char chosen[COUNT];
    for (uint64_t seed = 0; seed < seeds(4); seed++) {
        uint64_t random = seed;
        test_case light = {.count = LIGHT_ITEMS};
        int64_t tally[1000] = {0};
        for (size_t i = 0; i < COUNT; i++) {
            weights[i] = i < LIGHT_ITEMS ? light.weights[i] = 1 + draw(&random, 8) : HEAVY;
            values[i] =
                i < LIGHT_ITEMS ? light.values[i] = 1 + draw(&random, 50) : draw(&random, 999);
            tally[values[i]] += i >= LIGHT_ITEMS;
        }
        knap_problem problem = {COUNT, weights, values,
                                HEAVY + draw(&random, (int64_t)HEAVY * COUNT * 9 / 10)};
        /* The heavy items weigh the same, so the most valuable of them are taken. */
        int64_t optimum = 0, heavy_value = 0, value = 999;
        for (int64_t room = problem.capacity; room >= 0; room -= HEAVY) {
            int64_t total =
                heavy_value + (room < 2 * (int64_t)HEAVY ? brute_force(&light, 0, room) : 0);
            optimum = total > optimum ? total : optimum;
            while (tally[value] == 0) {
                value--;
            }
            tally[value]--;
            heavy_value += value;
        }
        knap_result result = KNAP_RESULT_INIT;
        assert_int_equal(knap_solve(&knap_core_solver, &problem, NULL, chosen, &result), KNAP_OK);
        assert_int_equal(result.value, optimum);
        assert_true(result.weight <= problem.capacity);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_lattice_bound_holds_and_is_often_met),
        cmocka_unit_test(the_sampled_window_finds_the_best_cardinality_bound),
        cmocka_unit_test(trials_close_in_on_an_optimum_just_under_the_bound),
        cmocka_unit_test(a_cover_closes_the_gap_where_values_are_concave),
        cmocka_unit_test(diagrams_are_exact_at_any_reach),
        cmocka_unit_test(diagrams_survive_the_refusal_of_each_request),
        cmocka_unit_test(clustered_problems_match_the_textbook),
        cmocka_unit_test(many_clusters_take_little_work),
        cmocka_unit_test(few_clusters_are_left_to_the_race),
        cmocka_unit_test(a_band_has_the_linear_bound_of_the_whole),
        cmocka_unit_test(the_best_set_may_flip_items_outside_the_band),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
