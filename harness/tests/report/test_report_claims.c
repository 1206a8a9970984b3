/* Negative controls. For each statement, true figures and measurements are reproduced, and false
 * ones are not. */
#include "harness/paper/verdict.h"
#include "made_up_run.h"

#define YES VERDICT_REPRODUCED
#define DIFFERS VERDICT_DIFFERS
#define NO VERDICT_NOT_REPRODUCED
#define UNCLEAR VERDICT_INCONCLUSIVE
#define UNTESTABLE VERDICT_NOT_TESTABLE
#define NOT_RUN VERDICT_NOT_RUN

#define W_10 INT64_C(140000000)
#define W_100 INT64_C(752000000)
#define W_2000 INT64_C(2920000000)

static void assert_line(const results *run, const char *number, verdict expected,
                        const char *words) {
    g_autoptr(paper_evidence) all = paper_evidence_new(run);
    g_autoptr(GArray) rulings = judge_claims(all);
    FOR_EACH_VALUE(const judgement, line, rulings) {
        if (g_str_equal(line->number, number)) {
            g_autofree char *text =
                g_strjoin("|", "", verdict_words(line->verdict), line->statement->str,
                          line->measured->str, line->why->str, line->remedy->str, NULL);
            assert_holds(text, interned("|%s|", verdict_words(expected)));
            assert_holds(text, words);
            return;
        }
    }
    fail_msg("no line %s", number);
}

static json_t *paper_part(const results *run, const char *list, const char *key, json_t *value) {
    json_auto_t *wanted = value;
    json_t *parts = json_object_get(json_object_get(run->context, "paper"), list);
    size_t at = 0;
    while (!json_equal(json_object_get(json_array_get(parts, at), key), wanted)) {
        assert_true(++at < json_array_size(parts));
    }
    return json_array_get(parts, at);
}

static void set_row(const results *run, int64_t items, const char *key, const char *text) {
    json_object_set_new(paper_part(run, "rows", "items", json_integer(items)), key,
                        json_string(text));
}

static void publish(const results *run, const char *id, const char *key, double value) {
    json_object_set_new(paper_part(run, "claims", "id", json_string(id)), key, json_real(value));
}

/* The port, whose allocator sees five rows of `cell_bytes` for each unit. */
static record *add_port(results *run, int64_t items, int64_t full_capacity, int64_t divisor,
                        int64_t cell_bytes) {
    record *result = add_memory(run, "hirschberg", items, full_capacity, divisor, 5 * cell_bytes);
    result->counters.largest_block = cell_bytes * result->spec.capacity;
    result->counters.bytes_requested = 5 * result->counters.largest_block;
    return result;
}

static void dp_must_be_refused(void **state G_GNUC_UNUSED) {
    g_autoptr(results) run = empty_run();
    record *dp = add_memory(run, "dp", 100, W_100, 64, 404);
    assert_line(run, "1a", YES, "304 GB and is refused (our port, at 1/64)");
    assert_line(run, "1b", UNTESTABLE, "ours is derived");
    publish(run, "1", "bytes", 30.4e9);
    assert_line(run, "1a", UNTESTABLE, "did not ask for the published 30.4 GB");
    assert_line(run, "1b", UNTESTABLE, "Its table there is 30.4 GB");
    set_row(run, 100, "basis", "published");
    assert_line(run, "1b", DIFFERS, "9.99× the published size");
    publish(run, "1", "bytes", 304e9);
    assert_line(run, "1b", YES, "");
    dp->counters.bytes_refused = dp->memory_limit / 2;
    dp->machine_limited = true;
    assert_line(run, "1a", NOT_RUN, "would have allowed");
    add_memory(run, "dp", 100, W_100, 8, 50);
    assert_line(run, "1a", DIFFERS, "Completes");
    add_memory(run, "torch:dp", 100, W_100, 8, 50);
    assert_line(run, "1a", NO, "PyTorch's code, at 1/8");
    assert_line(run, "1b", NO, "");
}

