/* Measures two programs on the same cells in turns, so that whatever the machine does in the
 * meantime falls on both alike.
 *
 * A shared machine's speed moves within milliseconds, so the sides alternate in short bursts on one
 * processor. Each process has its own luck with the layout of memory, so a round is one fresh pair
 * of workers, and the rounds are the units of the test. A round's value is the median
 * change over its pairs of samples. The order of the cells, and the side that starts, are random.
 *
 * The sides alternate whole rounds instead, which is less sharp, if a cell is solved once, if a
 * side is a knapbench too old to take turns, or if a solver with PyTorch meets another build of
 * knapbench without --fresh. */
#pragma once

#include "comparison.h"
#include "harness/plan/plan.h"

typedef struct side {
    plan *work;          /* both sides' plans have the same problems, in the same order */
    const char *program; /* the knapbench whose workers measure; NULL for this one */
} side;

typedef struct interleaving {
    /* A cell gets more rounds while its standard error is above this or, if this is 0, while its
     * verdict by the rules is open. */
    double wanted_error;
    comparison_rules rules;
    int64_t least_rounds;
    double seconds; /* after which none gets more */
    bool fresh;     /* PyTorch starts anew for each problem, and not only for each round */
} interleaving;

bool interleave(const side sides[2], interleaving how, GError **error);
