#include "record.h"

#include <math.h>
#include <string.h>

static const char *const outcome_names[OUTCOME_COUNT] = {"ok",          "out-of-memory", "timeout",
                                                         "over-budget", "suboptimal",    "crashed",
                                                         "skipped",     "disputed"};

const char *outcome_name(outcome status) {
    return outcome_names[status];
}

bool outcome_parse(const char *name, outcome *status) {
    for (outcome candidate = 0; candidate < OUTCOME_COUNT; candidate++) {
        if (g_strcmp0(name, outcome_names[candidate]) == 0) {
            *status = candidate;
            return true;
        }
    }
    return false;
}

bool outcome_is_wrong(outcome status) {
    return status == OUTCOME_OVER_BUDGET || status == OUTCOME_SUBOPTIMAL;
}

bool outcome_ran_to_end(outcome status) {
    return status == OUTCOME_OK || status == OUTCOME_DISPUTED || outcome_is_wrong(status);
}

record *record_copy(const record *result) {
    record *copy = g_memdup2(result, sizeof *result);
    copy->samples = g_array_copy(result->samples);
    return copy;
}

void record_free(record *result) {
    if (result) {
        g_array_unref(result->samples);
        g_free(result);
    }
}

bool record_finished(const record *result) {
    bool failed = !outcome_ran_to_end(result->status);
    return result->finished_rounds != 0 &&
           (failed || result->settled || result->finished_rounds >= result->spec.planned_rounds);
}

const char *outcome_words(const record *result) {
    static const char *const words[OUTCOME_COUNT] = {
        [OUTCOME_OK] = "ok",
        [OUTCOME_OUT_OF_MEMORY] = "out of memory",
        [OUTCOME_TIMEOUT] = "timeout",
        [OUTCOME_OVER_BUDGET] = "wrong: over budget",
        [OUTCOME_SUBOPTIMAL] = "wrong: suboptimal",
        [OUTCOME_CRASHED] = "crashed",
        [OUTCOME_SKIPPED] = "skipped",
        [OUTCOME_DISPUTED] = "contradicts the known optimum",
    };
    if (!record_finished(result) && result->samples->len == 0) {
        return "not run yet";
    }
    bool too_small = result->status == OUTCOME_OUT_OF_MEMORY && result->machine_limited;
    return too_small ? "machine too small" : words[result->status];
}

const char *role_of(const record *result) {
    return result->spec.role ? result->spec.role : result->spec.group;
}

int64_t record_rounds_left(const record *result) {
    return record_finished(result) ? 0 : result->spec.planned_rounds - result->finished_rounds;
}

bool record_is_unconfirmed(const record *result) {
    return result->answer.has_answer && result->answer.value == result->optimum &&
           g_strcmp0(result->confirmation, UNCONFIRMED) == 0;
}

bool record_lacks_huge_pages(const record *result) {
    const int64_t least_bytes = 32 << 20; /* smaller blocks leave much outside whole huge pages */
    return result->counters.huge_page_share < 0.5 && result->counters.peak_rss >= least_bytes;
}

bool record_lacks_touched_memory(const record *result) {
    const int64_t most_bytes = 8 << 20; /* an interpreter's own small blocks */
    return result->counters.fresh_bytes > most_bytes;
}

double record_gap(const record *result) {
    if (!result->answer.has_answer || result->optimum == RECORD_UNKNOWN ||
        record_is_unconfirmed(result)) {
        return NAN;
    }
    double shortfall = (double)((__int128)result->optimum - result->answer.value);
    return result->optimum > 0 ? shortfall / (double)result->optimum : 0;
}

bool records_check_version(const GPtrArray *records, const record *later, GError **error) {
    for (size_t i = 0; later->solver_version && i < records->len; i++) {
        const record *earlier = records->pdata[i];
        if (earlier->spec.solver == later->spec.solver && earlier->solver_version &&
            earlier->solver_version != later->solver_version) {
            return fail(error, "%s is version %s, but the results so far are from version %s",
                        later->spec.solver, later->solver_version, earlier->solver_version);
        }
    }
    return true;
}

json_t *record_update_to_json(const record *result, size_t first_sample) {
    json_t *samples = json_array();
    for (size_t i = first_sample; i < result->samples->len; i++) {
        sample each = g_array_index(result->samples, sample, i);
        json_array_append_new(
            samples, json_pack("[ffI]", each.seconds, each.cpu_seconds, (json_int_t)each.round));
    }
    json_t *update = record_to_json(result);
    json_object_set_new(update, "samples", samples);
    return update;
}

record *record_update_from_json(const json_t *update, GError **error) {
    g_autoptr(record) result = record_from_json(update, error);
    json_t *samples = json_object_get(update, "samples");
    for (size_t i = 0; result && i < json_array_size(samples); i++) {
        sample each;
        json_int_t round;
        if (json_unpack(json_array_get(samples, i), "[FFI]", &each.seconds, &each.cpu_seconds,
                        &round)) {
            fail(error, "sample %zu is not [seconds, CPU seconds, round]", i);
            return NULL;
        }
        each.round = round;
        g_array_append_val(result->samples, each);
    }
    return g_steal_pointer(&result);
}

void record_absorb(record *result, record *update) {
    record_take(result, update, ROLE_ANY);
    g_array_append_vals(result->samples, update->samples->data, update->samples->len);
    record_free(update);
}

void note_count(const json_t *reply, const char *key, int64_t *count) {
    const json_t *value = json_object_get(reply, key);
    if (json_is_integer(value) && json_integer_value(value) >= 0) {
        *count = json_integer_value(value);
    }
}