static void the_table_is_judged_and_the_peak_is_given(void **state G_GNUC_UNUSED) {
    g_autoptr(results) run = empty_run();
    add_memory(run, "hirschberg", 100, W_100, 100, 20);
    assert_line(run, "2", NOT_RUN, "did not record");
    add_port(run, 100, W_100, 8, 8);
    assert_line(run, "2", DIFFERS, "rows are 12 GB");
    add_port(run, 100, W_100, 1, 4);
    assert_line(run, "2", YES, "6.02 GB (our port, full size). The process peaks at 15 GB");
    const double lies[] = {0.6e9, 3e9, 15e9, 60e9};
    for (size_t i = 0; i < G_N_ELEMENTS(lies); i++) {
        publish(run, "2", "bytes", lies[i]);
        assert_line(run, "2", DIFFERS, "the published size");
    }
    publish(run, "2", "bytes", 6e9);
    record *shipped = add_memory(run, "torch:hirschberg", 100, W_100, 64, 20);
    assert_line(run, "2", YES, "(PyTorch's code, at 1/64)");
    shipped->counters.peak_rss *= 2;
    assert_line(run, "2", UNCLEAR, "2× what the port's");
    set_row(run, 100, "basis", "assumed");
    assert_line(run, "2", UNTESTABLE, "ours is assumed");
}

static void completing_is_told_from_the_peak(void **state G_GNUC_UNUSED) {
    g_autoptr(results) run = empty_run();
    record *port = add_port(run, 2000, W_2000, 16, 4);
    assert_line(run, "3a", YES, "Any W up to 3.44e9");
    assert_line(run, "3b", UNTESTABLE, "20 bytes for each unit of W (our port, at 1/16)");
    publish(run, "3", "bytes", 5.84e9);
    assert_line(run, "3b", UNTESTABLE, "5.84 GB");
    set_row(run, 2000, "basis", "published");
    assert_line(run, "3b", DIFFERS, "10× the published size");
    publish(run, "3", "bytes", 58.4e9);
    assert_line(run, "3b", YES, "a peak of 58.4 GB");
    port->counters.peak_rss *= 10;
    assert_line(run, "3a", DIFFERS, "584 GB");
    port->counters.peak_rss /= 10;
    port->answer.value = 0;
    assert_line(run, "3a", UNCLEAR, "skipped work");
    end_with(port, OUTCOME_OUT_OF_MEMORY);
    assert_line(run, "3a", DIFFERS, "Runs out of memory");
    assert_line(run, "3b", UNCLEAR, "");
    port->machine_limited = true;
    assert_line(run, "3a", NOT_RUN, "would have allowed");
    add_memory(run, "torch:hirschberg", 2000, W_2000, 16, 30);
    assert_line(run, "3a", NO, "Asks for 87.6 GB");
    add_memory(run, "torch:hirschberg", 2000, W_2000, 8, 20);
    json_object_del(json_object_get(run->context, "paper"), "machine");
    assert_line(run, "3a", NOT_RUN, "no machine.memory_bytes");
}

/* A record of six rounds, whose times are up to `noise` from `seconds`, as a share. */
static record *add_rounds(results *run, const char *solver, const char *pages, int64_t divisor,
                          double seconds, double noise) {
    record *result = add_record(run, "timing", solver, 10, W_10 / divisor, seconds);
    result->spec.instance = interned("%s-%s", result->spec.instance, pages);
    result->spec.pages = intern(pages);
    result->spec.divisor = divisor;
    result->spec.planned_rounds = result->finished_rounds = 6;
    for (int round = 1; round < 6; round++) {
        sample next = {seconds * (1 + (round % 2 ? noise : -noise)), 0, round};
        g_array_append_val(result->samples, next);
    }
    return result;
}

/* Returns the new solver's record. */
static record *add_pair(results *run, const char *prefix, const char *pages, double saved,
                        double noise) {
    add_rounds(run, interned("%sdp", prefix), pages, 1, 10, 0);
    return add_rounds(run, interned("%shirschberg", prefix), pages, 1, 10 * (1 - saved), noise);
}

static void the_saving_must_lie_in_the_band(void **state G_GNUC_UNUSED) {
    const struct {
        double saved, noise, low, high;
        verdict order, band;
    } cases[] = {
        {0.265, 0.005, 0.25, 0.28, YES, YES},        {0.265, 0.005, 0.10, 0.13, YES, DIFFERS},
        {0.265, 0.005, 0.50, 0.53, YES, DIFFERS},    {0.265, 0.005, -0.28, -0.25, DIFFERS, DIFFERS},
        {0.54, 0.005, 0.25, 0.28, YES, DIFFERS},     {0.08, 0.005, 0.25, 0.28, YES, DIFFERS},
        {0.265, 0.1, 0.25, 0.28, YES, UNCLEAR},      {0, 0.05, 0.25, 0.28, UNCLEAR, DIFFERS},
        {-0.3, 0.005, 0.25, 0.28, DIFFERS, DIFFERS},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        for (int huge = 0; huge < 2; huge++) {
            g_autoptr(results) run = empty_run();
            publish(run, "4", "low", cases[i].low);
            publish(run, "4", "high", cases[i].high);
            add_pair(run, "", huge ? "huge" : "small", cases[i].saved, cases[i].noise);
            assert_line(run, huge ? "4b" : "4a", cases[i].order, "(our port, full size)");
            assert_line(run, huge ? "4d" : "4c", cases[i].band, "");
            assert_line(run, huge ? "4c" : "4d", NOT_RUN, "no such times");
        }
    }
}

