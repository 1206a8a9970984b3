#include "paper.h"

#include "harness/paper/sections/sections.h"

static bool has_published_rows(const paper_file *paper) {
    bool found = false;
    for (size_t i = 0; i < paper->rows.count; i++) {
        found |= paper->rows.at[i].published.count > 0;
    }
    return found;
}

static void add_sections(const report_extension *self, page *document, report_place place) {
    const paper_survey *all = (const paper_survey *)self;
    bool has_claims = all->has_paper && all->paper->claims.count;
    const struct {
        report_place place;
        bool has_records;
        const char *title; /* NULL where the section sees to its own */
        paper_section *add;
    } sections[] = {
        {REPORT_FIRST, has_claims, "Verdicts", section_claims},
        {REPORT_FIRST, all->has_paper, NULL, section_saving},
        {REPORT_FIRST, all->has_paper && has_published_rows(all->paper), "Published and measured",
         section_published},
        {REPORT_FIRST, all->memory->contests->len, "Memory", section_memory},
        {REPORT_FIRST, all->full_size->contests->len, "Full size", section_full_size},
        {REPORT_FIRST, all->timing->contests->len, "Time", section_timing},
        {REPORT_FIRST, all->speedup->contests->len, "Speedup across W", section_speedup},
        {REPORT_FIRST, all->greedy_gap->contests->len, "Greedy's gap", section_greedy},
        {REPORT_AFTER_GROUPS, true, NULL, section_ports},
        {REPORT_IN_MACHINE, all->has_paper, NULL, compare_machines},
        {REPORT_LAST, all->has_paper, "Inputs", section_inputs},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++) {
        if (sections[i].place == place && sections[i].has_records) {
            if (sections[i].title) {
                page_section(document, sections[i].title);
            }
            sections[i].add(document, all);
        }
    }
}

/* A user's suite may have a group of the same name, on other problems. Unless it states the role,
 * that one is left to the general report. */
static const group *take_group(survey *whole, const char *role) {
    group *part = survey_find(whole, json_object_get(whole->run->context, "paper") ? role : NULL);
    FOR_EACH(const contest_records, row, part->contests) {
        if (!row->problem->spec.role && !g_str_equal(row->problem->spec.label, "paper")) {
            return survey_find(whole, NULL);
        }
    }
    part->has_section = true;
    group_sort(part);
    return part;
}

static GPtrArray *weighed_records(const paper_survey *all) {
    GPtrArray *weighed = g_ptr_array_new();
    const group *parts[] = {all->memory, all->timing, all->full_size};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        FOR_EACH(const contest_records, row, parts[i]->contests) {
            FOR_EACH(record, result, row->records) {
                if (parts[i] == all->memory ||
                    (result->spec.divisor == 1 && full_size_peak(result) >= 0 &&
                     group_find(all->memory, result->spec.solver))) {
                    g_ptr_array_add(weighed, result);
                }
            }
        }
    }
    return weighed;
}

paper_survey *paper_survey_new(survey *whole) {
    paper_survey *all = g_new(paper_survey, 1);
    *all = (paper_survey){
        .extension = {add_sections, summarize_claims, .machine_heading = "The paper"},
        .run = whole->run,
        .paper = paper_file_stored(json_object_get(whole->run->context, "paper")),
        .memory = take_group(whole, "memory"),
        .timing = take_group(whole, "timing"),
        .speedup = take_group(whole, "speedup"),
        .greedy_gap = take_group(whole, "greedy-gap"),
        .full_size = take_group(whole, "full-size"),
        .models = survey_find(whole, "models"),
    };
    all->weighed = weighed_records(all);
    all->limit = known((double)all->paper->machine.memory_bytes);
    all->has_paper = all->memory->contests->len || all->timing->contests->len ||
                     all->speedup->contests->len || all->greedy_gap->contests->len;
    if (whole->whole) {
        all->judged = paper_survey_new(whole->whole);
        all->has_paper = all->judged->has_paper;
    }
    if (all->has_paper) {
        all->extension.title = "Reproducing Hirschberg's knapsack solver for PyTorch";
        all->extension.machine = &all->paper->machine;
    }
    return all;
}

void paper_survey_free(paper_survey *all) {
    if (all) {
        paper_survey_free(all->judged);
        paper_file_free(all->paper);
        g_ptr_array_unref(all->weighed);
        g_free(all);
    }
}
