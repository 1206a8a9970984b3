/* What the tables say, read as CSV. */
#include "harness/paper/paper_tables.h"
#include "harness/report/report.h"
#include "made_up_run.h"

/* The shipped report's table as it would be written, or all its remarks; NULL if it has none. */
static char *written(const results *run, const char *name, table_format format) {
    results *copy = results_new(json_incref(run->context));
    FOR_EACH(const record, result, run->records) {
        g_ptr_array_add(copy->records, record_copy(result));
    }
    g_autoptr(tidy) store = tidy_new();
    tidy_add_run(store, (named_run){intern("run"), "", copy});
    paper_tables_add(store);
    g_autoptr(GPtrArray) views = g_ptr_array_new_with_free_func((GDestroyNotify)view_free);
    g_autoptr(GArray) drawings = drawings_new();
    g_autoptr(GError) error = NULL;
    if (!tidy_finish(store, &error) || !report_shipped_views(views, &error) ||
        !report_draw(store, views, drawings, &error)) {
        fail_msg("%s", error->message);
    }
    const table *found = NULL;
    FOR_EACH_VALUE(const drawing, made, drawings) {
        bool is_for_format = format == TABLE_CSV || !g_str_equal(made->asked->show, "csv");
        found = made->sheet && g_str_equal(made->name, name) && is_for_format ? made->sheet : found;
    }
    g_autoptr(GPtrArray) warnings = report_remarks(store, true);
    g_ptr_array_add(warnings, NULL);
    return found                           ? table_write(found, format)
           : g_str_equal(name, "warnings") ? g_strjoinv("\n", (char **)warnings->pdata)
                                           : NULL;
}

static void assert_table(const results *run, const char *name, table_format format,
                         const char *part) {
    g_autofree char *text = written(run, name, format);
    assert_non_null(text);
    assert_holds(text, part);
}

static void only_memory_that_follows_the_capacity_is_multiplied_back(void **state G_GNUC_UNUSED) {
    g_autoptr(results) run = empty_run();
    add_memory(run, "dp", 100, 752000000, 64, 404);
    add_memory(run, "hirschberg", 100, 752000000, 64, 20);
    add_memory(run, "core", 100, 752000000, 64, 0)->counters.peak_rss = 4096;
    assert_table(run, "memory", TABLE_CSV,
                 "100,752000000,\"1/64\",303808000000,\"out of memory\",15040000000,4096\n");
}

static void memory_has_one_row_for_each_n(void **state G_GNUC_UNUSED) {
    g_autoptr(results) run = empty_run();
    add_memory(run, "dp", 100, 752000000, 1, 404);
    add_memory(run, "hirschberg", 100, 752000000, 100, 21);
    add_memory(run, "hirschberg", 100, 752000000, 8, 20);
    assert_table(
        run, "memory", TABLE_TERMINAL,
        "hirschberg\n100  7.52e8  full size    304 GB (out of memory)  15 GB (at 1/8)\nPeak");
    assert_table(run, "memory", TABLE_CSV, "\"1/100\"");
}

static void no_multiplied_figure_is_two_percent_off(void **state G_GNUC_UNUSED) {
    g_autoptr(results) run = empty_run();
    record *port = add_memory(run, "hirschberg", 1000, 2048000000, 2048, 23);
    port->counters.bytes_requested = 20000000;
    add_memory(run, "hirschberg-simd", 1000, 2048000000, 2048, 8);
    add_memory(run, "torch:hirschberg", 1000, 2048000000, 2048, 23);
    assert_table(run, "memory", TABLE_CSV, ",40960000000,,\"not scaled\",,\"not scaled\"\n");
}

