#include "columns.h"

#include "harness/records/timings.h"

#include <math.h>
#include <string.h>

static const field_facts before_fields[] = {
    {"run", FIELD_IS_TEXT, ROLE_NAME, NULL, UNIT_TEXT},
    {"machine", FIELD_IS_TEXT, ROLE_CONDITION, NULL, UNIT_TEXT},
    {"status", FIELD_IS_TEXT, 0, NULL, UNIT_TEXT},
    {"seconds", FIELD_IS_REAL, 0, "Time of one solve", UNIT_SECONDS},
    {"low", FIELD_IS_REAL, 0, NULL, UNIT_SECONDS},
    {"high", FIELD_IS_REAL, 0, NULL, UNIT_SECONDS},
    {"gap", FIELD_IS_REAL, 0, "Below the optimum", UNIT_PERCENT},
};

static const char AFTER_FIELDS[] =
    "repetitions mean_seconds deviation_seconds outcome failure mark wrong solved finished "
    "is_heuristic is_built_in is_pytorch is_default follows_capacity plans_for_peak colour "
    "fingerprint revision date cell";

/* These follow from the other columns of their roles. */
static const char *const redundant[] = {"name",           "instance",      "role",      "kind",
                                        "problem_digest", "known_optimum", "known_set", NULL};

static const field_facts *facts_at(size_t index) {
    return index < G_N_ELEMENTS(before_fields) ? &before_fields[index]
                                               : field_at(index - G_N_ELEMENTS(before_fields));
}

static field_facts facts_of(const char *name) {
    for (size_t i = 0; facts_at(i); i++) {
        if (g_str_equal(facts_at(i)->key, name)) {
            return *facts_at(i);
        }
    }
    return (field_facts){.key = name, .kind = FIELD_IS_REAL};
}

char *columns_of_cells(const char *seconds) {
    GString *names = g_string_new(NULL);
    for (size_t i = 0; facts_at(i); i++) {
        g_string_append_printf(names, "%s ", facts_at(i)->key);
    }
    g_string_append(names, AFTER_FIELDS);
    if (seconds) {
        g_string_replace(names, " ", "\", \"", 0);
        g_string_append_c(g_string_prepend_c(names, '"'), '"');
        g_string_replace(names, "\"seconds\"", interned("%s AS seconds", seconds), 1);
    }
    return g_string_free(names, false);
}

/* What a reader must know beside any of its figures; NULL if there is nothing. */
static json_t *mark_of(const record *result) {
    bool timed = is_timed(result);
    const char *remarks[] = {
        result->status != OUTCOME_OK ? outcome_words(result) : NULL,
        timed && !record_finished(result) ? "unfinished" : NULL,
        timed && !isnan(result->counters.claimed_seconds) ? "by our clock, not its own" : NULL,
        timed && record_lacks_huge_pages(result) ? "no huge pages" : NULL,
        timed && record_lacks_touched_memory(result) ? "met fresh pages" : NULL,
    };
    g_autoptr(GString) mark = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(remarks); i++) {
        if (remarks[i]) {
            g_string_append_printf(mark, "%s%s", mark->len ? ", " : "", remarks[i]);
        }
    }
    return mark->len ? json_string(mark->str) : NULL;
}

json_t *columns_of_record(const char *run_name, const results *run, json_int_t cell,
                          const record *result) {
    const summary times = summarize_record(result);
    bool was_tried = result->status != OUTCOME_SKIPPED;
    bool wrong = outcome_is_wrong(result->status);
    bool is_optimal = result->precision < 1 || result->answer.value == result->optimum;
    const struct {
        const char *name;
        json_t *value;
    } derived[] = {
        {"run", json_string(run_name)},
        {"machine", json_string(run->machine.cpu)},
        {"role", json_string(role_of(result))},
        {"seconds", json_real(times.median)},
        {"low", json_real(times.low)},
        {"high", json_real(times.high)},
        {"gap", json_real(was_tried && record_gap(result) >= 0 ? record_gap(result) : NAN)},
        {"repetitions", json_integer((json_int_t)times.count)},
        {"mean_seconds", json_real(times.mean)},
        {"deviation_seconds", json_real(times.deviation)},
        {"outcome", json_string(outcome_words(result))},
        {"failure", was_tried && !is_timed(result) ? json_string(outcome_words(result)) : NULL},
        {"mark", mark_of(result)},
        {"wrong", json_boolean(wrong)},
        {"solved", json_boolean(is_timed(result) && !wrong && is_optimal)},
        {"finished", json_boolean(record_finished(result))},
        {"fingerprint", json_string(results_text(run, NULL, "fingerprint"))},
        {"revision", json_string(run->build.commit)},
        {"date", json_string(results_text(run, NULL, "date"))},
        {"cell", json_integer(cell)},
    };
    json_t *row = record_to_json(result);
    json_object_update_new(row, traits_to_json(result->traits));
    for (size_t i = 0; i < G_N_ELEMENTS(derived); i++) {
        json_object_set_new(row, derived[i].name, derived[i].value);
    }
    /* A record stores a flag only when it is set. */
    for (size_t i = 0; field_at(i); i++) {
        if (field_at(i)->kind == FIELD_IS_FLAG && !json_object_get(row, field_at(i)->key)) {
            json_object_set_new(row, field_at(i)->key, json_false());
        }
    }
    return row;
}

bool column_is_text(const char *name) {
    return facts_of(name).kind == FIELD_IS_TEXT;
}

const char *column_heading(const char *name) {
    const char *heading = facts_of(name).heading;
    return heading ? heading : name;
}

unit column_unit(const char *name) {
    field_facts facts = facts_of(name);
    bool is_name = !strpbrk(name, " (*/+-");
    return facts.shown_as || !is_name          ? facts.shown_as
           : g_str_has_suffix(name, "seconds") ? UNIT_SECONDS
           : strstr(name, "bytes")             ? UNIT_BYTES
           : g_str_has_suffix(name, "share")   ? UNIT_PERCENT
           : facts.kind == FIELD_IS_COUNT      ? UNIT_COUNT
                                               : UNIT_TEXT;
}

bool column_is_cost(const char *expression) {
    static const char *const of_failures[] = {"bytes_refused", "least_peak", "step_limit", NULL};
    g_auto(GStrv) words = g_regex_split_simple("\\W+", expression, 0, 0);
    bool is_cost = false;
    for (char **word = words; *word; word++) {
        is_cost |= g_str_has_suffix(*word, "seconds") ||
                   (facts_of(*word).role == ROLE_COUNTER && !g_strv_contains(of_failures, *word));
    }
    return is_cost;
}

const char *const *columns_of_identity(void) {
    static GPtrArray *names;
    if (!names) {
        names = g_ptr_array_new();
        for (size_t i = 0; facts_at(i); i++) {
            if (facts_at(i)->role & (ROLE_NAME | ROLE_PROBLEM | ROLE_CONDITION) &&
                !g_strv_contains(redundant, facts_at(i)->key)) {
                g_ptr_array_add(names, (char *)facts_at(i)->key);
            }
        }
        g_ptr_array_add(names, NULL);
    }
    return (const char *const *)names->pdata;
}
