/* What a test build verifies as `core` runs (rules.h). solvers/tests/core/checker.c does so with an
 * oracle of its own, and fails the test at the first step that breaks one of these promises. */
#ifndef KNAP_CORE_CHECK_H
#define KNAP_CORE_CHECK_H

#include "search.h"

/* Notes the problem of a search that is about to reorder it. */
void core_check_opening(const core_search *search, const core_subproblem *problem);

/* The states are in order and agree with their trails, the queue's totals are right, and some
 * state can still become an optimal set if one reaches the target. */
void core_check_search(const core_search *search);

/* If the optimum of `whole` is at least the wish, `part` has the same. */
void core_check_part(const core_subproblem *whole, const core_subproblem *part, int64_t wish);

/* The same, where the whole is the problem that was given. */
void core_check_open(const knap_problem *problem, const core_subproblem *open, int64_t wish);

/* If the optimum beats the best set, it lies between the target and the upper bound. */
void core_check_bounds(const core_goal *goal, const core_subproblem *open);

/* No set reaches the target. */
void core_check_proven(const core_goal *goal, const core_subproblem *problem);

#endif