static void a_timed_row_gives_its_peak_at_full_size(void **state G_GNUC_UNUSED) {
    g_autoptr(results) run = empty_run();
    add_memory(run, "dp", 10, 140000000, 4, 52);
    add_record(run, "timing", "dp", 10, 140000000, 1)->counters.peak_rss = 7160000000;
    assert_table(run, "memory", TABLE_TERMINAL, "full size    7.16 GB");
    assert_table(run, "memory", TABLE_TERMINAL, "our assumption, and not the paper's: n = 10; 20;");
}

static void a_small_machine_is_not_the_papers_limit(void **state G_GNUC_UNUSED) {
    g_autoptr(results) run = empty_run();
    record *result = add_memory(run, "dp", 30, 380000000, 1, 124);
    end_with(result, OUTCOME_OUT_OF_MEMORY);
    result->machine_limited = true;
    assert_table(run, "memory", TABLE_CSV, "\"full size\",,\"machine too small\"\n");
}

static void failures_and_wrong_answers_are_named(void **state G_GNUC_UNUSED) {
    g_autoptr(results) run = empty_run();
    add_record(run, "timing", "dp", 10, 100, 1)->spec.planned_rounds = 2;
    add_record(run, "timing", "hirschberg", 10, 100, 0.5)->status = OUTCOME_OVER_BUDGET;
    record *skipped = add_record(run, "timing", "torch:dp", 10, 100, 1);
    end_with(skipped, OUTCOME_SKIPPED);
    skipped->message = "run make TORCH=1";
    record *waiting = add_record(run, "timing", "core", 10, 100, 1);
    end_with(waiting, OUTCOME_SKIPPED);
    waiting->finished_rounds = 0;
    assert_table(run, "timing", TABLE_CSV,
                 "\"dp\",1,\"unfinished\"\n\"hirschberg\",0.5,\"wrong: over budget\"\n"
                 "\"core\",,\"not run yet\"\n");
    assert_table(run, "not-run", TABLE_CSV, "Not run: torch:dp (in timing): run make TORCH=1");
    assert_table(run, "time-saved", TABLE_TERMINAL, "50% (wrong: over budget)");
    assert_table(run, "warnings", TABLE_TERMINAL, "unfinished: 2 of its 4 cells");
}

static void ratios_leave_out_what_one_solver_failed(void **state G_GNUC_UNUSED) {
    g_autoptr(results) run = empty_run();
    for (int items = 1; items <= 3; items++) {
        add_record(run, "mine", "core", items, 100, 1);
    }
    add_record(run, "mine", "peer", 1, 100, 0.25);
    add_record(run, "mine", "peer", 2, 100, 4)->status = OUTCOME_SUBOPTIMAL;
    end_with(add_record(run, "mine", "peer", 3, 100, 1), OUTCOME_TIMEOUT);
    assert_table(run, "1-mine-summary", TABLE_CSV, "\"peer\",1,3,0,4,1,\"1 wrong\",0.25,4,2\n");
}

static void a_users_group_named_memory_is_not_the_papers(void **state G_GNUC_UNUSED) {
    g_autoptr(results) run = empty_run();
    add_record(run, "memory", "dp", 100, 100, 1)->spec.label = "mine";
    assert_null(written(run, "claims", TABLE_CSV));
    assert_table(run, "1-memory-details", TABLE_CSV, "\"dp\",\"ok\",1,");
}

static void groups_go_by_their_role(void **state G_GNUC_UNUSED) {
    g_autoptr(results) run = empty_run();
    add_record(run, "small", "dp", 10, 100, 1)->spec.role = "timing";
    add_record(run, "large", "dp", 20, 100, 2)->spec.role = "timing";
    add_record(run, "timing", "dp", 30, 100, 3)->spec.role = "models";
    assert_table(run, "timing", TABLE_CSV, "\"dp\",1,2\n");
    assert_table(run, "models", TABLE_CSV, ",30,100,3\n");
}

