/* The two things that `ab` compares: each a revision, the working tree, a knapbench program or a
 * solver. */
#pragma once

#include "project.h"

/* In place of a revision. */
#define WORKING_TREE "."

typedef struct ab_side {
    const char *text; /* as typed */
    bool is_revision;
    char *commit; /* NULL for the working tree */
    revision *built;
    char *program;    /* a knapbench that was built already */
    char *solvers[2]; /* the one that stands in for the suite's, if either side is a solver */
} ab_side;

void ab_side_clear(ab_side *one);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ab_side, ab_side_clear)

/* What is compared where the user names less than two sides: during a bisection, its first good
 * commit with HEAD; otherwise the one side, or HEAD, with the working tree. */
void sides_complete(ab_side *const sides[2]);

/* Finds out what each side's `text` names. */
bool sides_find(ab_side *const sides[2], const plan_options *options, GError **error);

/* For the plans of two solvers. Gives the cells of each problem one name. */
void sides_pair_cells(plan *const plans[2]);

/* Each solver counts its work in a unit of its own, so between two of them the counts are dropped.
 */
void sides_drop_unlike_counts(plan *const plans[2]);
