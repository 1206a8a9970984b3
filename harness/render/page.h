/* One self-contained HTML page, with the files of its tables and figures beside it. All text is
 * plain, and is escaped here. A file that cannot be written is reported by page_write(). */
#pragma once

#include "figure.h"
#include "table.h"

typedef struct page page;

page *page_new(const char *folder, const char *title, const char *subtitle);
void page_free(page *document);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(page, page_free)

/* A heading, listed at the top of the page unless it is folded. */
void page_section(page *document, const char *title, bool is_folded);
void page_markup(page *document, const char *html); /* the one that is not escaped */
void page_paragraph(page *document, const char *text);
/* A paragraph that must not be missed. */
void page_warning(page *document, const char *text);

typedef enum table_showing {
    SHOW_OPEN, /* unless it is long */
    SHOW_FOLDED,
    SHOW_FILES, /* only their names: the page says the same in another form */
    SHOW_CSV    /* nothing; it replaces the CSV of a table of the same name */
} table_showing;

/* These leave out a table or a figure that is empty. */
void page_table(page *document, const table *sheet, table_showing how);
void page_figure(page *document, const figure *plot, const char *caption);
/* Folded code, which is also written to findings/NAME.py. */
void page_listing(page *document, const char *name, const char *title, const char *code);

/* Writes FOLDER/NAME.html. If only gnuplot failed, it is written before the error is returned. */
bool page_write(page *document, const char *name, GError **error);
