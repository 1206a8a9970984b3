/* The changes of level in a noisy series. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct series_point {
    double at; /* increasing */
    double value, variance;
} series_point;

typedef struct level_change {
    /* It came after the first of these points and no later than the second. */
    size_t last_before, first_after;
    double before, after;
    bool is_creep; /* it is spread over that range, and not at one unknown place in it */
    /* The points at which more data could still move it or undo it; equal if there are none. */
    size_t first_doubt, last_doubt;
} level_change;

typedef struct change_rules {
    double penalty;      /* what a change must take off the sum of squared standard errors */
    size_t least_points; /* on one level */
    double least_size;   /* smaller changes that go one way are added up */
} change_rules;

/* Of `level_change`, in order, the small ones included. */
GArray *change_points(const series_point *points, size_t count, change_rules rules);

/* The penalty that noise overcomes somewhere among `count` points with about this chance, where
 * their variance was estimated with these degrees of freedom. */
double change_penalty(double chance, size_t count, double freedom);
