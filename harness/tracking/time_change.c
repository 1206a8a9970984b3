#include "time_change.h"

#include "harness/records/timings.h"

#include <math.h>

/* One of our samples is a single solve, where another program's is the mean of many. One interrupt
 * can double a short solve, so ours must also differ by this long, or by this factor. */
#define INTERRUPT_SECONDS 1e-3
#define BEYOND_INTERRUPTS 10

static shift log_level(const record *cell) {
    if (cell->aggregates.count > 1) {
        return shift_of_log_mean(cell->aggregates);
    }
    g_autoptr(GArray) units = record_units(cell);
    if (summarize(VALUES(units), units->len).minimum <= 0) {
        return (shift){NAN, NAN, NAN};
    }
    g_autoptr(GArray) logarithms = values_logarithms(units);
    return shift_of(VALUES(logarithms), logarithms->len);
}

shift time_change(const record *before, const record *after) {
    return shift_between(log_level(before), log_level(after));
}

/* The samples of one round, which lie together. */
typedef struct round_span {
    const sample *first;
    size_t count;
} round_span;

static round_span round_at(const record *cell, size_t start) {
    round_span span = {&g_array_index(cell->samples, sample, start), 1};
    while (start + span.count < cell->samples->len &&
           span.first[span.count].round == span.first->round) {
        span.count++;
    }
    return span;
}

/* Each sample is set against the other side's of the same turn and those next to it, so that one
 * disturbed solve spoils less. NAN if the clock saw no pair. */
static double round_change(round_span old, round_span new) {
    g_autoptr(GArray) changes = values_new();
    size_t count = MIN(old.count, new.count);
    for (size_t i = 0; i < count; i++) {
        for (size_t k = i - (i > 0); k <= i + 1 && k < count; k++) {
            double change = log(new.first[i].seconds / old.first[k].seconds);
            g_array_append_vals(changes, &change, isfinite(change));
        }
    }
    return values_median(VALUES(changes), changes->len);
}

GArray *round_changes(const record *before, const record *after) {
    GArray *changes = values_new();
    for (size_t i = 0, k = 0; i < before->samples->len && k < after->samples->len;) {
        round_span old = round_at(before, i);
        round_span new = round_at(after, k);
        double change = round_change(old, new);
        if (!isnan(change)) {
            g_array_append_val(changes, change);
        }
        i += old.count;
        k += new.count;
    }
    return changes;
}

shift time_change_paired(const record *before, const record *after) {
    g_autoptr(GArray) changes = round_changes(before, after);
    return shift_of(VALUES(changes), changes->len);
}

bool times_are_far_apart(const record *before, const record *after, double change) {
    const double rounding = 1e-9; /* of the logarithms, which must not hide an exact doubling */
    g_autoptr(GArray) quick = record_units(change > 0 ? before : after);
    g_autoptr(GArray) slow = record_units(change > 0 ? after : before);
    double below = summarize(VALUES(quick), quick->len).maximum;
    double above = summarize(VALUES(slow), slow->len).minimum;
    bool may_be_interrupted = after->spec.solver && above < below + INTERRUPT_SECONDS &&
                              above < below * BEYOND_INTERRUPTS;
    return fabs(change) >= M_LN2 - rounding && above > below && !may_be_interrupted;
}
