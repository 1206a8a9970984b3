/* Every solver that the harness can run, by name: libknap's, ilp, PyTorch's and the user's. */
#pragma once

#include "generators/error.h"
#include "harness/records/record.h"
#include "knap_graph.h"

#define PLANNER "planner"
#define EXACT_PLANNER "exact-planner"

typedef knap_status graph_planner(const knap_graph *graph, int64_t limit,
                                  const knap_options *options, unsigned char *saved,
                                  knap_graph_result *result);

typedef struct contender {
    char *name;
    const char *kind; /* of the problems that it takes; NULL for any */
    char *asked_as;   /* the text that a Python solver was made from; else NULL */
    char *summary;
    char **command;      /* NULL for one of ours */
    const char *folder;  /* the checkout in which a project's solver runs, interned; else NULL */
    const char *absence; /* why that checkout has no such solver, interned; else NULL */
    char *invocation;    /* its command and the variables that choose its code, for the ledger */
    const knap_solver *solver; /* ours, or our port of PyTorch's; else NULL */
    graph_planner *planner;    /* ours for graphs; else NULL */
    const char *entry_point;   /* the function of libknap that one solve is a call of, or NULL */
    solver_traits traits;
    json_t *recipe;     /* how a script can call it; see findings.h */
    bool loads_pytorch; /* so it takes seconds to start */
    bool is_external;   /* from --external */
    bool is_chosen;     /* so its name is taken */
} contender;

/* Ours, PyTorch's, and one for each "NAME=COMMAND" in `externals`, which may be NULL. The array
 * owns them. NULL on error. */
GPtrArray *contenders_new(char **externals, GError **error);

/* Adds a project's solver, which is "py:..." or a command, with paths relative to `checkout`. If
 * the checkout lacks it, or is NULL, it is added as absent. */
void contenders_add_own(GPtrArray *all, const char *name, const char *text, const char *checkout);

/* The names of libknap's own that are no heuristics, up to a NULL. The caller frees the list. */
const char **contenders_for_files(const GPtrArray *all);

/* It is one of PyTorch's knapsack solvers, and its Python has no PyTorch. */
bool contender_is_missing(const contender *solver);

/* libknap's solvers and then ilp; NULL past the last. */
const knap_solver *contender_ours_at(size_t index);

/* The one that `text` names. A Python solver (see python_solver.h) is added to `all` the first
 * time, with "#2" after its name if another has that. NULL on error. */
const contender *contenders_choose(GPtrArray *all, const char *text, GError **error);

/* By name, or by PyTorch's function name for one of ours. NULL on error. */
const contender *contenders_find(const GPtrArray *all, const char *name, GError **error);
