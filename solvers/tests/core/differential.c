/* `core` against the oracle, with every step checked, under random settings of its rules and
 * thresholds. CORE_TEST_ROUNDS=100 makes it a million cases. */
#include "../ration.h"
#include "oracle.h"
#include "shapes.h"
#include "switches.h"

#include "core/check.h"
#include "core/core.h"

/* Numbers of up to 63 bits in a few items, or small numbers in many. */
static void make_any(test_case *c, uint64_t seed, uint64_t *random) {
    const int64_t style = draw(random, 15);
    if (style < 2) {
        make_case(c, seed, (size_t)draw(random, 12), style ? 12 : INT64_MAX / 8 / MOST_ITEMS);
    } else if (style < 12) {
        make_shaped(c, seed, 2 + (size_t)draw(random, 11),
                    (int64_t)10 << draw(random, style < 6 ? 52 : 12));
    } else {
        make_shaped(c, seed, 10 + (size_t)draw(random, style == 15 ? 55 : 15),
                    10 + draw(random, 60));
    }
    if (style >= 10 && draw(random, 2) == 0) {
        magnify(c);
    }
}

/* One rule off, or each by chance; and no threshold lowered, about one, some or all. */
static void set_switches(uint64_t seed, uint64_t *random) {
    static const uint64_t lowered_shares[] = {0, 24, 3, 2, 2, 1, 1, 1};
    const int64_t any = ((int64_t)1 << CORE_RULE_COUNT) - 1;
    const int64_t half = draw(random, any);
    const int64_t choices[] = {0, (int64_t)1 << draw(random, CORE_RULE_COUNT - 1),
                               half & draw(random, any), half};
    switches.rules_off = (uint32_t)choices[draw(random, LENGTH(choices) - 1)];
    switches.lowered_share = lowered_shares[draw(random, LENGTH(lowered_shares) - 1)];
    switches.seed = seed;
    switches.checks = true;
    switches.broken = NULL;
}

static int64_t oracle_optimum(const test_case *c) {
    knap_point items[MOST_ITEMS];
    for (size_t i = 0; i < c->count; i++) {
        items[i] = (knap_point){c->weights[i], c->values[i]};
    }
    return optimum_by_halves(items, c->count, c->capacity, NULL);
}

static void the_oracle_matches_brute_force(void **state) {
    (void)state;
    test_case c;
    for (uint64_t seed = 0; seed < 1000; seed++) {
        make_case(&c, seed, seed % 11, seed % 2 ? 12 : INT64_MAX / 8 / MOST_ITEMS);
        assert_int_equal(oracle_optimum(&c), brute_force(&c, 0, c.capacity));
    }
}

static void any_settings_give_the_optimum(void **state) {
    (void)state;
    test_case c;
    unsigned char chosen[MOST_ITEMS];
    size_t tables = 0;
    for (uint64_t seed = 0; seed < seeds(10000); seed++) {
        uint64_t random = ~seed;
        make_any(&c, seed, &random);
        set_switches(seed, &random);
        const knap_problem problem = problem_of(&c);
        knap_result result = KNAP_RESULT_INIT;
        const knap_status status = knap_solve(&knap_core_solver, &problem, NULL, chosen, &result);
        const int64_t optimum = oracle_optimum(&c);
        if (switches.broken || status != KNAP_OK || checked_value(&c, chosen) != optimum ||
            result.bound != optimum) {
            fail_msg("seed %llu: %s", (unsigned long long)seed,
                     switches.broken ? switches.broken : "a wrong answer");
        }
        tables += result.handed_to != NULL;
    }
    assert_true(tables > seeds(50));
    for (size_t rule = 0; rule < CORE_RULE_COUNT; rule++) {
        if (switches.asked[rule] < seeds(50)) {
            fail_msg("few cases reach the rule %s", rule_names[rule]);
        }
    }
}

static void any_settings_survive_a_refusal_of_memory(void **state) {
    (void)state;
    test_case c;
    unsigned char chosen[MOST_ITEMS];
    size_t refused = 0;
    for (uint64_t seed = 0; seed < seeds(1500); seed++) {
        uint64_t random = seed;
        make_any(&c, seed, &random);
        set_switches(seed, &random);
        switches.rules_off |= 1 << CORE_RULE_ARENA;
        ration memory = {.grants_left = (size_t)draw(&random, 60)};
        const knap_allocator allocator = {ration_allocate, ration_release, &memory};
        knap_options options = KNAP_OPTIONS_INIT;
        options.allocator = &allocator;
        const knap_problem problem = problem_of(&c);
        knap_result result = KNAP_RESULT_INIT;
        const knap_status status =
            knap_solve(&knap_core_solver, &problem, &options, chosen, &result);
        const int64_t optimum = oracle_optimum(&c);
        assert_null(switches.broken);
        assert_int_equal(memory.held_bytes, 0);
        assert_true(optimum <= result.bound);
        assert_true(checked_value(&c, chosen) == optimum || status == KNAP_OUT_OF_MEMORY);
        refused += status == KNAP_OUT_OF_MEMORY;
    }
    assert_true(refused > seeds(100));
}

static const char *verdict(void) {
    const char *broken = switches.broken;
    switches.broken = NULL;
    return broken;
}

/* The break solution is the first item, and the optimum, 10, is the other two. */
static void the_checks_notice_a_lost_optimum(void **state) {
    (void)state;
    switches = (switchboard){.checks = true};
    knap_job job;
    assert_int_equal(knap_job_start(&job, &(knap_problem){.count = 0}, NULL), KNAP_OK);
    core_arena arena = {.job = &job};
    core_item items[] = {{6, 7, 0, 1}, {5, 5, 1, 1}, {5, 5, 2, 1}};
    const core_subproblem problem = {items, 3, 10, 0}, part = {items, 2, 10, 0};
    core_goal goal = {.upper = INT64_MAX, .step = 1};
    uint32_t ids[3];
    core_flips flips = {.ids = ids};
    core_runner runner;
    assert_int_equal(core_runner_open(&runner, &arena, &goal, &flips, &problem, CORE_AS_TOLD),
                     KNAP_OK);
    core_check_bounds(&goal, &problem);
    core_check_part(&problem, &part, 11);
    assert_null(verdict());

    core_check_part(&problem, &part, 10);
    assert_non_null(verdict());
    core_check_proven(&goal, &problem);
    assert_non_null(verdict());
    core_check_bounds(&(core_goal){.best = 7, .target = 8, .upper = 9}, &problem);
    assert_non_null(verdict());
    runner.search.states.at->room++;
    core_check_search(&runner.search);
    assert_string_equal(verdict(), "a state is the break solution with its trail's flips");
    runner.search.states.at->room--;
    core_queue_remove(&runner.search.queue, &runner.search.queue.outside, 0);
    core_check_search(&runner.search);
    assert_string_equal(verdict(), "some state can still become an optimal set");
    core_runner_close(&runner, &arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_oracle_matches_brute_force),
        cmocka_unit_test(any_settings_give_the_optimum),
        cmocka_unit_test(any_settings_survive_a_refusal_of_memory),
        cmocka_unit_test(the_checks_notice_a_lost_optimum),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
