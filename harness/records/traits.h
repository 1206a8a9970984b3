/* What a report may know of a solver, in place of its name. It is stored with the results. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

#define SOLVER_COLOURS 6

typedef struct solver_traits {
    bool follows_capacity; /* its time and memory do: it is a table solver */
    bool is_built_in;
    bool is_pytorch;   /* PyTorch's own code */
    bool rounds_sizes; /* itself; for any other solver the rounding is the harness's */
    bool is_heuristic;
    bool plans_for_peak;          /* of a real training step, and not for a budget */
    bool is_default;              /* the one that others are compared with */
    const char *pytorch_function; /* that it is, or is a port of; interned, or NULL */
    int colour;                   /* from 1 to SOLVER_COLOURS; 0 if it has none of its own */
} solver_traits;

/* Of a solver that we ship; all zero for any other. */
solver_traits traits_by_name(const char *solver);
/* The same for the share that it may fall short by, which old records do not state. */
double precision_by_name(const char *solver);

json_t *traits_to_json(solver_traits traits);
/* Keeps them in a run's context, under "solvers". */
void traits_store(json_t *context, const char *solver, solver_traits traits);
/* Whatever the context lacks is as traits_by_name() gives it. */
solver_traits traits_stored(const json_t *context, const char *solver);
