/* Splits entries by one span of their keys: into tables, rows, panels, series and so on. */
#pragma once

#include "harness/render/format.h"
#include "selection.h"

typedef struct level {
    GPtrArray *entries;
    const entry *first;
    const char *name;  /* its keys as they are stored */
    const char *label; /* as they are shown */
} level;

/* An array of `level`, in the view's order. It sets each entry's `level` for the span. */
GArray *levels_of(const selection *chosen, const GPtrArray *entries, span part);

/* How to show a field's numbers: UNIT_TEXT if nothing says. */
unit field_unit(const view_field *field);
const char *datum_text(datum value, unit shown_as);
/* Puts the values of the view's `each` in place of their {names}. NULL stays NULL. */
const char *fill_in(const selection *chosen, const entry *first, const char *text);
