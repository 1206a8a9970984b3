/* What `compare` and `ab` share. */
#pragma once

#include "cli.h"
#include "harness/tracking/comparison.h"

/* What `git bisect run` takes for a commit that cannot be tested. */
#define EXIT_UNTESTABLE ((exit_status)125)

typedef struct comparing {
    const char *operands[2];
    comparison_rules rules;
    bool json;
    bool markdown;
} comparing;

#define COMPARING_OPTIONS(shared)                                                                  \
    {OPTION("threshold", "PERCENT", PERCENT, (shared).rules.threshold,                             \
            "The least change in time that counts (5; in ab, 2)")},                                \
        {OPTION("exact-only", NULL, FLAG, (shared).rules.exact_only,                               \
                "Judge no times: only answers, memory, work and instructions")},                   \
        {OPTION("require-all", NULL, FLAG, (shared).rules.require_all,                             \
                "Fail if any cell of the old side is missing or is not wholly judged")},           \
        {OPTION("json", NULL, FLAG, (shared).json, "Print JSON")},                                 \
        {OPTION("markdown", NULL, FLAG, (shared).markdown, "Print Markdown, for a pull request")},

void comparing_parse(int argc, char **argv, comparing *shared, usage how);

/* Prints the comparison, and returns the exit status that it calls for. */
exit_status comparing_finish(const comparing *options, const results *before, const results *after);
