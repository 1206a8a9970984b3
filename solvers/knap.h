/* libknap: solvers for the 0/1 knapsack problem in 64-bit integers.
 *
 *     knap_problem problem = {count, weights, values, capacity};
 *     knap_result result = KNAP_RESULT_INIT;
 *     knap_status status = knap_solve(knap_default_solver(), &problem, NULL, chosen, &result);
 *
 * The library has no mutable globals, does no I/O and never exits, so any number of threads may
 * call it at once. No solver returns a set heavier than the capacity, and a finished solve gives
 * the same set at any thread count and instruction set.
 */
#ifndef KNAP_H
#define KNAP_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define KNAP_API __attribute__((visibility("default")))

typedef enum knap_status {
    KNAP_OK = 0,
    KNAP_OUT_OF_MEMORY = 1, /* the allocator or `memory_limit` refused a request */
    KNAP_TIMEOUT = 2,       /* `time_limit` passed, or `stop` was set */
    KNAP_INVALID = 3,       /* a negative weight or capacity, a null pointer, a wrong struct_size */
    KNAP_OVERFLOW = 4,      /* the positive values add up past INT64_MAX; see also Rounding */
    KNAP_FAILED = 5,        /* an outside library gave no usable answer */
    KNAP_OVER_LIMIT = 6     /* no plan was found that fits; see knap_graph.h */
} knap_status;

/* Weights and the capacity are at least 0. An item of value 0 or less is never chosen. */
typedef struct knap_problem {
    size_t count;
    const int64_t *weights;
    const int64_t *values;
    int64_t capacity;
} knap_problem;

/* `allocate` returns memory aligned to KNAP_ALIGNMENT, or NULL to refuse. `release` is told the
 * size that was asked for. Both are called only from the thread that called the library. */
#define KNAP_ALIGNMENT 64
typedef struct knap_allocator {
    void *(*allocate)(void *context, size_t bytes);
    void (*release)(void *context, void *block, size_t bytes);
    void *context;
} knap_allocator;

typedef enum knap_isa {
    KNAP_ISA_BEST = 0,
    KNAP_ISA_PORTABLE = 1,
    KNAP_ISA_AVX2 = 2,
    KNAP_ISA_AVX512 = 3
} knap_isa;

/* Where a search stands. Later versions only append fields. */
typedef struct knap_progress {
    int64_t value; /* of the best set so far */
    int64_t bound; /* proven: no set is worth more */
    size_t held_bytes;
} knap_progress;
/* A solver that proves bounds as it goes calls this from the calling thread, up to thousands of
 * times a second. An easy problem is solved without a call. */
typedef void knap_progress_receiver(void *context, const knap_progress *progress);

/* Start from KNAP_OPTIONS_INIT. Zero is every field's default. Later versions only append fields,
 * and `struct_size` tells the library which ones the caller knows. */
typedef struct knap_options {
    size_t struct_size;
    const knap_allocator *allocator; /* NULL: the C library's */
    size_t memory_limit;             /* bytes held at once; 0: no limit */
    double time_limit;               /* seconds; 0: no limit */
    int threads;                     /* the most to use; 0: one */
    knap_isa max_isa;                /* the widest instruction set to use */
    /* Set it to 1, from a signal handler or atomically from another thread, and the solve ends as
     * at its time limit. `ilp` does not look at it. */
    const volatile int *stop;
    knap_progress_receiver *on_progress;
    void *progress_context;
} knap_options;
#define KNAP_OPTIONS_INIT                                                                          \
    { sizeof(knap_options), NULL, 0, 0.0, 0, KNAP_ISA_BEST, NULL, NULL, NULL }

typedef struct knap_solver knap_solver;

/* Start from KNAP_RESULT_INIT. It grows as knap_options does. */
typedef struct knap_result {
    size_t struct_size;
    int64_t value;        /* of the chosen set */
    int64_t weight;       /* of the chosen set */
    int64_t bound;        /* proven: no set is worth more. INT64_MAX if the solver proves nothing */
    uint64_t work;        /* cells updated or states visited; the same on every machine */
    size_t peak_bytes;    /* the most held at once */
    size_t refused_bytes; /* what would have been held had a refused request been granted, or 0 */
    knap_isa isa;         /* the kernels that ran */
    const knap_solver *handed_to; /* another solver that did part of the work, or NULL */
} knap_result;
#define KNAP_RESULT_INIT                                                                           \
    { sizeof(knap_result), 0, 0, 0, 0, 0, 0, KNAP_ISA_PORTABLE, NULL }

