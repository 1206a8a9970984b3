#include "generators/families.h"
#include "samples.h"

#include <math.h>

static instance *try_generate(const char *name, int64_t items, int64_t capacity, uint64_t seed,
                              const char *settings, GError **error) {
    json_auto_t *parameters = json_loads(settings, 0, NULL);
    assert_non_null(parameters);
    return family_generate(&(family_request){name, items, capacity, seed, parameters}, error);
}

static instance *generate(const char *name, int64_t items, int64_t capacity, uint64_t seed,
                          const char *settings) {
    GError *error = NULL;
    instance *made = try_generate(name, items, capacity, seed, settings, &error);
    assert_no_error(error);
    return made;
}

/* Stored results name their instances by family and seed, so these must never change. */
static void seeds_give_the_same_instances_for_ever(void **state G_GNUC_UNUSED) {
    g_autoptr(GString) digests = g_string_new(NULL);
    for (size_t i = 0; family_at(i); i++) {
        g_autoptr(instance) made = generate(family_at(i)->name, 0, -1, 7, "{}");
        g_autofree char *scaled = problem_text(made, NULL, NULL);
        g_autofree char *exact = problem_text(made, NULL, "exact");
        g_autofree char *both = g_strconcat(scaled, exact, NULL);
        g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, both, -1);
        g_string_append_printf(digests, "%s %.16s\n", made->name, digest);
    }
    assert_string_equal(digests->str,
                        "paper-n100-w10000-s7 97ecdfce6cb37e2c\n"
                        "transformer-n327-w3000-s7 6e4a17bf541f756a\n"
                        "cnn-n112-w3000-s7 d64349cfb0a34740\n"
                        "moe-n1063-w3000-s7 138e04587efaba7b\n"
                        "uncorrelated-n100-w26847-s7 c5b251e5114a0840\n"
                        "weakly-correlated-n100-w26847-s7 f3f7bb0fc3328189\n"
                        "strongly-correlated-n100-w26094-s7 8648dfacdab665bc\n"
                        "subset-sum-n100-w26094-s7 18e8e06488323fd1\n"
                        "near-subset-sum-n100-w26847-s7 aec88e7bc85efa33\n"
                        "almost-strongly-correlated-n100-w26847-s7 586bd3e521bf4099\n"
                        "inverse-strongly-correlated-n100-w31094-s7 ebedb2408039430e\n"
                        "similar-weights-n100-w5002445-s7 69a7b9fbed48ba86\n"
                        "multiple-strongly-correlated-n100-w26094-s7 480e47f87a67b2e8\n"
                        "profit-ceiling-n100-w26094-s7 c381bdb1dd2ad02f\n"
                        "circle-n100-w26094-s7 71096e12b95c1d30\n"
                        "spanner-uncorrelated-n100-w21553-s7 0c4be58df6501895\n"
                        "spanner-weakly-correlated-n100-w21553-s7 64c6ffb2ea6a97fe\n"
                        "spanner-strongly-correlated-n100-w30922-s7 9ecd32e8003af2dc\n"
                        "jooken-n100-w1000000-s7 fd8486052f832f71\n");
}

static void items_and_capacity_are_as_asked(void **state G_GNUC_UNUSED) {
    static const int64_t capacities[] = {0, 1, 2753, 2920000001, MAX_CAPACITY - 1};
    for (size_t i = 0; family_at(i); i++) {
        for (size_t j = 0; j < G_N_ELEMENTS(capacities); j++) {
            int64_t items = 1 + 97 * (int64_t)j;
            g_autoptr(instance) made = generate(family_at(i)->name, items, capacities[j], j, "{}");
            g_autoptr(problem) whole = make(made, NULL, NULL);
            assert_int_equal(whole->whole.count, items);
            assert_int_equal(whole->whole.capacity, capacities[j]);

            json_auto_t *root = instance_to_json(made);
            g_autofree char *text = json_dumps(root, 0);
            g_autofree char *expected = problem_text(made, NULL, NULL);
            assert_problem(text, NULL, NULL, expected);
        }
    }
}

