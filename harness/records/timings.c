#include "timings.h"

#include "harness/base/each.h"

#include <math.h>

static int by_round(gconstpointer left, gconstpointer right) {
    int64_t a = ((const sample *)left)->round;
    int64_t b = ((const sample *)right)->round;
    return (a > b) - (a < b);
}

GArray *record_seconds(const record *result) {
    GArray *seconds = values_new();
    FOR_EACH_VALUE(const sample, each, result->samples) {
        g_array_append_val(seconds, each->seconds);
    }
    return seconds;
}

/* In the order of the rounds' numbers. */
static GArray *record_round_medians(const record *result) {
    g_autoptr(GArray) samples = g_array_copy(result->samples);
    g_array_sort(samples, by_round);
    g_autoptr(GArray) seconds = values_new();
    GArray *medians = values_new();
    for (guint i = 0; i < samples->len; i++) {
        const sample *each = &g_array_index(samples, sample, i);
        g_array_append_val(seconds, each->seconds);
        if (i + 1 == samples->len || each[1].round != each->round) {
            double median = values_median(VALUES(seconds), seconds->len);
            g_array_append_val(medians, median);
            g_array_set_size(seconds, 0);
        }
    }
    return medians;
}

GArray *record_units(const record *result) {
    g_autoptr(GArray) medians = record_round_medians(result);
    return medians->len > 1 ? g_steal_pointer(&medians) : record_seconds(result);
}

bool is_timed(const record *result) {
    return result && result->samples->len > 0 && outcome_ran_to_end(result->status);
}

double median_seconds(const record *result) {
    g_autoptr(GArray) seconds = is_timed(result) ? record_seconds(result) : values_new();
    return values_median(VALUES(seconds), seconds->len);
}

summary summarize_record(const record *result) {
    if (!is_timed(result)) {
        return summarize(NULL, 0);
    }
    g_autoptr(GArray) seconds = record_seconds(result);
    g_autoptr(GArray) medians = record_round_medians(result);
    summary figures = summarize(VALUES(seconds), seconds->len);
    if (medians->len > 1) {
        /* Rounds can only widen the interval. fmin and fmax pass over a NAN. */
        summary rounds = summarize_rounds(medians);
        figures.low = fmin(figures.low, rounds.low);
        figures.high = fmax(figures.high, rounds.high);
    }
    return figures;
}

size_t paired_rounds(const record *result, const record *baseline) {
    if (!is_timed(result) || !is_timed(baseline) ||
        result->spec.planned_rounds != baseline->spec.planned_rounds) {
        return 0;
    }
    g_autoptr(GArray) new = record_round_medians(result);
    g_autoptr(GArray) old = record_round_medians(baseline);
    size_t pairs = MIN(new->len, old->len);
    return pairs > 1 ? pairs : 0;
}

ratio ratio_of_shift(shift change, double miss) {
    double margin = shift_margin(change, miss);
    return (ratio){exp(change.estimate), exp(change.estimate - margin),
                   exp(change.estimate + margin)};
}

ratio paired_ratio(const record *result, const record *baseline, double miss) {
    size_t pairs = paired_rounds(result, baseline);
    if (pairs == 0) {
        return (ratio){NAN, NAN, NAN};
    }
    g_autoptr(GArray) logarithms = record_round_medians(result);
    g_autoptr(GArray) old = record_round_medians(baseline);
    for (size_t i = 0; i < pairs; i++) {
        VALUES(logarithms)[i] = log(VALUES(logarithms)[i] / VALUES(old)[i]);
    }
    return ratio_of_shift(shift_of(VALUES(logarithms), pairs), miss);
}
