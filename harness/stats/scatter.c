#include "scatter.h"

#include "harness/base/each.h"
#include "values.h"

#include <math.h>

/* The median of |Z| for a standard normal Z. */
#define MEDIAN_DEVIATE 0.6745
#define SPIKE_DEVIATIONS 4
/* Spikes that are more common than this are a band. The variance that they then add keeps a chance
 * row of them from passing for a level. */
#define MOST_SPIKE_SHARE 0.1
#define CHANCE_OF_ROW 0.002

enum {
    /* A few points cannot show their scatter, so their own variances count as this many more. */
    TRUSTED_DISTANCES = 4,
    SHORTEST_LEVEL = 3
};

static double distance_before(const series_point *point) {
    return fabs(point->value - point[-1].value);
}

double scatter_excess(const series_point *points, size_t count) {
    g_autoptr(GArray) ratios = values_new();
    for (size_t i = 1; i < count + TRUSTED_DISTANCES; i++) {
        double ratio = i < count ? distance_before(&points[i]) / MEDIAN_DEVIATE /
                                       sqrt(points[i].variance + points[i - 1].variance)
                                 : 1;
        g_array_append_val(ratios, ratio);
    }
    return pow(fmax(values_median(VALUES(ratios), ratios->len), 1), 2);
}

double scatter_variance(const series_point *points, size_t count, const GArray *steps) {
    g_autofree bool *crosses = g_new0(bool, count + 1);
    size_t largest = 1;
    for (size_t i = 1; i < count; i++) {
        largest = distance_before(&points[i]) > distance_before(&points[largest]) ? i : largest;
    }
    if (steps) {
        FOR_EACH_VALUE(const level_change, step, steps) {
            crosses[step->first_after] = !step->is_creep;
        }
    } else if (count > 1) {
        crosses[largest] = true;
    }
    double squares = 0;
    double distances = 0;
    for (size_t i = 1; i < count; i++) {
        squares += crosses[i] ? 0 : pow(distance_before(&points[i]), 2);
        distances += !crosses[i];
    }
    return squares / (2 * fmax(distances, 1));
}

/* A spike lies beyond the medians of both sides, which a step or a slope does not. Medians of
 * 2k - 1 points show a row of up to k. */
static size_t mark_rows(const GArray *values, size_t longest, double height, bool *is_spike) {
    size_t reach = 2 * longest - 1;
    size_t spikes = 0;
    for (size_t i = 0; i < values->len; i++) {
        const double *value = &VALUES(values)[i];
        double left = values_median(value - MIN(i, reach), MIN(i, reach));
        double right = values_median(value + 1, MIN(values->len - 1 - i, reach));
        /* fmin and fmax pass over a side that has no points. */
        is_spike[i] = *value > fmax(left, right) + height || *value < fmin(left, right) - height;
        spikes += is_spike[i];
    }
    return spikes;
}

size_t scatter_mark_spikes(const series_point *points, size_t count, double least_height,
                           bool *is_spike) {
    g_autoptr(GArray) values = values_new();
    g_autoptr(GArray) distances = values_new();
    for (size_t i = 0; i < count; i++) {
        double distance = i > 0 ? distance_before(&points[i]) : 0;
        g_array_append_val(values, points[i].value);
        g_array_append_vals(distances, &distance, i > 0);
    }
    double deviation = values_median(VALUES(distances), distances->len) / MEDIAN_DEVIATE / M_SQRT2;
    double height = fmax(SPIKE_DEVIATIONS * deviation, least_height);
    size_t spikes = mark_rows(values, SHORTEST_LEVEL - 1, height, is_spike);
    double share = (double)spikes / (double)count;
    if (spikes == 0 || (spikes > 1 && share > MOST_SPIKE_SHARE)) {
        mark_rows(values, 1, INFINITY, is_spike);
        return SHORTEST_LEVEL;
    }
    size_t unlikely = (size_t)ceil(log(CHANCE_OF_ROW / (double)count) / log(share));
    size_t shortest = spikes > 1 ? MAX(unlikely, SHORTEST_LEVEL) : SHORTEST_LEVEL;
    mark_rows(values, shortest - 1, height, is_spike);
    return shortest;
}
