/* Tells a table's rows of totals and averages from its items. */
#ifndef GENERATORS_READERS_TOTALS_H
#define GENERATORS_READERS_TOTALS_H

#include "generators/instance.h"

typedef enum row_label {
    LABEL_ITEM,
    LABEL_EITHER, /* "Sum", "mean", "Total loss"; or none, where items have one */
    LABEL_SUMMARY /* "Total (4 layers)", "Average" */
} row_label;

row_label totals_label(const char *cell);

enum {
    FIGURES = 2 /* memory and runtime */
};

typedef struct row_figures {
    double value[FIGURES];
    double step[FIGURES]; /* of each one's last digit */
} row_figures;

/* Starts as {0}. */
typedef struct row_tally {
    size_t count;
    row_figures sum, last;
    double largest; /* size */
    bool differ;    /* not all its rows are alike */
} row_tally;

void tally_add_row(row_tally *items, const row_figures *row);
/* Whether a row with this label is the sum or the mean of at least this many items. */
bool totals_add_up(row_label label, const row_figures *row, const row_tally *items, size_t least);
/* Whether a last row with no label is the sum of three or more items, and so is in doubt. */
bool totals_may_close(const row_figures *row, const row_tally *items);

#endif
