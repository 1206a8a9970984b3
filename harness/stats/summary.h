/* What one set of timings says. */
#pragma once

#include <glib.h>

typedef struct summary {
    size_t count;
    double median;
    double low, high; /* the median's 95% interval; NAN where there are too few samples for one */
    double mean;
    double deviation; /* NAN for one sample */
    double minimum, maximum;
} summary;

/* Every figure is NAN where there are no values. */
summary summarize(const double *values, size_t count);
/* Of the medians of two or more rounds, with an interval however few they are. */
summary summarize_rounds(const GArray *medians);

typedef struct ratio {
    double estimate;
    double low, high; /* a 95% interval; NAN where there are too few samples for one */
} ratio;

/* The ratio of two independent samples' medians. */
ratio median_ratio(summary top, summary bottom);
/* The trimmed geometric mean of some ratios, given as their logarithms. */
ratio ratio_of_logs(const GArray *logs);
