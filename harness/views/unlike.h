/* Finds the columns in which cells differ, where a view would put them together. */
#pragma once

#include "source.h"

/* For a query to select, each after a comma. The other two take such a query as `rows_sql`, and
 * what to group it by as `keys`. */
const char *unlike_columns(const source *rows);

/* Cells that differ only in their seed may share an entry. Others may only if `combines`. Either
 * way, a note or the error names the columns. `aggregate` is NULL if the values' own differ. */
bool unlike_check(const source *rows, const char *rows_sql, const char *keys, bool combines,
                  const char *aggregate, GPtrArray *notes, GError **error);
/* Adds a note if anything but `x` changes along a line. */
bool unlike_note_along(const source *rows, const char *rows_sql, const char *keys, const char *x,
                       GPtrArray *notes, GError **error);
