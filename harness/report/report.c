#include "report.h"

#include "harness/base/escape.h"
#include "harness/base/files.h"
#include "sections.h"

/* NULL for a whole run. */
static char *describe_gaps(const results *run) {
    int64_t unfinished = 0;
    FOR_EACH(const record, result, run->records) {
        unfinished += !record_finished(result);
    }
    if (unfinished) {
        return g_strdup_printf("This run is unfinished: %s of its %s cells have rounds left. "
                               "Running the same command again resumes it.",
                               format_count(unfinished).text, format_count(run->records->len).text);
    }
    const char *shard = results_text(run, NULL, "shard");
    return shard ? g_strdup_printf("This is only shard %s of a run. Merge the shards for the "
                                   "whole report.",
                                   shard)
                 : NULL;
}

static page *titled_page(const results *run, const char *title) {
    const char *parts[] = {results_text(run, NULL, "suite"),
                           *run->machine.cpu ? run->machine.cpu : NULL,
                           results_text(run, NULL, "date")};
    g_autoptr(GString) subtitle = g_string_new("knapbench");
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        if (parts[i]) {
            g_string_append_printf(subtitle, " · %s", parts[i]);
        }
    }
    return page_new(title ? title : "Knapsack solvers compared", subtitle->str);
}

static void add_group_section(page *document, const group *part, const char *name) {
    const char *kind = ((const contest_records *)part->contests->pdata[0])->problem->spec.kind;
    FOR_EACH(const contest_records, row, part->contests) {
        kind = g_strcmp0(row->problem->spec.kind, kind) == 0 ? kind : NULL;
    }
    if (g_strcmp0(kind, STEP_KIND) == 0) {
        section_steps(document, part, name);
    } else if (g_strcmp0(kind, GRAPH_KIND) == 0) {
        section_graphs(document, part, name);
    } else {
        section_general(document, part, part->role, name);
    }
}

page *report_page(const survey *all, const report_extension *extension) {
    page *document = titled_page(all->run, extension->title);
    g_autofree char *gaps = describe_gaps(all->run);
    if (gaps) {
        page_warning(document, "%s", gaps);
    }
    if (all->choice_note) {
        page_warning(document, "%s", all->choice_note);
    }
    extension->add_sections(extension, document, REPORT_FIRST);
    const group *models = survey_find(all, "models");
    const group *audit = survey_find(all, "audit");
    section_general(document, models, "Real models", "models");
    size_t position = 0;
    FOR_EACH(const group, part, all->groups) {
        if (!part->has_section && part != models && part != audit) {
            g_autofree char *name = file_stem(++position, part->role);
            add_group_section(document, part, name);
        }
    }
    extension->add_sections(extension, document, REPORT_AFTER_GROUPS);
    g_autoptr(GPtrArray) findings = g_ptr_array_new();
    FOR_EACH(finding, found, all->run->findings) {
        if (!all->choice_note || group_find(audit, found->solver)) {
            g_ptr_array_add(findings, found);
        }
    }
    section_audit(document, audit, findings);
    if (all->unrun_note) {
        page_section(document, "Not run");
        page_paragraph(document, "%s", all->unrun_note);
    }
    section_machine(document, all->run, extension);
    extension->add_sections(extension, document, REPORT_LAST);
    return document;
}

static void append_table(GString *out, const table *sheet, bool colour) {
    g_autofree char *text = table_write(sheet, colour ? TABLE_TERMINAL_COLOUR : TABLE_TERMINAL);
    g_string_append_printf(out, "%s\n", text);
}

char *report_summary(const results *run, const page *document, const report_extension *extension,
                     bool colour) {
    GString *out = g_string_new(NULL);
    g_autofree char *gaps = describe_gaps(run);
    if (gaps) {
        escape_terminal(out, gaps);
        g_string_append(out, "\n\n");
    }
    g_autoptr(table) brief = extension->summarize(document);
    if (brief) {
        append_table(out, brief, colour);
        return g_string_free(out, false);
    }
    FOR_EACH(const table, sheet, page_tables(document)) {
        if (g_str_has_suffix(sheet->name, "-summary") || g_str_equal(sheet->name, "audit")) {
            append_table(out, sheet, colour);
        }
    }
    return g_string_free(out, false);
}
