#include "summary.h"

#include "shift.h"
#include "student.h"
#include "values.h"

#include <math.h>

static const double MISS = 0.05; /* the chance that an interval misses */

/* The largest k for which the k-th least and k-th greatest of `count` values enclose the true
 * median often enough, whatever the distribution; 0 below six values. The number of values under
 * the median is binomial. */
static size_t interval_rank(size_t count) {
    double n = (double)count;
    double tail = 0;
    for (size_t below = 0;; below++) {
        double k = (double)below;
        tail += exp(lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1) - n * M_LN2);
        if (tail > MISS / 2) {
            return below;
        }
    }
}

summary summarize(const double *values, size_t count) {
    summary figures = {count, NAN, NAN, NAN, NAN, NAN, NAN, NAN};
    if (count == 0) {
        return figures;
    }
    g_autoptr(GArray) array = values_sorted(values, count);
    const double *sorted = VALUES(array);
    figures.median = values_median(sorted, count);
    figures.minimum = sorted[0];
    figures.maximum = sorted[count - 1];
    size_t rank = interval_rank(count);
    if (rank > 0) {
        figures.low = sorted[rank - 1];
        figures.high = sorted[count - rank];
    }

    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += sorted[i];
    }
    figures.mean = sum / (double)count;
    double squares = 0;
    for (size_t i = 0; i < count; i++) {
        squares += (sorted[i] - figures.mean) * (sorted[i] - figures.mean);
    }
    if (count > 1) {
        figures.deviation = sqrt(squares / (double)(count - 1));
    }
    return figures;
}

/* Two to five rounds are too few for ranks, so their logarithms are taken to be normal. */
summary summarize_rounds(const GArray *medians) {
    summary rounds = summarize(VALUES(medians), medians->len);
    if (isnan(rounds.low) && rounds.minimum > 0) {
        g_autoptr(GArray) logarithms = values_logarithms(medians);
        summary normal = summarize(VALUES(logarithms), logarithms->len);
        double reach =
            student_critical(MISS, medians->len - 1) * normal.deviation / sqrt(medians->len);
        rounds.low = exp(normal.mean - reach);
        rounds.high = exp(normal.mean + reach);
    }
    return rounds;
}

/* Each end joins the two medians' own margins, as independent errors of their logarithms. */
ratio median_ratio(summary top, summary bottom) {
    double estimate = top.median / bottom.median;
    double down = hypot(log(top.median / top.low), log(bottom.high / bottom.median));
    double up = hypot(log(top.high / top.median), log(bottom.median / bottom.low));
    return (ratio){estimate, estimate * exp(-down), estimate * exp(up)};
}

ratio ratio_of_logs(const GArray *logs) {
    shift mean = shift_of(VALUES(logs), logs->len);
    double margin = shift_margin(mean, MISS);
    return (ratio){exp(mean.estimate), exp(mean.estimate - margin), exp(mean.estimate + margin)};
}
