/* What is done to a record field by field, from the rows of fields.h. */
#include "record.h"

#include <math.h>
#include <string.h>

#define ROW(member, kind, name, purpose, pooled, exported, ...)                                    \
    {{#name, FIELD_IS_##kind, .role = ROLE_##purpose, __VA_ARGS__},                                \
     offsetof(record, member),                                                                     \
     sizeof(FIELD_##kind),                                                                         \
     POOL_##pooled,                                                                                \
     exported},
#define SPEC_ROW(kind, name, ...) ROW(spec.name, kind, name, __VA_ARGS__, )
#define STATE_ROW(kind, name, ...) ROW(name, kind, name, __VA_ARGS__, )
#define ANSWER_ROW(kind, name, ...) ROW(answer.name, kind, name, __VA_ARGS__, )
#define COUNTER_ROW(kind, name, ...) ROW(counters.name, kind, name, __VA_ARGS__, )
static const struct field {
    field_facts facts;
    size_t offset, size;
    pooling pool;
    unsigned exports;
} fields[] = {SPEC_FIELDS(SPEC_ROW) STATE_FIELDS(STATE_ROW) ANSWER_FIELDS(ANSWER_ROW)
                  COUNTER_FIELDS(COUNTER_ROW)};

#define FOR_EACH_FIELD(each)                                                                       \
    for (const struct field *(each) = fields; (each) < fields + G_N_ELEMENTS(fields); (each)++)
#define MEMBER(type, result, field) G_STRUCT_MEMBER(type, result, (field)->offset)

record *record_new(void) {
    record *result = g_new0(record, 1);
    FOR_EACH_FIELD(field) {
        if (field->facts.kind == FIELD_IS_COUNT) {
            MEMBER(int64_t, result, field) = RECORD_UNKNOWN;
        } else if (field->facts.kind == FIELD_IS_REAL) {
            MEMBER(double, result, field) = NAN;
        }
    }
    result->samples = g_array_new(false, false, sizeof(sample));
    return result;
}

static void copy_field(record *result, const record *from, const struct field *field) {
    memcpy(&MEMBER(char, result, field), &MEMBER(const char, from, field), field->size);
}

void record_take(record *result, const record *from, unsigned roles) {
    FOR_EACH_FIELD(field) {
        if (field->facts.role & roles) {
            copy_field(result, from, field);
        }
    }
    result->status = roles & ROLE_OUTCOME ? from->status : result->status;
}

/* NULL for a field that is not known. */
static json_t *field_to_json(const record *result, const struct field *field) {
    switch (field->facts.kind) {
    case FIELD_IS_TEXT:
        return json_string(MEMBER(char *, result, field));
    case FIELD_IS_COUNT: {
        int64_t count = MEMBER(int64_t, result, field);
        return count == RECORD_UNKNOWN ? NULL : json_integer(count);
    }
    case FIELD_IS_REAL: {
        double real = MEMBER(double, result, field);
        return isnan(real) ? NULL : json_real(real);
    }
    case FIELD_IS_FLAG:
        return MEMBER(bool, result, field) ? json_true() : NULL;
    }
    return NULL;
}

json_t *record_fields(const record *result, unsigned mask) {
    json_t *object = json_object();
    FOR_EACH_FIELD(field) {
        if ((field->facts.role | field->exports) & mask) {
            json_object_set_new(object, field->facts.key, field_to_json(result, field));
        }
    }
    return object;
}

json_t *record_to_json(const record *result) {
    json_t *object = record_fields(result, ROLE_ANY);
    json_object_set_new(object, "status", json_string(outcome_name(result->status)));
    return object;
}

/* `share` is the earlier rounds' part of the samples. */
static double pooled_real(pooling pool, double fresh, double earlier, double share) {
    if (pool == POOL_MEAN && !isnan(fresh + earlier + share)) {
        return fresh + share * (earlier - fresh);
    }
    return pool == POOL_LEAST ? fmin(fresh, earlier) : fmax(fresh, earlier);
}

void record_pool(record *fresh, const record *earlier) {
    double share = earlier->samples->len / (double)(earlier->samples->len + fresh->samples->len);
    FOR_EACH_FIELD(field) {
        json_auto_t *known = field_to_json(fresh, field);
        if (field->pool == POOL_LATEST || (field->pool == POOL_KEPT && known)) {
            continue;
        }
        if (field->pool == POOL_KEPT) {
            copy_field(fresh, earlier, field);
        } else if (field->facts.kind == FIELD_IS_COUNT) {
            MEMBER(int64_t, fresh, field) =
                MAX(MEMBER(int64_t, fresh, field), MEMBER(int64_t, earlier, field));
        } else {
            MEMBER(double, fresh, field) = pooled_real(field->pool, MEMBER(double, fresh, field),
                                                       MEMBER(double, earlier, field), share);
        }
    }
}

static bool field_from_json(record *result, const struct field *field, const json_t *value) {
    switch (field->facts.kind) {
    case FIELD_IS_TEXT:
        MEMBER(const char *, result, field) = intern(json_string_value(value));
        return json_is_string(value);
    case FIELD_IS_COUNT:
        MEMBER(int64_t, result, field) = json_integer_value(value);
        return json_is_integer(value);
    case FIELD_IS_REAL:
        MEMBER(double, result, field) = json_number_value(value);
        return json_is_number(value);
    case FIELD_IS_FLAG:
        MEMBER(bool, result, field) = json_is_true(value);
        return json_is_boolean(value);
    }
    return false;
}

record *record_from_json(const json_t *object, GError **error) {
    g_autoptr(record) result = record_new();
    FOR_EACH_FIELD(field) {
        const json_t *value = json_object_get(object, field->facts.key);
        if (value && !field_from_json(result, field, value)) {
            fail(error, "\"%s\" has the wrong type", field->facts.key);
            return NULL;
        }
    }
    if (!result->spec.name || !result->spec.solver || !result->spec.instance ||
        !result->spec.group || !result->spec.label) {
        fail(error, "a cell needs \"name\", \"solver\", \"instance\", \"group\" and \"label\"");
        return NULL;
    }
    if (!outcome_parse(json_string_value(json_object_get(object, "status")), &result->status)) {
        fail(error, "\"status\" is missing or unknown");
        return NULL;
    }
    /* In files that predate "kind", only a step has a backend, and only a graph has operations. */
    if (!result->spec.kind) {
        result->spec.kind = intern(result->spec.backend                        ? STEP_KIND
                                   : result->spec.operations != RECORD_UNKNOWN ? GRAPH_KIND
                                                                               : KNAPSACK_KIND);
    }
    /* Files that predate "precision" left out an excess of exactly -1, that of an empty set. */
    if (result->answer.has_answer && result->answer.weight == 0 && isnan(result->precision) &&
        isnan(result->answer.real_excess)) {
        result->answer.real_excess = -1;
    }
    return g_steal_pointer(&result);
}

const field_facts *field_at(size_t index) {
    return index < G_N_ELEMENTS(fields) ? &fields[index].facts : NULL;
}
