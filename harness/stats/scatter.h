/* How noisy a series is, judged from the distances between neighbours, of which a change of level
 * moves only one. */
#pragma once

#include "change_points.h"

/* For points that have variances of their own: the factor, at least 1, by which those fall short.
 */
double scatter_excess(const series_point *points, size_t count);

/* The mean square, which counts a second band of values as noise. It leaves out the distances
 * across `steps`, or without any the largest, which may be one. */
double scatter_variance(const series_point *points, size_t count, const GArray *steps);

/* Marks the points that leave the level for a moment, if those are rare. Returns the fewest points
 * in a row that are unlikely to be such spikes. */
size_t scatter_mark_spikes(const series_point *points, size_t count, double least_height,
                           bool *is_spike);