static void the_papers_instances_differ_only_in_scale(void **state G_GNUC_UNUSED) {
    g_autoptr(instance) small = generate("paper", 2000, 45625000, 3, "{}");
    g_autoptr(instance) large = generate("paper", 2000, INT64_C(45625000) * 64, 3, "{}");
    double total = 0, least = INFINITY, most = 0;
    for (size_t i = 0; i < small->count; i++) {
        assert_int_equal(small->whole_runtime[i], large->whole_runtime[i]);
        assert_in_range(small->whole_runtime[i], 1, 8000);
        assert_true(fabs(large->memory[i] / 64 - small->memory[i]) * PYTORCH_SCALE < 0.51);
        total += large->memory[i];
        least = fmin(least, large->memory[i]);
        most = fmax(most, large->memory[i]);
    }
    assert_true(fabs(total / large->budget - 2) < 1e-6);
    assert_true(most / least > 28 && most / least <= 30);
}

static void classic_classes_keep_their_correlation(void **state G_GNUC_UNUSED) {
    static const struct {
        const char *name;
        int64_t least, most; /* of runtime less weight */
    } classes[] = {{"uncorrelated", -19, 19},     {"weakly-correlated", -2, 2},
                   {"strongly-correlated", 2, 2}, {"subset-sum", 0, 0},
                   {"near-subset-sum", 0, 10},    {"profit-ceiling", 0, 2}};
    for (size_t i = 0; i < G_N_ELEMENTS(classes); i++) {
        g_autoptr(instance) source = generate(classes[i].name, 5000, -1, 1, "{\"range\": 20}");
        g_autoptr(problem) made = make(source, NULL, NULL);
        int64_t total = 0, least = INT64_MAX, most = INT64_MIN;
        for (size_t item = 0; item < source->count; item++) {
            int64_t weight = made->whole.weights[item];
            assert_in_range(weight, 1, 20);
            assert_in_range(made->whole.values[item], 1, i == 0 ? 20 : 20 + classes[i].most);
            least = MIN(least, made->whole.values[item] - weight);
            most = MAX(most, made->whole.values[item] - weight);
            total += weight;
        }
        assert_int_equal(least, classes[i].least);
        assert_int_equal(most, classes[i].most);
        assert_int_equal(made->whole.capacity, total / 2);
    }
}

static void the_hard_classes_follow_their_rules(void **state G_GNUC_UNUSED) {
    const char *const names[] = {"almost-strongly-correlated", "inverse-strongly-correlated",
                                 "multiple-strongly-correlated", "circle", "similar-weights"};
    for (size_t kind = 0; kind < G_N_ELEMENTS(names); kind++) {
        g_autoptr(instance) source = generate(names[kind], 3000, -1, 2, "{\"fill\": 0.25}");
        g_autoptr(problem) made = make(source, NULL, NULL);
        int64_t total = 0;
        for (size_t i = 0; i < source->count; i++) {
            int64_t w = made->whole.weights[i], v = made->whole.values[i];
            int64_t squared = 4 * (4000000 - (w - 2000) * (w - 2000));
            bool follows[] = {llabs(v - w - 100) <= 2, w == v + 100 && v >= 1 && v <= 1000,
                              v - w == (w % 6 ? 200 : 300),
                              9 * v * v <= squared && squared < 9 * (v + 1) * (v + 1),
                              w >= 100000 && w <= 100100 && v >= 1 && v <= 1000};
            assert_true(follows[kind]);
            total += w;
        }
        assert_int_equal(made->whole.capacity, total / 4);
    }
}

static void a_spanner_has_few_kinds_and_fewer_ratios(void **state G_GNUC_UNUSED) {
    g_autoptr(instance) source = generate("spanner-strongly-correlated", 2000, -1, 1, "{}");
    g_autoptr(problem) made = make(source, NULL, NULL);
    g_autoptr(GHashTable) kinds = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) bases = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < source->count; i++) {
        int64_t weight = made->whole.weights[i];
        /* The bonus of 100 shrinks to 20, and is then multiplied. */
        int64_t multiple = (made->whole.values[i] - weight) / 20;
        assert_in_range(multiple, 1, 10);
        assert_int_equal(weight % multiple, 0);
        g_hash_table_add(bases, GINT_TO_POINTER(weight / multiple));
        g_hash_table_add(kinds, GINT_TO_POINTER(16 * weight + multiple));
    }
    assert_int_equal(g_hash_table_size(bases), 2);
    assert_int_equal(g_hash_table_size(kinds), 20);
}

