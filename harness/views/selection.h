/* A view's rows, selected and grouped: one entry for each place in its table or figure. */
#pragma once

#include "harness/render/table.h"
#include "source.h"
#include "view.h"

/* An entry's keys are in four spans. */
typedef enum span {
    SPAN_EACH,  /* which table or figure */
    SPAN_OUTER, /* its row, or its panel */
    SPAN_INNER, /* its column, or its series */
    SPAN_PLACE, /* where in that series */
    SPANS
} span;

/* What to select, as a table or a figure works it out from its view. */
typedef struct request {
    const view *asked;
    view_fields keys[SPANS];
    view_fields values;
    view_fields extras; /* more values, which are neither ratios nor marked */
    bool keeps_rows;    /* each row is an entry, however alike they are */
    bool joins_places;  /* so it is worth saying what else changes from one to the next */
} request;

typedef struct reading {
    datum value;
    double low, high;
    const char *mark; /* or NULL, as the next */
    const char *tone;
} reading;

typedef struct entry {
    datum *keys[SPANS];  /* the `number` of a text is its rank */
    size_t level[SPANS]; /* see levels.h */
    reading *readings;   /* of the values, then the extras */
    size_t position;     /* of its first row */
    int64_t count;       /* of its rows */
    bool wrong, solved, tried;
    const char *failure; /* why a row has no answer, or NULL */
    const char *scaled;  /* such as "at 1/64", or NULL */
    int style;           /* that its solver always has, or 0 */
} entry;

typedef struct selection {
    request plan;       /* with `run` among its keys, where there are several runs */
    GPtrArray *entries; /* of `entry` */
    GPtrArray *notes;   /* which name the columns that differ */
    GPtrArray *owned;
} selection;

/* Fails where unlike cells fall on one entry, unless the view says how to combine them. */
selection *selection_new(const source *rows, request plan, GError **error);
void selection_free(selection *chosen);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(selection, selection_free)
