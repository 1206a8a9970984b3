#include "page.h"

#include "harness/base/build.h"
#include "harness/base/escape.h"
#include "harness/base/files.h"

enum {
    MOST_ROWS_UNFOLDED = 60
};

struct page {
    char *folder, *tables, *figures, *findings;
    GString *head; /* up to the links to the sections */
    GString *body;
    int section_count;
    bool in_folded_section;
    GError *unwritten, *undrawn; /* the first failure of each kind */
};

static void append_text(GString *out, const char *open, const char *text, const char *close) {
    g_string_append(out, open);
    escape_html(out, text ? text : "");
    g_string_append(out, close);
}

page *page_new(const char *folder, const char *title, const char *subtitle) {
    page *document = g_new(page, 1);
    *document = (page){
        .folder = g_strdup(folder),
        .tables = g_build_filename(folder, "tables", NULL),
        .figures = g_build_filename(folder, "figures", NULL),
        .findings = g_build_filename(folder, "findings", NULL),
        .head = g_string_new(
            "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
            "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"),
        .body = g_string_new(NULL),
    };
    g_autofree char *path = data_path("plots/page.css");
    g_autofree char *stylesheet = NULL;
    g_file_get_contents(path, &stylesheet, NULL, &document->unwritten);
    append_text(document->head, "<title>", title, "</title>\n");
    g_string_append_printf(document->head, "<style>\n%s</style>\n</head>\n<body>\n",
                           stylesheet ? stylesheet : "");
    append_text(document->head, "<h1>", title, "</h1>\n");
    append_text(document->head, "<p class=\"subtitle\">", subtitle, "</p>\n<nav>\n");
    return document;
}

void page_free(page *document) {
    if (document) {
        g_free(document->folder);
        g_free(document->tables);
        g_free(document->figures);
        g_free(document->findings);
        g_string_free(document->head, true);
        g_string_free(document->body, true);
        g_clear_error(&document->unwritten);
        g_clear_error(&document->undrawn);
        g_free(document);
    }
}

void page_section(page *document, const char *title, bool is_folded) {
    g_string_append(document->body, document->in_folded_section ? "</details>\n" : "");
    document->in_folded_section = is_folded;
    if (is_folded) {
        append_text(document->body, "<details class=\"section\"><summary>", title, "</summary>\n");
        return;
    }
    int number = ++document->section_count;
    g_string_append_printf(document->head, "<a href=\"#section-%d\"", number);
    append_text(document->head, ">", title, "</a>\n");
    g_string_append_printf(document->body, "<h2 id=\"section-%d\"", number);
    append_text(document->body, ">", title, "</h2>\n");
}

void page_markup(page *document, const char *html) {
    g_string_append(document->body, html);
}

void page_paragraph(page *document, const char *text) {
    append_text(document->body, "<p>", text, "</p>\n");
}

void page_warning(page *document, const char *text) {
    append_text(document->body, "<p class=\"warning\">", text, "</p>\n");
}

static void append_file_names(GString *out, const char *folder, const char *name,
                              const char *extensions) {
    g_string_append_printf(out, "<p class=\"files\">%s/%s.%s</p>\n", folder, name, extensions);
}

void page_table(page *document, const table *sheet, table_showing how) {
    if (table_rows(sheet) == 0 || document->unwritten) {
        return;
    }
    if (how == SHOW_CSV) {
        g_autofree char *csv = table_write(sheet, TABLE_CSV);
        file_save(document->tables, sheet->name, "csv", csv, &document->unwritten);
        return;
    }
    table_save(sheet, document->tables, sheet->name, &document->unwritten);
    bool is_folded =
        how == SHOW_FOLDED || (how == SHOW_OPEN && table_rows(sheet) > MOST_ROWS_UNFOLDED);
    if (is_folded) {
        append_text(document->body, "<details><summary>", sheet->title ? sheet->title : sheet->name,
                    "</summary>\n");
    }
    g_autofree char *html = how == SHOW_FILES ? NULL : table_write(sheet, TABLE_HTML);
    g_string_append(document->body, html ? html : "");
    append_file_names(document->body, "tables", sheet->name, "{md,csv,tex}");
    g_string_append(document->body, is_folded ? "</details>\n" : "");
}

/* As an image, the SVG can run no script and its ids cannot clash with another figure's. */
static void append_image(GString *out, GBytes *svg) {
    g_autofree char *encoded = g_base64_encode(g_bytes_get_data(svg, NULL), g_bytes_get_size(svg));
    g_string_append_printf(out, "\"data:image/svg+xml;base64,%s\">\n", encoded);
}

void page_figure(page *document, const figure *plot, const char *caption) {
    if (figure_is_empty(plot) || document->unwritten) {
        return;
    }
    g_autoptr(GPtrArray) drawn =
        figure_render(plot, (const char *[]){"svg", "png", "pdf", "phone.svg", NULL},
                      document->undrawn ? NULL : &document->undrawn);
    figure_save(plot, drawn, document->figures, &document->unwritten);
    g_string_append(document->body, "<figure>");
    if (drawn) {
        g_string_append(document->body, "<picture><source media=\"(max-width: 540px)\" srcset=");
        append_image(document->body, drawn->pdata[drawn->len - 1]);
        append_text(document->body, "<img alt=\"", caption, "\" src=");
        append_image(document->body, drawn->pdata[0]);
        g_string_append(document->body, "</picture>");
    } else {
        page_warning(document,
                     "gnuplot did not draw this figure. Its data and script were written.");
    }
    append_text(document->body, "<figcaption>", caption, "</figcaption></figure>\n");
    append_file_names(document->body, "figures", figure_name(plot), "{svg,png,pdf,dat,gp}");
}

void page_listing(page *document, const char *name, const char *title, const char *code) {
    if (!document->unwritten) {
        file_save(document->findings, name, "py", code, &document->unwritten);
    }
    append_text(document->body, "<details><summary>", title, "</summary>\n<pre>");
    escape_html_preformatted(document->body, code);
    g_string_append(document->body, "</pre>\n");
    append_file_names(document->body, "findings", name, "py");
    g_string_append(document->body, "</details>\n");
}

bool page_write(page *document, const char *name, GError **error) {
    if (document->unwritten) {
        return fail(error, "%s", document->unwritten->message);
    }
    g_autofree char *html = g_strconcat(
        document->head->str, "</nav>\n<main>\n", document->body->str,
        document->in_folded_section ? "</details>\n" : "", "</main>\n</body>\n</html>\n", NULL);
    return file_save(document->folder, name, "html", html, error) &&
           (!document->undrawn ||
            fail(error, "%s\n%s/%s.html, its tables and the figures' data were written",
                 document->undrawn->message, document->folder, name));
}
