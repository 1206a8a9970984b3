/* One self-contained HTML page, with the files of its tables and figures beside it. All text is
 * plain, and is escaped here. Nothing touches the disk until page_write(). */
#pragma once

#include "figure.h"
#include "table.h"

typedef struct page page;

page *page_new(const char *title, const char *subtitle);
void page_free(page *document);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(page, page_free)

/* A heading, listed at the top of the page. */
void page_section(page *document, const char *title);
void page_paragraph(page *document, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* A paragraph that must not be missed. */
void page_warning(page *document, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* These take ownership, and leave out a table or figure that is empty. */
void page_table(page *document, table *sheet);
/* Shows only its title until it is opened. */
void page_folded_table(page *document, table *sheet);
/* Names its files, but does not show it: the page says the same in another form. */
void page_attach_table(page *document, table *sheet);
void page_figure(page *document, figure *plot, const char *caption);

/* Folded code, which is also written to findings/NAME.py. */
void page_listing(page *document, const char *name, const char *title, const char *code);

/* Of the figures added so far; see figure_print_width(). */
void page_print_width(page *document, double inches);

const GPtrArray *page_tables(const page *document);
/* The table with this name, or NULL. */
const table *page_find_table(const page *document, const char *name);

/* Writes FOLDER/NAME.html, tables/, figures/ and findings/. If only gnuplot fails, everything
 * else is written before the error is returned. */
bool page_write(const page *document, const char *folder, const char *name, GError **error);
