/* What a view comes to on some runs: tables or figures, one for each value of its `each`. */
#pragma once

#include "harness/render/figure.h"
#include "levels.h"

/* Its texts are interned, and are NULL where the view has none. */
typedef struct drawing {
    const view *asked;
    const char *name, *section, *text;
    const char *caption; /* of a figure, with its notes */
    const char *notes;   /* only those that name the columns that differ */
    table *sheet;        /* one of these two is NULL */
    figure *plot;
} drawing;

GArray *drawings_new(void);
/* Appends none if the view has no rows. */
bool view_draw(const tidy *store, const view *asked, GArray *drawings, GError **error);

/* The two kinds of view. Each says what it needs, and then makes one drawing of some entries. */
selection *table_select(const source *rows, const view *asked, GError **error);
bool table_draw(const selection *chosen, const GPtrArray *entries, drawing *made, GError **error);
selection *figure_select(const source *rows, const view *asked, GError **error);
bool figure_compose(const selection *chosen, const GPtrArray *entries, drawing *made,
                    GError **error);

/* A value's heading and unit, which turn on the view's ratios and aggregates. */
const char *value_heading(const view *asked, const view_field *field);
unit value_unit(const view *asked, const view_field *field);
