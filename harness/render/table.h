/* One table, written five ways. Declare the columns, then add entries from left to right: a new row
 * starts when the last is full. All text is plain, and is escaped when it is written. */
#pragma once

#include "format.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Colour in HTML and on a terminal. The words must say the same without it. */
typedef enum tone {
    TONE_PLAIN,
    TONE_GOOD,
    TONE_BAD,
    TONE_MUTED
} tone;

typedef struct table_column {
    char *heading;
    unit unit;
} table_column;

typedef struct table_entry {
    double value, low, high; /* NAN where there is none */
    int64_t whole;           /* `value`, exact, if `is_whole` */
    bool is_whole;
    char *text; /* instead of a number or after it; or NULL */
    tone tone;
} table_entry;

typedef struct latex_options {
    const char *label; /* interned; NULL for tab:NAME */
    double width;      /* that it must fit, in inches; 0 for one column if it can, or else two */
    double height;     /* of each float; 0 for a page */
    bool is_bare;      /* one tabular, with no float around it */
} latex_options;

typedef struct table {
    char *name;  /* of its files: lower-case letters, digits and hyphens */
    char *title; /* or NULL */
    GArray *columns;
    GArray *entries;
    GPtrArray *notes;
    size_t key_columns; /* the first ones, which say what a row is: 1 unless it is set */
    latex_options latex;
} table;

table *table_new(const char *name, const char *title);
void table_free(table *sheet);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(table, table_free)

void table_add_column(table *sheet, const char *heading, unit shown_as);
/* Returns `sheet`. */
table *table_add_columns(table *sheet, const table_column *columns, size_t count);
/* A table with its first columns: TABLE_NEW("times", NULL, {"Solver", UNIT_TEXT}, ...). */
#define TABLE_NEW(name, title, ...)                                                                \
    table_add_columns(table_new(name, title), (table_column[]){__VA_ARGS__},                       \
                      G_N_ELEMENTS(((table_column[]){__VA_ARGS__})))

/* Each adds one entry. NULL or NAN leaves it empty. Text may stand in a column of numbers. */
void table_text(table *sheet, const char *text);
void table_printf(table *sheet, const char *format, ...) G_GNUC_PRINTF(2, 3);
void table_count(table *sheet, int64_t count);
void table_number(table *sheet, double value);
void table_interval(table *sheet, double value, double low, double high);

/* Gives the last entry a tone and, unless `remark` is NULL, words after what it holds. */
void table_mark(table *sheet, tone shade, const char *remark);
/* A line under the table; one that it already has is not repeated. CSV leaves notes out. */
void table_note(table *sheet, const char *format, ...) G_GNUC_PRINTF(2, 3);

size_t table_rows(const table *sheet);
const table_column *table_column_at(const table *sheet, size_t column);
const table_entry *table_entry_at(const table *sheet, size_t row, size_t column);
bool table_is_numeric(const table *sheet, size_t column);
/* An entry as it is read: its number or words, then any interval and remark. */
GStrv table_entry_parts(const table *sheet, size_t row, size_t column);

typedef enum table_format {
    TABLE_TERMINAL,
    TABLE_TERMINAL_COLOUR,
    TABLE_MARKDOWN,
    /* A column of numbers holds nothing else: its intervals and words get columns beside it. */
    TABLE_CSV,
    TABLE_LATEX, /* floats to \input; they use booktabs if it is loaded */
    TABLE_HTML
} table_format;

/* Only CSV keeps a column that is empty. The caller frees the text. */
char *table_write(const table *whole, table_format format);
/* Writes FOLDER/NAME.md, .csv and .tex. */
bool table_save(const table *sheet, const char *folder, const char *name, GError **error);