static void jookens_groups_halve(void **state G_GNUC_UNUSED) {
    g_autoptr(instance) source =
        generate("jooken", 40, 1000000, 1,
                 "{\"groups\": 4, \"small_share\": 0.2, \"epsilon\": 0.125, \"noise\": 3}");
    g_autoptr(problem) made = make(source, NULL, NULL);
    const int64_t bases[] = {625000, 375000, 250000, 0};
    for (size_t i = 0; i < 40; i++) {
        assert_in_range(made->whole.weights[i] - bases[i / 10], 1, 3);
        assert_in_range(made->whole.values[i] - bases[i / 10], 1, 3);
    }
}

/* How many of the model's items have a twin of their own, equal in bytes and FLOPs. */
static size_t count_twins(const char *model, const char *name, const char *settings) {
    g_autofree char *path = g_strdup_printf(SOURCE_DIR "/generators/models/%s.json", model);
    g_autoptr(instance) captured = read_one(path);
    g_autoptr(instance) made = generate(name, 0, -1, 1, settings);
    size_t twins = 0;
    for (size_t i = 0; i < captured->count; i++) {
        for (size_t j = 0; j < made->count; j++) {
            if (made->bytes[j] == captured->bytes[i] && made->runtime[j] == captured->runtime[i]) {
                made->bytes[j] = -1;
                twins++;
                break;
            }
        }
    }
    return twins;
}

static void shapes_give_the_captured_models_items(void **state G_GNUC_UNUSED) {
    assert_int_equal(count_twins("resnet50", "cnn", "{}"), 112);
    assert_int_equal(count_twins("gpt2-small", "transformer",
                                 "{\"layers\": 12, \"width\": 768, \"heads\": 12, \"kv_heads\": "
                                 "12, \"hidden\": 3072, \"vocabulary\": 50257, \"sequence\": 1024, "
                                 "\"batch\": 8, \"eager_attention\": 1, \"gated\": 0}"),
                     90);
    assert_int_equal(count_twins("llama3-8b", "transformer", "{}"), 295);
    assert_int_equal(
        count_twins("llama3-70b", "transformer",
                    "{\"layers\": 80, \"width\": 8192, \"heads\": 64, \"kv_heads\": 8}"),
        727);
}

static void experts_share_all_the_visits(void **state G_GNUC_UNUSED) {
    for (int active = 1; active <= 8; active++) {
        g_autofree char *settings =
            g_strdup_printf("{\"layers\": 1, \"active_experts\": %d}", active);
        g_autoptr(instance) made = generate("moe", 0, -1, (uint64_t)active, settings);
        int64_t visits = 0;
        for (size_t i = 0; i < made->count; i++) {
            int64_t tokens = g_str_has_prefix(made->names[i], "down") ? made->bytes[i] / 8192 : 0;
            assert_in_range(tokens, 0, 8192);
            visits += tokens;
        }
        assert_int_equal(visits, 8192 * active);
    }
}

static void bad_requests_are_refused(void **state G_GNUC_UNUSED) {
    static const char *const cases[][3] = {
        {"papre", "{}", "did you mean 'paper'?"},
        {"paper", "{\"layers\": 2}", "unknown paper setting 'layers'"},
        {"paper", "{\"max_runtime\": 1.5}", "max_runtime takes a whole number from 1"},
        {"paper", "{\"size_ratio\": \"30\"}", "size_ratio takes a number"},
        {"transformer", "{\"width\": 1000}", "must divide width"},
        {"transformer", "{\"sequence\": 1e8, \"batch\": 1e6}", "add up past 64 bits"},
        {"moe", "{\"active_experts\": 9}", "at most experts"},
        {"cnn", "{\"layers\": 1e6}", "more items than the limit"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        assert_null(try_generate(cases[i][0], 0, -1, 1, cases[i][1], &error));
        assert_says(error, cases[i][2]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(seeds_give_the_same_instances_for_ever),
        cmocka_unit_test(items_and_capacity_are_as_asked),
        cmocka_unit_test(the_papers_instances_differ_only_in_scale),
        cmocka_unit_test(classic_classes_keep_their_correlation),
        cmocka_unit_test(the_hard_classes_follow_their_rules),
        cmocka_unit_test(a_spanner_has_few_kinds_and_fewer_ratios),
        cmocka_unit_test(jookens_groups_halve),
        cmocka_unit_test(shapes_give_the_captured_models_items),
        cmocka_unit_test(experts_share_all_the_visits),
        cmocka_unit_test(bad_requests_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
