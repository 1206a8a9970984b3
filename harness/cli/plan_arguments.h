/* The options and messages that `solve`, `run` and `ab` share. */
#pragma once

#include "cli.h"
#include "harness/plan/plan.h"

#define SOLVING_OPTIONS(chosen)                                                                    \
    {OPTION("solver", "A,B", NAMES, (chosen).solvers,                                              \
            "The solvers to use; see 'knapbench solvers'. py:FILE:FUNCTION is one in Python")},    \
        {OPTION("external", "NAME=COMMAND", TEXTS, (chosen).externals,                             \
                "Make a program a solver; may be repeated")},                                      \
        {OPTION("budget", "X", TEXT, (chosen).budget,                                              \
                "The memory budget: a share such as 0.3 or, where sizes are in bytes, a size "     \
                "such as 12GiB")},                                                                 \
        {OPTION(                                                                                   \
            "scale", "N|exact", TEXT, (chosen).scale,                                              \
            "Multiply sizes by N and round them, as PyTorch does with 10000, or round nothing")},  \
        {OPTION("threads", "N", WHOLE, (chosen).how.threads,                                       \
                "The most threads for one solve (1)"),                                             \
         1, MOST_THREADS},                                                                         \
        {OPTION("memory-limit", "SIZE", BYTES, (chosen).how.memory_limit,                          \
                "The most memory for one solve (3/4 of the machine's)")},                          \
        {OPTION("time-limit", "SECONDS", POSITIVE, (chosen).how.time_limit,                        \
                "The most time for one solve (600)")},                                             \
        {OPTION("pages", "KIND", TEXT, (chosen).how.pages,                                         \
                "small forbids huge pages, huge asks for them, and touched lends memory used "     \
                "before"),                                                                         \
         .choices = page_kinds},

#define PLAN_OPTIONS(chosen)                                                                       \
    SOLVING_OPTIONS(chosen){OPTION("strict", NULL, FLAG, (chosen).strict,                          \
                                   "Exit with 1 if any solver is wrong, crashes or is skipped")},

void plan_arguments_clear(plan_options *chosen);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(plan_options, plan_arguments_clear)

/* A cell's status and its reason, on standard error. */
void print_outcome(const record *result);

/* Prints each cell that crashed, answered wrongly or claimed a false time. EXIT_FINDING for a fault
 * of one of ours, or with --strict of any. */
exit_status plan_print_faults(const plan *work);
