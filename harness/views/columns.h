/* The columns of `cells`: every field of records/fields.h, and what is worked out from them. */
#pragma once

#include "harness/records/results.h"

/* Their names, apart by spaces. With `seconds`, they are SQL's list instead, in which that
 * expression gives the column of that name. */
char *columns_of_cells(const char *seconds);
json_t *columns_of_record(const char *run_name, const results *run, json_int_t cell,
                          const record *result);

/* These take any name, of a column or not. */
bool column_is_text(const char *name);
/* For an axis or a title. */
const char *column_heading(const char *name);
/* UNIT_TEXT where it is not known. */
unit column_unit(const char *name);

/* Whether the expression is of what a solve costs, which one that was cut short does not tell. */
bool column_is_cost(const char *expression);

/* Those in which unlike cells differ, up to a NULL. */
const char *const *columns_of_identity(void);