static void savings_on_both_sides_of_the_band_are_not_in_it(void **state G_GNUC_UNUSED) {
    g_autoptr(results) run = empty_run();
    add_pair(run, "", "small", 0.54, 0.005);
    add_pair(run, "", "huge", 0.08, 0.005);
    add_pair(run, "", "touched", 0.265, 0.005);
    assert_line(run, "4c", DIFFERS, "");
    assert_line(run, "4d", DIFFERS, "");
}

static void only_a_sound_pair_at_full_size_decides(void **state G_GNUC_UNUSED) {
    g_autoptr(results) run = empty_run();
    add_memory(run, "dp", 10, W_10, 64, 52)->counters.bytes_requested = 52 * W_10 / 64;
    add_rounds(run, "dp", "huge", 2, 10, 0);
    add_rounds(run, "hirschberg", "huge", 2, 7.35, 0);
    assert_line(run, "4d", NOT_RUN, "with 7.98 GB of memory free");
    record *port = add_pair(run, "", "huge", 0.265, 0.005);
    port->counters.peak_rss = 1 << 30;
    port->counters.huge_page_share = 0;
    assert_line(run, "4d", NOT_RUN, "did not give the huge pages");
    port->counters.huge_page_share = 1;
    assert_line(run, "4d", YES, "");
    port->answer.value = 0;
    assert_line(run, "4d", UNCLEAR, "its time means nothing");
    add_pair(run, "torch:", "huge", 0.08, 0.005);
    assert_line(run, "4d", DIFFERS, "PyTorch's code");
}

static void default_pages_are_those_of_the_machine(void **state G_GNUC_UNUSED) {
    g_autoptr(results) run = empty_run();
    add_pair(run, "", "default", 0.265, 0.005);
    assert_line(run, "4c", NOT_RUN, "");
    run->machine.page_mode = "madvise";
    assert_line(run, "4c", YES, "");
    run->machine.page_mode = "always";
    assert_line(run, "4c", NOT_RUN, "");
    assert_line(run, "4d", YES, "");
}

static void one_wrong_answer_refutes_exactness(void **state G_GNUC_UNUSED) {
    const char *const lines[][2] = {
        {"5a", "hirschberg"}, {"5b", "torch:hirschberg"}, {"7a", "torch:ilp"}};
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++) {
        g_autoptr(results) run = empty_run();
        const char *number = lines[i][0];
        add_record(run, "audit", "ilp", 4, 2, 1);
        assert_line(run, number, NOT_RUN, i ? "make -f Makefile.repro TORCH=1" : "no checked");
        add_record(run, "audit", lines[i][1], 4, 2, 1);
        record *other = add_record(run, "audit", lines[i][1], 5, 2, 1);
        assert_line(run, number, YES, "All 2 answers fit, and are within");
        other->answer.weight += 3;
        assert_line(run, number, NO, "over by 3");
        other->answer.weight -= 3;
        other->answer.value -= 10;
        assert_line(run, number, NO, "1 of 2 answers fall short of the optimum, by up to 1%");
    }
}

static void only_the_authors_problems_test_greedys_gap(void **state G_GNUC_UNUSED) {
    g_autoptr(results) run = empty_run();
    add_record(run, "greedy-gap", "greedy", 10, 1000, 1)->answer.value -= 74;
    add_record(run, "greedy-gap", "greedy", 100, 1000, 1)->answer.value -= 5;
    assert_line(run, "6", UNTESTABLE, "7.4% at n = 10 and 0.5% at n = 100 (our port)");
    set_row(run, 10, "instance", "theirs.json");
    record *own = add_record(run, "own-problems", "greedy", 10, W_10, 1);
    assert_line(run, "6", UNTESTABLE, "only some of them");
    own->answer.value -= 74;
    assert_line(run, "6", UNTESTABLE, "only some of them");
    json_t *paper = json_object_get(run->context, "paper");
    json_object_set_new(paper, "rows",
                        json_pack("[O]", json_array_get(json_object_get(paper, "rows"), 0)));
    assert_line(run, "6", YES, "the paper's own problems");
    publish(run, "6", "gap", 0.17);
    assert_line(run, "6", DIFFERS, "up to 17% below");
    publish(run, "6", "gap", 0.01);
    own->answer.value = 975;
    assert_line(run, "6", DIFFERS, "up to 2.5%");
    add_record(run, "own-problems", "torch:greedy", 10, W_10, 1)->answer.value -= 74;
    assert_line(run, "6", NO, "PyTorch's code");
}

