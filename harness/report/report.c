#include "report.h"

#include "finding_python.h"
#include "harness/base/build.h"
#include "harness/base/files.h"

bool report_shipped_views(GPtrArray *views, GError **error) {
    static const char *const files[] = {"reproduction", "knapsacks", "training",
                                        "details",      "audit",     "setting"};
    bool was_read = true;
    for (size_t i = 0; was_read && i < G_N_ELEMENTS(files); i++) {
        g_autofree char *path = data_path(interned("plots/%s.json", files[i]));
        was_read = views_read(path, views, error);
    }
    return was_read;
}

bool report_draw(const tidy *store, const GPtrArray *views, GArray *drawings, GError **error) {
    FOR_EACH(const view, asked, views) {
        if (!view_draw(store, asked, drawings, error)) {
            g_prefix_error(error, "the view '%s': ", asked->name);
            return false;
        }
    }
    g_autoptr(GHashTable) files = g_hash_table_new(NULL, NULL);
    FOR_EACH_VALUE(const drawing, made, drawings) {
        const char *file = interned("%s/%s", made->sheet ? "tables" : "figures", made->name);
        if (!g_hash_table_add(files, (char *)file) && !g_str_equal(made->asked->show, "csv")) {
            return fail(error, "two views would write %s; give each its own name", file);
        }
    }
    return true;
}

static GPtrArray *texts_of(const tidy *store, const char *sql) {
    GPtrArray *texts = g_ptr_array_new();
    g_autoptr(sqlite3_stmt) query = query_new(store, sql, NULL);
    while (query && query_next(query, NULL)) {
        g_ptr_array_add(texts, (char *)query_datum(query, 0).text);
    }
    return texts;
}

GPtrArray *report_remarks(const tidy *store, bool warnings) {
    return texts_of(store,
                    interned("SELECT sentence FROM remarks WHERE is_warning = %d", warnings));
}

/* Where some view leads the page, a section without such a view is folded. */
static bool is_folded(const GArray *drawings, const char *section) {
    bool has_lead = false;
    FOR_EACH_VALUE(const drawing, made, drawings) {
        if (made->asked->lead && made->section == section) {
            return false;
        }
        has_lead |= made->asked->lead;
    }
    return has_lead;
}

char *report_summary(const GArray *drawings, table_format format) {
    GString *out = g_string_new(NULL);
    FOR_EACH_VALUE(const drawing, made, drawings) {
        if (made->sheet && made->asked->print && !is_folded(drawings, made->section)) {
            g_autofree char *text = table_write(made->sheet, format);
            g_string_append_printf(out, "%s\n", text);
        }
    }
    return g_string_free(out, false);
}

static void add_drawing(page *document, const drawing *made) {
    static const char *const showings[] = {
        [SHOW_OPEN] = "open", [SHOW_FOLDED] = "folded", [SHOW_FILES] = "files", [SHOW_CSV] = "csv"};
    if (made->text) {
        page_paragraph(document, made->text);
    }
    if (made->plot) {
        page_figure(document, made->plot, made->caption);
    }
    for (table_showing how = 0; made->sheet && how < G_N_ELEMENTS(showings); how++) {
        if (g_str_equal(made->asked->show, showings[how])) {
            page_table(document, made->sheet, how);
        }
    }
}

/* Those of the solvers that the audit shows. */
static void add_findings(page *document, const tidy *store) {
    g_autoptr(GPtrArray) solvers =
        texts_of(store, "SELECT solver FROM entrants WHERE role = 'audit'");
    size_t count = 0;
    FOR_EACH_VALUE(const named_run, each, store->runs) {
        FOR_EACH(const finding, found, each->run->findings) {
            if (store->is_partial && !g_ptr_array_find(solvers, found->solver, NULL)) {
                continue;
            }
            if (count++ == 0) {
                page_section(document, "Faults that the audit found", true);
                page_paragraph(document, "Each kind of fault, shrunk to a small problem and "
                                         "written as a Python program for a bug report:");
            }
            g_autofree char *name =
                file_stem(count, interned("%s-%s", found->solver, found->fault));
            g_autofree char *code = finding_as_python(found);
            const char *title =
                interned("%s: %s, with n = %u", found->solver, found->fault, found->memory->len);
            page_listing(document, name, title, code);
        }
    }
}

page *report_page(const tidy *store, const GArray *drawings, const char *folder,
                  bool with_findings) {
    g_autoptr(GPtrArray) titles = texts_of(store, "SELECT line FROM title");
    page *document = page_new(folder, titles->pdata[0], titles->pdata[1]);
    g_autoptr(GPtrArray) warnings = report_remarks(store, true);
    FOR_EACH(const char, warning, warnings) {
        page_warning(document, warning);
    }
    /* Sections stand in the order of their first drawings. */
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    FOR_EACH_VALUE(const drawing, first, drawings) {
        if (!g_hash_table_add(seen, (char *)first->section)) {
            continue;
        }
        page_section(document, first->section, is_folded(drawings, first->section));
        FOR_EACH_VALUE(const drawing, made, drawings) {
            if (made->section == first->section) {
                add_drawing(document, made);
            }
        }
    }
    if (with_findings) {
        add_findings(document, store);
    }
    return document;
}
