/* A plan is every cell of a run, in order, with the problems that they solve. */
#pragma once

#include "graph_problem.h"

#define MOST_REPETITIONS 1000000
#define MOST_THREADS 1024
/* The group of instance files that are named on the command line. */
#define PLAN_FILES_GROUP "files"

/* How to measure. Zero, or NULL, leaves a setting open. */
typedef struct method {
    int64_t repetitions;
    int64_t rounds;
    double round_seconds; /* a round's repetitions are cut to about this long */
    bool once;            /* one solve gives the memory, the answer and its round's only sample */
    bool shared_worker;   /* for answers alone: cells reuse one process for each solver */
    bool audit;           /* also find the optimum before rounding, and shrink failures */
    bool instructions;    /* also count them, under Valgrind */
    bool fresh_memory; /* a table solver's blocks go back to the kernel, however small they are */
    bool probe_memory; /* each round warms memory up, and measures the cost of touching it */
    double stop_below, stop_above; /* for two solvers; see run/pairs.h */
    int64_t threads;
    const char *pages;
    int64_t memory_limit;
    double time_limit;
} method;

/* What the user asked for on the command line. It overrides a suite. */
typedef struct plan_options {
    char **solvers;   /* names, or NULL */
    char **externals; /* "NAME=COMMAND", or NULL */
    /* A project's solvers, as {NAME: TEXT}, or NULL; and where they are built, once they are. */
    json_t *own_solvers;
    const char *checkout;
    const char *budget;
    const char *scale;
    const char *instances;  /* the folder for a suite's "files", if not the suite's own */
    const char *paper;      /* a file in place of the shipped paper.json, or NULL */
    bool strict;            /* any solver's wrong, crashed or skipped cell fails the command */
    char **groups;          /* the only ones of a suite to run, or NULL */
    int64_t machine_memory; /* plan as if the machine had this much; 0 for what it has */
    double seconds;         /* the time that a suite with "fit" may take; 0 for its default */
    const char *out;        /* the run's folder, or NULL */
    /* For a folder of instances, or NULL: patterns for its files and their classes, and a table. */
    const char *match, *classes, *optima;
    method how;
} plan_options;

/* The solvers that are compared on one problem. They take turns, and stay in one shard. */
typedef struct contest {
    any_problem posed;
    GPtrArray *cells; /* borrowed */
    /* What solvers apart from the timed ones have found; see referee.h. */
    bool referenced, second_asked;
    int64_t optimum, real_optimum;
    int64_t best_value;           /* of any set that fits, in any round */
    const char *reference_helper; /* the solver that the reference handed work to, or NULL */
    const char *confirmed_by;
} contest;

/* One solver, one problem and one set of settings. */
typedef struct cell {
    cell_spec spec; /* as asked; in the record, an outside solver may correct its threads */
    record *record;
    const contender *solver;
    contest *contest;
    need need;
    const struct cell *baseline; /* with which it may stop early, or NULL */
} cell;

typedef struct plan {
    GPtrArray *cells;
    GPtrArray *records; /* the cells', borrowed */
    GPtrArray *contests;
    GPtrArray *contenders;
    GPtrArray *instances;
    GPtrArray *offered_groups; /* the names in every suite, whether chosen or not */
    GHashTable *contests_by_name;
    json_t *context;      /* what the run stores of it, the ledger (see ledger.h) included */
    plan_options options; /* borrows the caller's strings */
    knap_isa max_isa;     /* from KNAPBENCH_ISA */
    int64_t spare_memory;
    /* When spare rounds end, on the monotonic clock, or 0; and the time that they get even if other
     * cells have run past that. See run/pairs.h. */
    double spare_rounds_until, least_spare_seconds;
    /* While a shipped suite is added, PyTorch's solvers get no cells if it is not installed. The
     * context names them under NOT_INSTALLED_KEY. */
    bool omits_missing_solvers;
} plan;

/* An empty plan; suite.h fills it. NULL on error. */
plan *plan_new(const plan_options *options, GError **error);
void plan_free(plan *work);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(plan, plan_free)

/* One problem and the solvers to run on it. */
typedef struct plan_entry {
    const char *name; /* what follows "SOLVER/" */
    const char *group;
    const char *role; /* NULL: the group's name */
    const char *label;
    const char *problem_class; /* or NULL */
    const char *budget;
    const char *scale;
    int64_t divisor;
    int64_t seed;
    const char *const *solvers;
    bool by_default; /* nobody named the solvers, so those that would take long may be left out */
    method how;
} plan_entry;

/* Entries of one name and one problem share a contest. Another problem gets "#2" after its name,
 * and so do other settings for a solver that the contest already has. */
bool plan_add(plan *work, const plan_entry *entry, any_problem posed, GError **error);
/* The same for one of the plan's `instances`, as a knapsack. */
bool plan_add_instance(plan *work, const plan_entry *entry, const instance *source, GError **error);
/* The same for a graph, whose budget is its peak; without one, the least peak is sought. */
bool plan_add_graph(plan *work, const plan_entry *entry, step_graph *graph, GError **error);

/* Removes every cell whose name, which is interned, is not among these. */
void plan_keep_cells(plan *work, GPtrArray *names);

/* Differs if any cell's problem, solver or settings do. */
char *plan_digest(const plan *work);

/* Their cells, borrowed, in order. */
GPtrArray *contests_cells(const GPtrArray *contests);

/* The timed repetitions in its next round; 0 for a cell that is solved once. */
int64_t cell_round_repetitions(const cell *entry);

/* A cell outside the plan, for one quick answer under the limits of `origin`. The caller frees its
 * record. */
cell cell_aside(const cell *origin, const contender *solver, contest *rivals);

/* What a cell's "pages" may be, up to a NULL. docs/measuring.md defines them. */
extern const char *const page_kinds[];