static void ilp_must_lead_by_the_factor_at_full_size(void **state G_GNUC_UNUSED) {
    const struct {
        int64_t divisor;
        double ilp_seconds, factor;
        verdict ilp, greedy;
    } cases[] = {
        {1, 0.1, 10, YES, YES},     {1, 0.1, 1000, DIFFERS, YES}, {1, 1, 10, DIFFERS, YES},
        {1, 0.2, 10, UNCLEAR, YES}, {1, 1e-4, 10, YES, DIFFERS},  {2, 0.1, 10, NOT_RUN, NOT_RUN},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(results) run = empty_run();
        publish(run, "7", "factor", cases[i].factor);
        add_rounds(run, "dp", "huge", cases[i].divisor, 4, 0.05);
        record *rival = add_rounds(run, "hirschberg", "huge", cases[i].divisor, 2, 0.05);
        add_rounds(run, "ilp", "huge", cases[i].divisor, cases[i].ilp_seconds, 0.05);
        add_rounds(run, "greedy", "huge", cases[i].divisor, 0.001, 0.05);
        assert_line(run, "7b", cases[i].ilp, cases[i].divisor == 1 ? "uses CBC" : "");
        assert_line(run, "7c", cases[i].greedy, "");
        if (cases[i].ilp == YES) {
            end_with(rival, OUTCOME_CRASHED);
            assert_line(run, "7b", UNCLEAR, "has no time");
        }
    }
}

static void a_claim_that_cannot_be_judged_says_why(void **state G_GNUC_UNUSED) {
    g_autoptr(results) run = empty_run();
    add_port(run, 100, W_100, 1, 4);
    json_t *claim = paper_part(run, "claims", "id", json_string("2"));
    json_object_del(claim, "tolerance");
    assert_line(run, "2", NOT_RUN, "needs the number \"tolerance\"");
    json_object_set_new(claim, "test", json_string("newer"));
    assert_line(run, "2", NOT_RUN, "no test \"newer\"");
}

static void the_claims_of_each_release_get_todays_rules(void **state G_GNUC_UNUSED) {
    const char *const files[] = {SOURCE_DIR "/harness/tests/data/paper-1.json",
                                 SOURCE_DIR "/harness/tests/data/paper-2.json"};
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autoptr(paper_file) loaded = paper_file_load(files[i], NULL);
        assert_true(loaded && check_claims(loaded, NULL));
        g_autoptr(results) run =
            results_new(json_pack("{so}", "paper", json_load_file(files[i], 0, NULL)));
        add_memory(run, "dp", 100, W_100, 1, 404);
        add_port(run, 100, W_100, 1, 4);
        add_port(run, 2000, W_2000, 16, 4);
        add_pair(run, "", "small", 0.54, 0.005);
        assert_line(run, "1a", YES, "");
        assert_line(run, "2", YES, "");
        assert_line(run, "3b", UNTESTABLE, "");
        assert_line(run, "4c", DIFFERS, "25-28%");
        assert_line(run, "6", UNTESTABLE, "7.4%");
        assert_line(run, "7a", NOT_RUN, "TORCH=1");
        publish(run, "2", "bytes", 15e9);
        assert_line(run, "2", DIFFERS, "is 15 GB");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dp_must_be_refused),
        cmocka_unit_test(the_table_is_judged_and_the_peak_is_given),
        cmocka_unit_test(completing_is_told_from_the_peak),
        cmocka_unit_test(the_saving_must_lie_in_the_band),
        cmocka_unit_test(savings_on_both_sides_of_the_band_are_not_in_it),
        cmocka_unit_test(only_a_sound_pair_at_full_size_decides),
        cmocka_unit_test(default_pages_are_those_of_the_machine),
        cmocka_unit_test(one_wrong_answer_refutes_exactness),
        cmocka_unit_test(only_the_authors_problems_test_greedys_gap),
        cmocka_unit_test(ilp_must_lead_by_the_factor_at_full_size),
        cmocka_unit_test(a_claim_that_cannot_be_judged_says_why),
        cmocka_unit_test(the_claims_of_each_release_get_todays_rules),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
