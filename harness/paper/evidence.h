/* What records say in the paper's terms. Its tables and verdicts both read them through these,
 * so that they agree. */
#pragma once

#include "harness/records/timings.h"
#include "paper.h"

/* It ran to its end with an answer. The best set so far, at a limit, is not one. */
bool is_answered(const record *result);
/* NAN for a count or a mean that was not measured. */
double known(double measurement);
/* The ratio of median times; all NAN unless both are timed. */
ratio times_as_long(const record *result, const record *baseline);

/* The least and the most of some figures. Start from TALLY_EMPTY. */
typedef struct tally {
    int64_t count;
    double least, most;
    const record *least_at, *most_at;
} tally;

#define TALLY_EMPTY ((tally){.least = NAN, .most = NAN})
/* Passes over a NAN. */
void tally_add(tally *figures, double figure, const record *where);

/* A size that follows the capacity, multiplied back to the paper's. */
double at_full_size(const record *result, int64_t size);
/* All its large blocks are whole rows, as PyTorch's and its ports' are. hirschberg-simd holds one
 * row or two, by W. */
bool can_multiply_back(const record *result);
/* Its peak at full size, as measured there or multiplied back; NAN where that could be more than 2%
 * off. It may be NULL. */
double full_size_peak(const record *result);
double bytes_per_unit(const record *result);
/* It was refused memory, and would have been on the paper's machine too. */
bool exceeds_limit(const paper_evidence *all, const record *result);
/* It has a peak at full size, or exceeded the limit. It may be NULL. */
bool has_size(const paper_evidence *all, const record *result);
/* Which of two records of one row to show: one that has a size, and then the nearer to full size.
 * Any record outranks NULL. */
bool outranks(const paper_evidence *all, const record *result, const record *other);
/* The solver's weighed record with this many items that outranks the rest; or NULL. */
const record *nearest_full_size(const paper_evidence *all, int64_t items, const char *solver);

/* The row of paper.json that the record measured, at any divisor. For another problem it is a row
 * with no items, which is assumed. */
const paper_row *row_of(const paper_evidence *all, const record *result);

/* It is of a timed row at full size, within the capacities that the claim is about. */
bool is_timed_at_full_size(const paper_evidence *all, const record *result,
                           const published_claim *claim);
/* Its answer misses the optimum or the capacity by so much that its cost is not that of a solve. */
bool is_far_wrong(const record *result);

/* "our port, at 1/64" or "PyTorch's code, full size". */
const char *basis_words(const record *result);
/* "full size" or "1/64". */
formatted scale_words(const record *result);
/* "4 KiB pages", "touched memory", ...; or that what was asked for was not obtained. */
const char *page_words(const record *result);

/* The paper's four solvers, as our ports and as PyTorch's own code. */
typedef struct implementation {
    const char *name;
    const char *dp, *hirschberg, *ilp, *greedy;
} implementation;

enum {
    PORTS,
    PYTORCH,
    IMPLEMENTATIONS
};
extern const implementation implementations[IMPLEMENTATIONS];
