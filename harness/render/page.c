#include "page.h"

#include "harness/base/each.h"
#include "harness/base/escape.h"
#include "harness/base/files.h"
#include "stylesheet.h"

enum {
    MOST_ROWS_UNFOLDED = 60
};

typedef struct placed_figure {
    figure *plot;
    char *caption;
    size_t offset; /* in the body */
} placed_figure;

typedef struct listing {
    char *name;
    char *code;
} listing;

struct page {
    char *title;
    char *subtitle;
    GString *contents; /* links to the sections */
    GString *body;
    int section_count;
    GPtrArray *tables;
    GArray *figures;
    GArray *listings;
};

static void clear_figure(void *element) {
    placed_figure *placed = element;
    figure_free(placed->plot);
    g_free(placed->caption);
}

static void clear_listing(void *element) {
    g_free(((listing *)element)->name);
    g_free(((listing *)element)->code);
}

page *page_new(const char *title, const char *subtitle) {
    page *document = g_new(page, 1);
    *document = (page){
        .title = g_strdup(title),
        .subtitle = g_strdup(subtitle),
        .contents = g_string_new(NULL),
        .body = g_string_new(NULL),
        .tables = g_ptr_array_new_with_free_func((GDestroyNotify)table_free),
        .figures = g_array_new(false, false, sizeof(placed_figure)),
        .listings = g_array_new(false, false, sizeof(listing)),
    };
    g_array_set_clear_func(document->figures, clear_figure);
    g_array_set_clear_func(document->listings, clear_listing);
    return document;
}

void page_free(page *document) {
    if (!document) {
        return;
    }
    g_free(document->title);
    g_free(document->subtitle);
    g_string_free(document->contents, true);
    g_string_free(document->body, true);
    g_ptr_array_unref(document->tables);
    g_array_unref(document->figures);
    g_array_unref(document->listings);
    g_free(document);
}

static void append_text(GString *out, const char *open, const char *text, const char *close) {
    g_string_append(out, open);
    escape_html(out, text ? text : "");
    g_string_append(out, close);
}

void page_section(page *document, const char *title) {
    int number = ++document->section_count;
    g_string_append_printf(document->contents, "<a href=\"#section-%d\"", number);
    append_text(document->contents, ">", title, "</a>\n");
    g_string_append_printf(document->body, "<h2 id=\"section-%d\"", number);
    append_text(document->body, ">", title, "</h2>\n");
}

void page_paragraph(page *document, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    append_text(document->body, "<p>", text, "</p>\n");
}

void page_warning(page *document, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    append_text(document->body, "<p class=\"warning\">", text, "</p>\n");
}

static void append_file_names(GString *out, const char *folder, const char *name,
                              const char *extensions) {
    g_string_append_printf(out, "<p class=\"files\">%s/%s.%s</p>\n", folder, name, extensions);
}

/* False if it was empty. */
static bool keep_table(page *document, table *sheet) {
    if (table_rows(sheet) == 0) {
        table_free(sheet);
        return false;
    }
    g_ptr_array_add(document->tables, sheet);
    return true;
}

static void add_table(page *document, table *sheet, bool folded) {
    if (!keep_table(document, sheet)) {
        return;
    }
    if (folded) {
        append_text(document->body, "<details><summary>", sheet->title, "</summary>\n");
    }
    g_autofree char *html = table_write(sheet, TABLE_HTML);
    g_string_append(document->body, html);
    append_file_names(document->body, "tables", sheet->name, "{md,csv,tex}");
    g_string_append(document->body, folded ? "</details>\n" : "");
}

void page_table(page *document, table *sheet) {
    add_table(document, sheet, table_rows(sheet) > MOST_ROWS_UNFOLDED);
}

void page_folded_table(page *document, table *sheet) {
    add_table(document, sheet, true);
}

void page_attach_table(page *document, table *sheet) {
    if (keep_table(document, sheet)) {
        append_file_names(document->body, "tables", sheet->name, "{md,csv,tex}");
    }
}

void page_figure(page *document, figure *plot, const char *caption) {
    if (figure_is_empty(plot)) {
        figure_free(plot);
        return;
    }
    placed_figure placed = {plot, g_strdup(caption), document->body->len};
    g_array_append_val(document->figures, placed);
}

void page_listing(page *document, const char *name, const char *title, const char *code) {
    listing kept = {g_strdup(name), g_strdup(code)};
    g_array_append_val(document->listings, kept);
    append_text(document->body, "<details><summary>", title, "</summary>\n<pre>");
    escape_html_preformatted(document->body, code);
    g_string_append(document->body, "</pre>\n");
    append_file_names(document->body, "findings", name, "py");
    g_string_append(document->body, "</details>\n");
}

