/* The rows that a view starts from, and the checks on the SQL that a user wrote about them. */
#pragma once

#include "tidy.h"

typedef struct source {
    const tidy *store;
    const char *sql;    /* to follow FROM */
    GPtrArray *columns; /* their names */
} source;

/* `from` is a table's name, or a SELECT. NULL on error. */
source *source_new(const tidy *store, const char *from, GError **error);
void source_free(source *rows);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(source, source_free)

bool source_has(const source *rows, const char *column);
/* The column as SQL, or `otherwise` if there is none of that name. */
const char *source_column_or(const source *rows, const char *column, const char *otherwise);
/* `text`, a column or an expression on one row, as SQL that can stand inside any other. An error
 * starts with `what`. The result is interned; NULL on error. */
const char *source_expression(const source *rows, const char *what, const char *text,
                              GError **error);

/* The text as a literal of SQL. It is interned. */
const char *sql_text(const char *text);
/* One statement. NULL on error. */
sqlite3_stmt *query_new(const tidy *store, const char *sql, GError **error);
/* Moves to the next row. False at the end, and on an error. */
bool query_next(sqlite3_stmt *query, GError **error);

/* One value that a query gave. */
typedef struct datum {
    const char *text; /* interned; NULL for a number or for nothing */
    double number;    /* NAN for text or for nothing */
    int64_t whole;    /* exact, if `is_whole` */
    bool is_whole;
} datum;

datum query_datum(sqlite3_stmt *query, int column);
