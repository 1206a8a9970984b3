#include "benchmarks.h"

#include <inttypes.h>
#include <string.h>

static const char *text_at(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

static int64_t whole_at(const json_t *object, const char *key) {
    return json_integer_value(json_object_get(object, key));
}

static bool read_times(const json_t *entry, sample *times, GError **error) {
    static const struct {
        const char *name;
        double per_second;
    } units[] = {{"ns", 1e9}, {"us", 1e6}, {"ms", 1e3}, {"s", 1}};
    const char *time_unit = "ns";
    double real = -1;
    double cpu = 0;
    if (json_unpack((json_t *)entry, "{sF s?F s?s}", "real_time", &real, "cpu_time", &cpu,
                    "time_unit", &time_unit) != 0 ||
        real < 0) {
        return fail(error, "\"real_time\" or \"cpu_time\" is not a time");
    }
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        if (strcmp(time_unit, units[i].name) == 0) {
            times->seconds = real / units[i].per_second;
            times->cpu_seconds = cpu / units[i].per_second;
            return true;
        }
    }
    return fail(error, "the time unit '%s' is not ns, us, ms or s", time_unit);
}

bool benchmarks_read_sample(const json_t *entry, int64_t round, record *result, GError **error) {
    sample each = {.round = round};
    if (!read_times(entry, &each, error)) {
        return false;
    }
    g_array_append_val(result->samples, each);
    return true;
}

typedef enum row_kind {
    ROW_MEAN,
    ROW_MEDIAN,
    ROW_DEVIATION,
    ROW_OTHER_AGGREGATE,
    ROW_REPETITION
} row_kind;

/* What has been read of one benchmark. */
typedef struct benchmark {
    record *result;
    int64_t rows;        /* of repetitions */
    int64_t repetitions; /* as its aggregates state them */
    bool has[ROW_OTHER_AGGREGATE];
    sample aggregates[ROW_OTHER_AGGREGATE];
} benchmark;

typedef struct reading {
    results *run;
    GHashTable *row_names, *record_names; /* sets of interned text */
    GHashTable *latest;                   /* by name and place in the program: a `benchmark *` */
    GPtrArray *all;
} reading;

static bool has_row(const reading *state, const char *name, const char *suffix) {
    return g_hash_table_contains(state->row_names, interned("%s_%s", name, suffix));
}

/* Also sets `name` to the benchmark's. Files from before "run_type" mark an aggregate only by a
 * suffix, which a benchmark may have too, but the library never wrote a mean without a deviation.
 */
static row_kind classify(const reading *state, const json_t *entry, const char **name) {
    const char *run_type = text_at(entry, "run_type");
    const char *cut = strrchr(*name, '_');
    const char *stem = cut ? interned("%.*s", (int)(cut - *name), *name) : *name;
    const char *statistic = text_at(entry, "aggregate_name");
    statistic = statistic ? statistic : cut ? cut + 1 : "";
    row_kind kind = g_str_equal(statistic, "mean")     ? ROW_MEAN
                    : g_str_equal(statistic, "median") ? ROW_MEDIAN
                    : g_str_equal(statistic, "stddev") ? ROW_DEVIATION
                                                       : ROW_OTHER_AGGREGATE;
    bool is_fit = json_object_get(entry, "big_o") || json_object_get(entry, "rms");
    bool is_aggregate =
        run_type
            ? g_str_equal(run_type, "aggregate")
            : is_fit || (cut && has_row(state, stem, "mean") && has_row(state, stem, "stddev") &&
                         (kind != ROW_OTHER_AGGREGATE || g_str_equal(statistic, "cv")));
    if (is_aggregate) {
        *name = text_at(entry, "run_name") ? text_at(entry, "run_name") : stem;
    }
    return is_aggregate ? kind : ROW_REPETITION;
}

/* Whether the row cannot belong to it, and so begins another benchmark of the same name. */
static bool is_complete(const benchmark *earlier, const json_t *entry, row_kind kind) {
    if (kind != ROW_REPETITION) {
        return earlier->has[kind];
    }
    bool starts =
        json_object_get(entry, "repetition_index") && whole_at(entry, "repetition_index") == 0;
    return earlier->has[ROW_MEAN] || (starts && earlier->rows >= whole_at(entry, "repetitions"));
}

