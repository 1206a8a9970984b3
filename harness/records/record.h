/* A record is all that was measured of one cell: one solver, one problem, one set of settings. */
#pragma once

#include "fields.h"
#include "generators/error.h"
#include "harness/base/each.h"
#include "harness/base/intern.h"
#include "harness/render/format.h"
#include "harness/stats/shift.h"
#include "traits.h"

#include <jansson.h>
#include <stdint.h>

typedef enum outcome {
    OUTCOME_OK,
    OUTCOME_OUT_OF_MEMORY,
    OUTCOME_TIMEOUT,
    OUTCOME_OVER_BUDGET,
    OUTCOME_SUBOPTIMAL,
    OUTCOME_CRASHED,
    OUTCOME_SKIPPED,
    OUTCOME_DISPUTED, /* it contradicts a known optimum, and is not shown to be wrong */
    OUTCOME_COUNT
} outcome;

const char *outcome_name(outcome status);
bool outcome_parse(const char *name, outcome *status);
/* Over budget or suboptimal: its samples are ordinary timings, marked wherever they are shown. */
bool outcome_is_wrong(outcome status);
/* It gave its answer, right or wrong. */
bool outcome_ran_to_end(outcome status);

typedef struct sample {
    double seconds;
    double cpu_seconds;
    int64_t round; /* each round is a fresh process */
} sample;

/* The kinds of problem; see plan/problem_kind.h. */
#define KNAPSACK_KIND "knapsack"
#define GRAPH_KIND "graph"
#define STEP_KIND "step"

#define RECORD_UNKNOWN (-1)
/* In place of a solver's name: nothing but the reference solver says that this is the optimum. */
#define UNCONFIRMED "unconfirmed"
/* The same, where a file or a table states it too. */
#define AS_KNOWN "known optimum"

#define FIELD_TEXT const char *
#define FIELD_COUNT int64_t
#define FIELD_REAL double
#define FIELD_FLAG bool
#define DECLARE_FIELD(kind, name, ...) FIELD_##kind name;

/* What was asked. */
typedef struct cell_spec {
    SPEC_FIELDS(DECLARE_FIELD)
} cell_spec;

typedef struct cell_answer {
    ANSWER_FIELDS(DECLARE_FIELD)
} cell_answer;

typedef struct record {
    cell_spec spec;
    solver_traits traits; /* stored once for each solver, not with each record */
    outcome status;
    STATE_FIELDS(DECLARE_FIELD)
    cell_answer answer;
    struct {
        COUNTER_FIELDS(DECLARE_FIELD)
    } counters;
    GArray *samples; /* of `sample`, never NULL */
    /* Where another program kept only aggregates. Its one sample is then their median. */
    moments aggregates, cpu_aggregates;
} record;

/* A record with nothing known. */
record *record_new(void);
record *record_copy(const record *result);
void record_free(record *result);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(record, record_free)

/* Whether every planned round ran, or a failure or its pair ended the cell. A cell that has not
 * begun is `skipped`, with no finished rounds. */
bool record_finished(const record *result);
/* "ok", "wrong: over budget", "machine too small", "not run yet", ... */
const char *outcome_words(const record *result);
/* The role of its group, which is the group's name unless the suite states one. */
const char *role_of(const record *result);
int64_t record_rounds_left(const record *result);
/* How far the answer is below the optimum, as a share of it. NAN if either is unknown, and for an
 * answer that only equals an unconfirmed optimum. */
double record_gap(const record *result);
bool record_is_unconfirmed(const record *result);
/* It asked for huge pages, was large enough to show them, and got them for under half. */
bool record_lacks_huge_pages(const record *result);
/* It asked for memory that was touched beforehand, and its process grew all the same. */
bool record_lacks_touched_memory(const record *result);

/* Fails if any of `records` is from another version of the same outside solver. */
bool records_check_version(const GPtrArray *records, const record *later, GError **error);

/* Copies the fields that have one of these roles. */
void record_take(record *result, const record *from, unsigned roles);
/* Makes `fresh`, the newest round, stand for the rounds of `earlier` too. */
void record_pool(record *fresh, const record *earlier);

typedef enum field_kind {
    FIELD_IS_TEXT,
    FIELD_IS_COUNT,
    FIELD_IS_REAL,
    FIELD_IS_FLAG
} field_kind;

/* What a table or a figure may know of a row of fields.h. */
typedef struct field_facts {
    const char *key;
    field_kind kind;
    unsigned role;
    const char *heading; /* or NULL */
    unit shown_as;
} field_facts;

/* NULL after the last. */
const field_facts *field_at(size_t index);

/* The known fields that have one of these roles or exports. */
json_t *record_fields(const record *result, unsigned mask);
/* Every known field but the samples. */
json_t *record_to_json(const record *result);
record *record_from_json(const json_t *object, GError **error);

/* One round's news, as a worker and the journal pass it on: the fields, and the samples from
 * `first_sample` on. */
json_t *record_update_to_json(const record *result, size_t first_sample);
record *record_update_from_json(const json_t *update, GError **error);
/* Takes the update's fields, appends its samples, and frees it. */
void record_absorb(record *result, record *update);

/* Sets `count` if the reply has a whole number from 0 up under this key. */
void note_count(const json_t *reply, const char *key, int64_t *count);

/* Ends the cell with this status and reason. */
#define record_fail(failed, outcome, ...)                                                          \
    ((failed)->message = interned(__VA_ARGS__), (failed)->status = (outcome))