void page_print_width(page *document, double inches) {
    FOR_EACH_VALUE(const placed_figure, placed, document->figures) {
        figure_print_width(placed->plot, inches);
    }
}

const GPtrArray *page_tables(const page *document) {
    return document->tables;
}

const table *page_find_table(const page *document, const char *name) {
    FOR_EACH(const table, sheet, document->tables) {
        if (g_str_equal(sheet->name, name)) {
            return sheet;
        }
    }
    return NULL;
}

static bool save_attachments(const page *document, const char *folder, GError **error) {
    g_autofree char *tables = g_build_filename(folder, "tables", NULL);
    g_autofree char *figures = g_build_filename(folder, "figures", NULL);
    g_autofree char *findings = g_build_filename(folder, "findings", NULL);
    bool saved = true;
    FOR_EACH(const table, sheet, document->tables) {
        saved = saved && table_save(sheet, tables, sheet->name, error);
    }
    FOR_EACH_VALUE(const placed_figure, placed, document->figures) {
        saved = saved && figure_save(placed->plot, figures, error);
    }
    FOR_EACH_VALUE(const listing, each, document->listings) {
        saved = saved && file_save(findings, each->name, "py", each->code, error);
    }
    return saved;
}

/* As an image, the SVG can run no script and its ids cannot clash with another figure's. */
static bool append_picture(GString *out, const placed_figure *placed, const char *folder) {
    g_autofree char *figures = g_build_filename(folder, "figures", NULL);
    g_autofree char *path = g_strdup_printf("%s/%s.svg", figures, figure_name(placed->plot));
    g_autofree char *svg = NULL;
    size_t size = 0;
    if (!g_file_get_contents(path, &svg, &size, NULL)) {
        return false;
    }
    g_autofree char *encoded = g_base64_encode((const unsigned char *)svg, size);
    append_text(out, "<img alt=\"", placed->caption, "\"");
    g_string_append_printf(out, " src=\"data:image/svg+xml;base64,%s\">\n", encoded);
    return true;
}

static void append_figure(GString *out, const placed_figure *placed, const char *folder) {
    g_string_append(out, "<figure>");
    if (!append_picture(out, placed, folder)) {
        g_string_append(out, "<p class=\"warning\">gnuplot did not draw this figure. Its data and "
                             "script were written.</p>\n");
    }
    append_text(out, "<figcaption>", placed->caption, "</figcaption></figure>\n");
    append_file_names(out, "figures", figure_name(placed->plot), "{svg,png,pdf,dat,gp}");
}

typedef struct printing {
    const page *document;
    const char *folder;
} printing;

static void print_page(FILE *out, const void *subject) {
    const printing *job = subject;
    const page *document = job->document;
    g_autoptr(GString) html =
        g_string_new("<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                     "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n");
    append_text(html, "<title>", document->title, "</title>\n");
    g_string_append_printf(html, "<style>\n%s</style>\n</head>\n<body>\n", stylesheet);
    append_text(html, "<h1>", document->title, "</h1>\n");
    append_text(html, "<p class=\"subtitle\">", document->subtitle, "</p>\n");
    g_string_append_printf(html, "<nav>\n%s</nav>\n<main>\n", document->contents->str);
    fputs(html->str, out);
    size_t copied = 0;
    FOR_EACH_VALUE(const placed_figure, placed, document->figures) {
        fwrite(document->body->str + copied, 1, placed->offset - copied, out);
        copied = placed->offset;
        append_figure(g_string_truncate(html, 0), placed, job->folder);
        fputs(html->str, out);
    }
    fputs(document->body->str + copied, out);
    fputs("</main>\n</body>\n</html>\n", out);
}

bool page_write(const page *document, const char *folder, const char *name, GError **error) {
    g_autoptr(GError) undrawn = NULL;
    if (!save_attachments(document, folder, error)) {
        return false;
    }
    g_autofree char *figures = g_build_filename(folder, "figures", NULL);
    FOR_EACH_VALUE(const placed_figure, placed, document->figures) {
        figure_draw(placed->plot, figures, undrawn ? NULL : &undrawn);
    }
    if (!file_print(folder, name, "html", print_page, &(printing){document, folder}, error)) {
        return false;
    }
    return !undrawn || fail(error, "%s\n%s/%s.html, its tables and the figures' data were written",
                            undrawn->message, folder, name);
}
