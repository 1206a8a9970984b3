/* The verdicts on the paper's claims. A claim of results/paper.json names a test, and gives it the
 * published figures and the tolerance. The test has a rule for each statement that the claim makes,
 * and each statement gets a line and a verdict of its own. */
#pragma once

#include "evidence.h"

/* docs/reproduction.md defines each. */
typedef enum verdict {
    VERDICT_REPRODUCED,
    VERDICT_DIFFERS,        /* on a machine or inputs that are not the author's */
    VERDICT_NOT_REPRODUCED, /* by a counterexample that hangs on neither */
    VERDICT_INCONCLUSIVE,
    VERDICT_NOT_TESTABLE, /* for want of an input, or since it was set from that very figure */
    VERDICT_NOT_RUN,
    VERDICTS
} verdict;

typedef struct judgement {
    const published_claim *claim;
    const char *number; /* the claim's, with a letter if it makes several statements */
    const char *rule;
    verdict verdict;
    GString *statement; /* in words made from the figures that it is judged against */
    GString *measured;
    GString *why;    /* what the measurement does not say by itself */
    GString *remedy; /* of VERDICT_NOT_RUN: the command that would run it, and what it needs */
} judgement;

/* Adds a sentence, as printf() would write it. */
#define say(text, ...)                                                                             \
    g_string_append_printf(g_string_append(text, (text)->len ? " " : ""), __VA_ARGS__)
/* Sets the verdict, and adds a sentence to `why`. */
#define conclude(ruling, reached, ...)                                                             \
    ((ruling)->verdict = (reached), say((ruling)->why, __VA_ARGS__))
#define not_run(ruling, command, ...)                                                              \
    (g_string_assign((ruling)->remedy, command), conclude(ruling, VERDICT_NOT_RUN, __VA_ARGS__))

#define RUN_DEFAULT "make -f Makefile.repro"
#define RUN_LONGER RUN_DEFAULT " TIME=1h"
#define RUN_WITH_PYTORCH RUN_DEFAULT " TORCH=1"

/* The verdict on a figure that lies in `measured`, and should lie from `low` to `high`. */
verdict verdict_in_range(ratio measured, double low, double high);
/* That no timed row was measured at full size, and what that would take. */
void not_timed(const paper_evidence *all, judgement *ruling);

typedef struct statement_rule {
    const char *test;
    /* The verdict starts as VERDICT_INCONCLUSIVE. */
    void (*judge)(const paper_evidence *all, judgement *ruling);
    const char *figures[4]; /* those of CLAIM_FIGURES that it needs */
    const char *words;      /* it is reproduced if this holds */
} statement_rule;

#define ILP_TEST "ilp-ahead" /* whose statements are in two files */

/* Each file of claims/ lists its own, and ends the list with one that has no test. */
extern const statement_rule memory_rules[], speed_rules[], answer_rules[], greedy_rules[],
    ilp_rules[];

/* Fails on a claim whose test is unknown or lacks a figure, before a run is spent on it. */
bool check_claims(const paper_file *paper, GError **error);
/* A `judgement` for each statement of the run's paper.json, in its order. */
GArray *judge_claims(const paper_evidence *all);
const char *verdict_words(verdict reached);