static void traits_come_from_the_registry(void **state G_GNUC_UNUSED) {
    const char *tables[] = {"dp", "hirschberg", "hirschberg-simd", "torch:dp", "torch:hirschberg"};
    const char *others[] = {"greedy", "ilp", "core", "torch:ilp", "mine"};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        assert_true(traits_by_name(tables[i]).follows_capacity);
        assert_int_equal(traits_by_name(tables[i]).rounds_sizes, i >= 3);
        assert_false(traits_by_name(others[i]).follows_capacity);
        assert_int_equal(traits_by_name(others[i]).is_heuristic, i == 0);
        assert_int_equal(traits_by_name(others[i]).is_default, i == 2);
    }
    assert_string_equal(traits_by_name("torch:ilp").pytorch_function, "ilp_knapsack");
}

static void stored_traits_come_before_the_defaults(void **state G_GNUC_UNUSED) {
    json_auto_t *context = json_object();
    traits_store(context, "mine", traits_by_name("torch:dp"));
    traits_store(context, "dp", (solver_traits){.pytorch_function = "not a name"});
    assert_true(traits_stored(context, "mine").rounds_sizes);
    assert_string_equal(traits_stored(context, "mine").pytorch_function, "dp_knapsack");
    assert_false(traits_stored(context, "dp").follows_capacity);
    assert_null(traits_stored(context, "dp").pytorch_function);
    assert_true(traits_stored(context, "core").is_default);
}

static void the_audit_counts_each_kind_of_fault(void **state G_GNUC_UNUSED) {
    g_autoptr(results) run = empty_run();
    record *over = add_record(run, "audit", "torch:dp", 1, 100, 1);
    over->answer.weight = 103;
    over->answer.real_excess = 0.19;
    over->real_optimum = 2000; /* not held against a set that is over the real budget */
    record *under = add_record(run, "audit", "torch:dp", 2, 100, 1);
    under->answer.value = 750;
    under->answer.real_excess = -0.1;
    under->real_optimum = 1500;
    end_with(add_record(run, "audit", "torch:dp", 3, 100, 1), OUTCOME_CRASHED);
    assert_table(run, "audit", TABLE_CSV, "\"torch:dp\",2,1,1,3,1,0.19,1,0.25,1,0.5\n");
}

static void a_slow_pytorch_is_explained_from_the_records(void **state G_GNUC_UNUSED) {
    g_autoptr(results) run = empty_run();
    add_record(run, "timing", "dp", 10, 1000, 0.001)->counters.system_seconds = 0;
    add_record(run, "timing", "torch:dp", 10, 1000, 0.011)->counters.system_seconds = 0;
    assert_table(run, "ports", TABLE_CSV, "about 1 ms more per item");
    add_record(run, "timing", "dp", 10, 10000000, 1)->counters.system_seconds = 0.5;
    record *large = add_record(run, "timing", "torch:dp", 10, 10000000, 3);
    large->counters.system_seconds = 2;
    assert_table(run, "ports", TABLE_CSV, "75% of the difference is system time: PyTorch pays");
    large->counters.system_seconds = 0.7;
    assert_table(run, "ports", TABLE_CSV, "Only 10% of the difference");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_memory_that_follows_the_capacity_is_multiplied_back),
        cmocka_unit_test(memory_has_one_row_for_each_n),
        cmocka_unit_test(no_multiplied_figure_is_two_percent_off),
        cmocka_unit_test(a_timed_row_gives_its_peak_at_full_size),
        cmocka_unit_test(a_small_machine_is_not_the_papers_limit),
        cmocka_unit_test(failures_and_wrong_answers_are_named),
        cmocka_unit_test(ratios_leave_out_what_one_solver_failed),
        cmocka_unit_test(a_users_group_named_memory_is_not_the_papers),
        cmocka_unit_test(groups_go_by_their_role),
        cmocka_unit_test(traits_come_from_the_registry),
        cmocka_unit_test(stored_traits_come_before_the_defaults),
        cmocka_unit_test(the_audit_counts_each_kind_of_fault),
        cmocka_unit_test(a_slow_pytorch_is_explained_from_the_records),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
