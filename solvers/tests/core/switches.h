/* What a test build of `core` reads its rules and thresholds from (core/rules.h). */
#ifndef KNAP_TESTS_CORE_SWITCHES_H
#define KNAP_TESTS_CORE_SWITCHES_H

#include "core/rules.h"

typedef struct switchboard {
    uint32_t rules_off;     /* a bit for each */
    uint64_t lowered_share; /* one threshold in this many is lowered; 0 for none */
    uint64_t seed;          /* picks which, and how far */
    bool checks;            /* whether checker.c checks anything */
    const char *broken;     /* the first promise that it found broken */
    uint64_t asked[CORE_RULE_COUNT];
} switchboard;

extern switchboard switches;
extern const char *const rule_names[CORE_RULE_COUNT];

#endif
