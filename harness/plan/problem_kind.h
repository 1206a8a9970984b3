/* All that the runner, the worker and the checker know of a problem. Whatever its kind, an answer
 * is a set of its items, given as one byte for each. The kinds are in knapsack.c, graph_problem.c
 * and step_problem.c. */
#pragma once

#include "contender.h"
#include "generators/problem.h"
#include "harness/records/record.h"

/* A set's weight and value, which stop at the ends of 64 bits. */
typedef struct totals {
    int64_t weight, value;
    bool fits;
} totals;

/* What one solve will take. */
typedef struct need {
    size_t bytes;        /* the most at once; 0 unless it is known beforehand */
    double seconds;      /* on a nominal machine, in memory that has been touched before */
    double touched;      /* the bytes that it allocates in all */
    double load_seconds; /* before the first solve of each round, on the same machine */
} need;

typedef struct any_problem {
    const struct problem_kind *kind;
    void *body; /* NULL where there is no problem */
    size_t items;
} any_problem;

typedef struct problem_kind {
    const char *name;
    /* Its keys in the "load" request, and the problem that a worker reads from them. */
    json_t *(*serialise)(const void *body, bool for_outside_solver);
    any_problem (*parse)(const json_t *load);
    /* Sets the digest, and the other fields of ROLE_PROBLEM that follow from it. */
    void (*describe)(const void *body, cell_spec *spec);
    /* Judges a set, and shares no code with any solver. With `round`, the record of the solve, it
     * also goes by what was measured there, and notes what else the set shows. */
    totals (*evaluate)(const void *body, const unsigned char *chosen, record *round);
    need (*forecast)(const void *body, const contender *solver, int64_t threads);
    /* The name of the solver that finds the optimum, or of the one that confirms it; or NULL. */
    const char *(*reference)(bool second);
    void (*free)(void *body);

    /* The rest are NULL where the kind has no such thing. */

    /* One solve by a solver of ours. It may end `round` with an outcome that only this kind has. */
    knap_status (*solve)(const void *body, const contender *ours, const knap_options *options,
                         unsigned char *chosen, knap_result *solved, record *round);
    /* Notes what an outside solver's reply to "load" says it measured. */
    void (*note_loaded)(const json_t *reply, record *round);
    /* Whether "out of memory" is the problem's answer, and not a refusal of the solver. */
    bool (*has_no_answer)(const record *round);
    /* Whether a solver that states a precision rounds nothing on the way to this value. */
    bool (*is_exact_here)(const void *body, const contender *solver, int64_t value);
    any_problem (*unrounded)(const void *body);
} problem_kind;

extern const problem_kind knapsack_kind;
/* Takes `made`, which may be NULL. */
any_problem knapsack_problem(problem *made);

static inline void any_problem_clear(any_problem *posed) {
    posed->kind->free(posed->body);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(any_problem, any_problem_clear)
