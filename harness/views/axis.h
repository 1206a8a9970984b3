/* One axis of a view's figure: its range and its tics, as plots/view.gp takes them. */
#pragma once

#include "harness/render/figure.h"
#include "levels.h"

typedef struct axis {
    const char *name; /* "x" or "y" */
    const char *label;
    unit shown_as;
    double least, most, least_positive; /* of the data; NAN before there are any */
    double from, to;                    /* NAN until they are chosen */
    bool is_log;
    bool starts_at_zero;
    const GArray *categories; /* of `level`, at 1, 2, ...; NULL for an axis of numbers */
} axis;

axis axis_new(const char *name, const char *label, unit shown_as, const view_field *field);
void axis_include(axis *line, double value);
/* Chooses its scale and its range. `log` is the view's, and may be NULL. */
void axis_settle(axis *line, const char *log);
bool axis_holds(const axis *line, double value);
void axis_write(const axis *line, figure *plot);
