/* A problem is an instance made whole. libknap does the rounding. */
#ifndef GENERATORS_PROBLEM_H
#define GENERATORS_PROBLEM_H

#include "instance.h"
#include "knap.h"

typedef struct problem {
    knap_problem whole;
    const instance *source; /* borrowed */
    double budget;          /* in the unit of the instance's `memory` */
    int64_t budget_bytes;   /* the same in bytes, or -1 if that is not known */
    double scale;           /* weight units per unit of `memory` */
    int64_t whole_scale;    /* the same, if it makes every size whole as it is; else 0 */
    bool rounded;    /* sizes went to the nearest unit, so a set may exceed the real budget */
    bool in_bytes;   /* the weights are bytes */
    int value_shift; /* value = runtime x 2^value_shift; 0 for whole runtimes */
    stated_optimum optimum; /* the instance's, if this is the problem that it was stated for */
} problem;

/* `budget` and `scale` are as the user typed them ("0.3", "12GiB"; "10000", "exact"), or NULL for
 * the instance's own. NULL on error. */
problem *problem_make(const instance *source, const char *budget, const char *scale,
                      GError **error);
void problem_free(problem *made);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(problem, problem_free)

/* The capacity that another budget has at this problem's scale, or -1 past 64 bits. */
int64_t problem_capacity_at(const problem *made, number budget);
/* The budget whose capacity is `weight` or, where doubles are too coarse for that, just above. */
number problem_budget_for(const problem *made, int64_t weight);

/* The set's real size as a share of the real budget, less 1: positive if it is over. It uses
 * `bytes` where the instance has them. A set that exceeds a budget of 0 gives DBL_MAX. */
double problem_real_excess(const problem *made, const unsigned char *chosen);

/* The number of seeded random items that the set does not save. */
size_t problem_random_recomputed(const problem *made, const unsigned char *chosen);

/* A value of the problem in the instance's unit of runtime; as JSON, whole for whole runtimes. */
double problem_runtime(const problem *made, int64_t value);
json_t *problem_runtime_to_json(const problem *made, int64_t value);
char *problem_runtime_text(const problem *made, int64_t value);

/* The set's runtime in the instance's unit: an integer for whole runtimes, else a real. */
json_t *problem_runtime_saved(const problem *made, const unsigned char *chosen);

#endif