static benchmark *benchmark_for(reading *state, const json_t *entry, const char *name,
                                row_kind kind) {
    const char *key = interned("%" PRId64 " %" PRId64 " %s", whole_at(entry, "family_index"),
                               whole_at(entry, "per_family_instance_index"), name);
    benchmark *found = g_hash_table_lookup(state->latest, key);
    if (found && !is_complete(found, entry, kind)) {
        return found;
    }
    found = g_new0(benchmark, 1);
    found->result = record_new();
    const char *unique = intern(name);
    for (int copy = 2; !g_hash_table_add(state->record_names, (char *)unique); copy++) {
        unique = interned("%s#%d", name, copy);
    }
    found->result->spec.name = unique;
    note_count(entry, "threads", &found->result->spec.threads);
    g_ptr_array_add(state->run->records, found->result);
    g_ptr_array_add(state->all, found);
    g_hash_table_insert(state->latest, (char *)key, found);
    return found;
}

static bool read_row(reading *state, const json_t *entry, GError **error) {
    const char *name = text_at(entry, "name");
    if (!name) {
        return fail(error, "it has no \"name\"");
    }
    row_kind kind = classify(state, entry, &name);
    if (kind == ROW_OTHER_AGGREGATE) {
        return true;
    }
    benchmark *owner = benchmark_for(state, entry, name, kind);
    owner->rows += kind == ROW_REPETITION;
    if (json_is_true(json_object_get(entry, "error_occurred"))) {
        const char *message = text_at(entry, "error_message");
        record_fail(owner->result, OUTCOME_CRASHED, "%s", message ? message : "");
        return true;
    }
    if (json_is_true(json_object_get(entry, "skipped"))) {
        owner->result->status = OUTCOME_SKIPPED;
        return true;
    }
    if (kind == ROW_REPETITION) {
        return benchmarks_read_sample(entry, 0, owner->result, error);
    }
    owner->has[kind] = true;
    owner->repetitions = whole_at(entry, "repetitions");
    return read_times(entry, &owner->aggregates[kind], error);
}

/* Aggregates stand in only where the repetitions were left out. */
static void use_aggregates(const benchmark *read) {
    if (read->rows > 0 || !(read->has[ROW_MEAN] || read->has[ROW_MEDIAN])) {
        return;
    }
    g_array_append_val(read->result->samples,
                       read->aggregates[read->has[ROW_MEDIAN] ? ROW_MEDIAN : ROW_MEAN]);
    if (read->has[ROW_MEAN] && read->has[ROW_DEVIATION]) {
        /* Old files give no count, and two is the least that has a deviation. */
        read->result->aggregates =
            (moments){read->aggregates[ROW_MEAN].seconds, read->aggregates[ROW_DEVIATION].seconds,
                      (size_t)MAX(read->repetitions, 2)};
        read->result->cpu_aggregates =
            (moments){read->aggregates[ROW_MEAN].cpu_seconds,
                      read->aggregates[ROW_DEVIATION].cpu_seconds, read->result->aggregates.count};
    }
}

bool benchmarks_read_foreign(const json_t *benchmarks, results *run, GError **error) {
    g_autoptr(GHashTable) row_names = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) record_names = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) latest = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func(g_free);
    reading state = {run, row_names, record_names, latest, all};
    for (size_t i = 0; i < json_array_size(benchmarks); i++) {
        g_hash_table_add(row_names, (char *)intern(text_at(json_array_get(benchmarks, i), "name")));
    }
    for (size_t i = 0; i < json_array_size(benchmarks); i++) {
        if (!read_row(&state, json_array_get(benchmarks, i), error)) {
            g_prefix_error(error, "benchmarks[%zu]: ", i);
            return false;
        }
    }
    FOR_EACH(const benchmark, read, all) {
        use_aggregates(read);
    }
    return true;
}
