/* Finds a table's header row, its delimiter and its columns. */
#ifndef GENERATORS_READERS_HEADER_H
#define GENERATORS_READERS_HEADER_H

#include "generators/quantity.h"
#include "rows.h"

#define NO_COLUMN SIZE_MAX

typedef enum column_role {
    COLUMN_MEMORY,
    COLUMN_RUNTIME,
    COLUMN_BYTES,
    COLUMN_NAME,
    COLUMN_ROLES
} column_role;

#define MOST_COUNT_COLUMNS 8

/* One whose title says that it counts copies of an item. */
typedef struct count_column {
    size_t column;
    char title[40];
    bool may_be_index; /* a title such as "number" */
} count_column;

typedef struct table_header {
    char delimiter;
    size_t line;
    row_place start, body;
    size_t columns[COLUMN_ROLES];             /* or NO_COLUMN */
    size_t width;                             /* in cells */
    size_t named_width;                       /* up to the last cell that is not empty */
    const quantity_unit *units[COLUMN_ROLES]; /* from a title such as "memory (MiB)"; else NULL */
    bool unit_unknown[COLUMN_ROLES];          /* as in "memory (blocks)" */
    count_column counts[MOST_COUNT_COLUMNS + 1]; /* up to one with no title */
    bool is_sure;                                /* a title is one that only a table would have */
    const char *repeated;                        /* a role that two columns claim, or NULL */
} table_header;

/* "memory", "runtime", ... */
const char *column_role_name(column_role role);
column_role column_role_of_unit(const quantity_unit *unit);
/* The role that the word would have as a title, or COLUMN_ROLES. */
column_role column_role_of_word(const char *word);

/* False, with no error, if no early row has both a memory and a runtime column. `header` is then
 * the likeliest row with one of them, or has line 0. */
bool header_find(const document *file, table_header *header);

#endif
