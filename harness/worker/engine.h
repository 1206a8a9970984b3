/* How a worker makes one solver solve: by a call into libknap, or through an outside program. */
#pragma once

#include "harness/base/process.h"
#include "harness/plan/problem_kind.h"

#include <stdio.h>
#include <sys/types.h>

/* One round's problem and settings, and the latest answer. */
typedef struct solving {
    any_problem posed;
    record *result; /* holds the settings, and takes the outcome */
    unsigned char *chosen;
    /* Of the latest solve, if another process ran it; else NAN. */
    double cpu_seconds, round_trip_seconds;
    json_t *files; /* the paths that an outside solver is made of */
    FILE *news;    /* where a solve that is watched says how it is going; else NULL */
} solving;

typedef struct engine engine;
struct engine {
    /* Gets ready and sets the limits. `load` is the protocol's request. Returns the process whose
     * memory counts, or 0 after a failure. */
    pid_t (*load)(engine *self, const json_t *load, solving *current);
    /* Solves once and returns the seconds. With `probe` it also notes what memory it can. */
    double (*solve)(engine *self, solving *current, bool probe);
    /* So far, by all the processes that the solver runs in. */
    process_usage (*usage)(void);
    void (*free)(engine *self);
};

engine *builtin_engine_new(const contender *ours);
engine *external_engine_new(char **command);

/* Ends the cell with an error from child.h. */
void record_child_fault(record *result, const GError *fault);

/* A solver that keeps its own deadline gets this long before it is stopped from outside. */
static inline double hard_time_limit(double time_limit) {
    return 1.1 * time_limit + 2;
}

/* Start-up and parsing are outside the time limit, but not without end. */
static inline double load_time_limit(double time_limit) {
    return MAX(time_limit, 120);
}
