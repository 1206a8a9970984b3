/* The share of dp's time that the new solver saves, measured in pairs. */
#pragma once

#include "evidence.h"

/* The two solvers of one implementation on one problem. */
typedef struct pairing {
    const record *dp, *hirschberg; /* both NULL unless both were timed */
    ratio saved;                   /* with its 95% interval */
    size_t pairs; /* 0 where the rounds do not pair up, and the medians are compared */
} pairing;

pairing pairing_of(const GPtrArray *row, const implementation *code);
/* Those of the timing and speedup groups, as an array of `pairing`. */
GArray *all_pairings(const paper_evidence *all, const implementation *code);

/* What the two solvers really got, which "default" leaves to the machine. */
typedef enum memory_kind {
    MEMORY_SMALL_PAGES,
    MEMORY_HUGE_PAGES,
    MEMORY_TOUCHED,
    MEMORY_KINDS /* they did not get what was asked for, or it is not known */
} memory_kind;

memory_kind memory_kind_of(const paper_evidence *all, const pairing *both);
extern const char *const memory_kind_words[MEMORY_KINDS];

/* The claim about the saving; without one, its figures are unstated. */
#define SAVING_TEST "paired-saving"
const published_claim *saving_claim(const paper_file *paper);