/* Solvers by position, then NULL. */
KNAP_API const knap_solver *knap_solver_at(size_t index);
/* By name or by PyTorch's function name; NULL if there is none. */
KNAP_API const knap_solver *knap_find_solver(const char *name);
KNAP_API const knap_solver *knap_default_solver(void);

KNAP_API const char *knap_solver_name(const knap_solver *solver);
/* PyTorch's name for it, or NULL. */
KNAP_API const char *knap_solver_alias(const knap_solver *solver);
KNAP_API const char *knap_solver_summary(const knap_solver *solver);
/* How far it may fall short, as a share of the optimum: 0 if exact, 1 for a heuristic. */
KNAP_API double knap_solver_precision(const knap_solver *solver);

/* Sets chosen[i] to 1 or 0 for each item. `options` and `result` may be NULL. After
 * KNAP_OUT_OF_MEMORY or KNAP_TIMEOUT, `chosen` is the best set found, which may be empty. */
KNAP_API knap_status knap_solve(const knap_solver *solver, const knap_problem *problem,
                                const knap_options *options, unsigned char *chosen,
                                knap_result *result);

/* The most that knap_solve will hold, for a table solver. SIZE_MAX if that overflows; 0 for a
 * solver whose need is not known beforehand. */
KNAP_API size_t knap_memory_needed(const knap_solver *solver, const knap_problem *problem,
                                   const knap_options *options);

/* The best value at every capacity up to the problem's: the undominated (weight, value) pairs,
 * both rising, from weight 0. The points are valid during the call to `receive`. */
typedef struct knap_point {
    int64_t weight;
    int64_t value;
} knap_point;
typedef void knap_frontier_receiver(void *context, const knap_point *points, size_t count);
KNAP_API knap_status knap_frontier(const knap_problem *problem, const knap_options *options,
                                   knap_frontier_receiver *receive, void *context);

/* Rounding: from real sizes, runtimes and a budget to a knap_problem. */

typedef struct knap_numbers {
    size_t count;
    const double *real;
    const int64_t *whole; /* the same, exact past 2^53, if all are whole; else NULL */
} knap_numbers;

typedef struct knap_budget {
    double real;   /* in the unit of the sizes */
    int64_t whole; /* the same, exact past 2^53, if it is whole; or 0 to use `real` */
} knap_budget;

typedef struct knap_scale {
    double real;   /* weight units per unit of size */
    int64_t whole; /* the same, if it makes every size whole as it is; else 0 */
    int rounded;   /* sizes went to the nearest unit, so a set may exceed the real budget */
} knap_scale;

/* After an error, `*fault` is the index of the first item at fault, or one of these. `fault` may be
 * NULL. KNAP_INVALID is for a number that is not finite, or a negative size, budget or factor. */
#define KNAP_FAULT_BUDGET SIZE_MAX
#define KNAP_FAULT_TOTAL (SIZE_MAX - 1)    /* the real numbers add up past DBL_MAX */
#define KNAP_FAULT_ARGUMENT (SIZE_MAX - 2) /* a null pointer or a bad factor */

/* Each weight is size x `factor`, rounded half to even. With KNAP_EXACT, the library picks a scale
 * at which no set that fits exceeds the budget. KNAP_OVERFLOW for an item leaves the result
 * complete, with INT64_MAX for each weight past 64 bits. */
#define KNAP_PYTORCH_SCALE 10000
#define KNAP_EXACT 0
KNAP_API knap_status knap_make_weights(const knap_numbers *sizes, knap_budget budget, double factor,
                                       int64_t *weights, knap_scale *scale, size_t *fault);

/* A budget's capacity; -1 if it is past 64 bits or an argument is invalid. At a whole scale it is
 * floor(budget x scale) of the budget as written in decimal, so 0.29 x 100 is 29. */
KNAP_API int64_t knap_capacity_at(const knap_scale *scale, knap_budget budget);

/* Each value is runtime x 2^shift. Whole runtimes stay as they are, and give KNAP_OVERFLOW at the
 * item that takes their positive total past 64 bits; set `whole` to NULL to scale them instead. */
KNAP_API knap_status knap_make_values(const knap_numbers *runtimes, int64_t *values, int *shift,
                                      size_t *fault);

KNAP_API const char *knap_status_name(knap_status status);
KNAP_API const char *knap_isa_name(knap_isa isa);
KNAP_API const char *knap_version(void);

#ifdef __cplusplus
}
#endif

#endif
