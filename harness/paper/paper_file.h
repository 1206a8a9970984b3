/* paper.json: the paper's machine, inputs and claims. docs/reproduction.md has the format. Text
 * that the file leaves out is empty, a whole number is PAPER_UNSTATED, and any other number is NAN.
 */
#pragma once

#include "harness/base/schema.h"
#include "harness/records/context.h"

#include <stdint.h>

#define PAPER_UNSTATED (-1)

typedef struct paper_items {
    const json_t *parameters; /* the settings of the family `paper`, or NULL */
    double size_ratio, total_over_capacity, max_runtime; /* those that `parameters` states */
    const char *basis, *why;
} paper_items;

/* What the paper prints for one solver on one row. */
typedef struct published_result {
    const char *solver;
    double seconds, gap;
    int64_t peak_bytes;
    bool out_of_memory;
} published_result;

/* A row with any other basis is taken as the paper's own. */
#define BASIS_ASSUMED "assumed"       /* we chose it */
#define BASIS_CALIBRATED "calibrated" /* set so that our measurement gives a published figure */
#define BASIS_DERIVED "derived"       /* it follows from the paper's figures alone */

typedef struct paper_row {
    int64_t items;
    int64_t capacity; /* as stated, or else its instance file's, or else interpolated */
    bool is_interpolated;
    bool timed;
    const char *basis, *why;
    const char *instance, *budget; /* NULL if they are left out */
    struct instance *own_items;    /* that file, made whole; NULL in a run's stored copy */
    SCHEMA_LIST(published_result) published;
    size_t position; /* in the file */
} paper_row;

bool is_calibrated(const paper_row *row);
/* Assumed or calibrated. */
bool is_guessed(const paper_row *row);
/* Guessed or derived: the paper does not print it. */
bool is_inferred(const paper_row *row);

/* Every number that a claim may give its test: its type, its name, its least and its most. */
#define CLAIM_FIGURES(EACH)                                                                        \
    EACH(int64_t, items, 1, MAX_ITEMS)                                                             \
    EACH(int64_t, baseline_items, 1, MAX_ITEMS)                                                    \
    EACH(int64_t, table_rows, 1, MAX_ITEMS)                                                        \
    EACH(int64_t, least_capacity, 0, INFINITY)                                                     \
    EACH(double, bytes, 1, INFINITY)                                                               \
    EACH(double, low, -1, 1)                                                                       \
    EACH(double, high, -1, 1)                                                                      \
    EACH(double, gap, 0, 1)                                                                        \
    EACH(double, factor, 0, INFINITY)                                                              \
    EACH(double, tolerance, 0, INFINITY)
#define DECLARE_FIGURE(type, name, ...) type name;

/* Its `test` decides which of the figures it needs. */
typedef struct published_claim {
    const char *id, *test, *published;
    const char *source; /* where it was made; empty for the paper itself */
    CLAIM_FIGURES(DECLARE_FIGURE)
} published_claim;

typedef struct paper_file {
    const char *citation;
    int64_t repetitions;
    machine_facts machine;
    paper_items items;
    SCHEMA_LIST(paper_row) rows; /* by items, then capacity */
    SCHEMA_LIST(published_claim) claims;
    const char *path; /* NULL in a run's stored copy */
    json_t *json;     /* for a run to store: upgraded, and with each instance file's n and W */
    GPtrArray *owned;
} paper_file;

/* Refuses whatever it does not know. Without a path, it reads the shipped file. NULL on error. */
paper_file *paper_file_load(const char *path, GError **error);
/* The copy that a run stored, which earlier releases did not check. */
paper_file *paper_file_stored(json_t *json);
void paper_file_free(paper_file *paper);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(paper_file, paper_file_free)

/* The first claim with this test; where there is none, one with no test and no figures. */
const published_claim *paper_find_claim(const paper_file *paper, const char *test);
/* The same, for the first claim that gives this one of CLAIM_FIGURES. */
const published_claim *paper_claim_stating(const paper_file *paper, const char *figure);
/* The first with this many items, or NULL. */
const paper_row *paper_find_row(const paper_file *paper, int64_t items);
/* Whether it gives the one of CLAIM_FIGURES that has this name. */
bool claim_states(const published_claim *claim, const char *figure);
