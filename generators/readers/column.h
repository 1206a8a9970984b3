/* A table's columns of numbers: what their cells say of the decimal mark and the unit. */
#ifndef GENERATORS_READERS_COLUMN_H
#define GENERATORS_READERS_COLUMN_H

#include "header.h"

typedef struct number_column {
    const quantity_unit *unit; /* the title's, else the smallest in a cell, else NULL */
    bool shows_mark;           /* one of its own cells settles the decimal mark */
    bool has_unmarked;         /* a cell has no point or comma, and is not 0 */
} number_column;

/* Starts with only the first two set. */
typedef struct table_numbers {
    const document *file;
    const table_header *header;
    char decimal;        /* '.' or ',' once a cell has shown which; else 0 */
    size_t decimal_line; /* of that cell */
    number_column columns[COLUMN_NAME];
} table_numbers;

/* Every row is inspected before any is read. */
bool column_inspect(table_numbers *numbers, const row_reader *rows, column_role role,
                    GError **error);
/* The cell in its column's unit, and what its last digit stands for. */
bool column_read(const table_numbers *numbers, const row_reader *rows, column_role role,
                 number *value, double *step, GError **error);

#endif
