/* What a history keeps of its runs. It keeps no samples, so that a long one takes little memory.
 * Texts are interned. */
#pragma once

#include "lineage.h"
#include "signals.h"
#include "store.h"

/* A machine, with a compiler and its flags. Runs in the same one share one of these. */
typedef struct environment {
    json_t *context; /* of its first run */
    machine_facts machine;
    build_facts build;
    const char *name; /* its processor, and the start of its fingerprint */
} environment;

typedef struct past_run {
    const past_commit *commit;
    const past_commit *reference; /* NULL for a separate run, or if the store has lost it */
    const environment *on;
    tracked how;
    double added;
    const char *file, *suite;
    const char *plan; /* a digest of its cells */
    size_t cell_count, timed_cells;
} past_run;

/* One cell of one run. */
typedef struct past_cell {
    const past_run *run;
    const char *settings;      /* those that must be equal for costs to be comparable */
    double seconds, low, high; /* the median and its interval; NAN where the cell failed */
    double yardstick;
    shift change; /* the logarithm of its time over the reference's, or NAN */
    int64_t signals[SIGNAL_COUNT];
    double value_leeway;
} past_cell;

/* One cell, with one problem, through all runs. */
typedef struct trend {
    const char *name;
    GArray *cells;      /* in the order of their commits */
    GPtrArray *strands; /* of the main line; see strands.h */
} trend;
