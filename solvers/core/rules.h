/* The handles by which tests take `core` apart. Each rule only saves work, so the value found is
 * the same with any of them off, and with any threshold lowered. In the library that ships they
 * are all constants. With CORE_TESTING defined, solvers/tests/core/ supplies them. */
#ifndef KNAP_CORE_RULES_H
#define KNAP_CORE_RULES_H

#include <stdbool.h>
#include <stdint.h>

/* docs/core.md says what each does, and what it buys. */
// clang-format off
#define CORE_RULES(EACH) \
    EACH(ARENA) EACH(BAND) EACH(LAZY_SORTING) EACH(AIMED_SPLITS) EACH(ITEM_FIXING) \
    EACH(STATE_BOUND) EACH(COMPLETION) EACH(PAIRING) EACH(ITEM_DOMINANCE) EACH(BATCHES) \
    EACH(OVERRUN) EACH(NEAREST_ORDER) EACH(LARGEST_ORDER) EACH(DIVISORS) EACH(LATTICE) \
    EACH(CARDINALITY) EACH(COVER) EACH(STATE_COUNTS) EACH(GAPS) EACH(TRIALS) EACH(DIAGRAMS) EACH(HALVES) \
    EACH(NEIGHBOURHOODS) EACH(TABLE)
// clang-format on

#define CORE_RULE_NAME(name) CORE_RULE_##name,
typedef enum core_rule {
    CORE_RULES(CORE_RULE_NAME) CORE_RULE_COUNT
} core_rule;

#ifdef CORE_TESTING
bool core_uses(core_rule rule);
int64_t core_threshold(const char *name, int64_t usual, int64_t least);
/* Ask last, where the rule would be applied: tests count the questions. */
#define CORE_USES(rule) core_uses(CORE_RULE_##rule)
/* A constant that tests may lower, as far as `least`. */
#define CORE_THRESHOLD(name, least) ((uint64_t)core_threshold(#name, name, least))
/* A call to one of the functions of check.h. */
#define CORE_CHECK(call) call
#else
#define CORE_USES(rule) true
#define CORE_THRESHOLD(name, least) ((uint64_t)(name))
#define CORE_CHECK(call) ((void)0)
#endif

#endif
