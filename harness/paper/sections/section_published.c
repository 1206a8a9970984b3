/* The figures that paper.json gives for its rows, each beside what was measured on that row. */
#include "sections.h"

#include <math.h>

/* One kind of figure. */
typedef struct quantity {
    const char *name, *title, *note;
    unit shown_as;
    bool (*is_stated)(const published_result *figures);
    /* Adds the published figure and the measured one, and returns the second over the first, or NAN
     * where they cannot be compared. `result` may be NULL. */
    double (*compare)(table *sheet, const paper_survey *all, const published_result *figures,
                      const record *result);
} quantity;

static bool states_time(const published_result *figures) {
    return !isnan(figures->seconds);
}

static double compare_time(table *sheet, const paper_survey *all G_GNUC_UNUSED,
                           const published_result *figures, const record *result) {
    table_number(sheet, figures->seconds);
    entry_time(sheet, result);
    return result && result->spec.divisor == 1 ? median_seconds(result) / figures->seconds : NAN;
}

static bool states_memory(const published_result *figures) {
    return figures->peak_bytes != PAPER_UNSTATED || figures->out_of_memory;
}

static double compare_memory(table *sheet, const paper_survey *all, const published_result *figures,
                             const record *result) {
    double published = known((double)figures->peak_bytes);
    table_number(sheet, published);
    if (figures->out_of_memory) {
        table_mark(sheet, TONE_BAD, "out of memory");
    }
    double measured = NAN;
    if (exceeds_limit(all, result)) {
        measured = at_full_size(result, result->counters.bytes_refused);
        table_number(sheet, measured);
        table_mark(sheet, TONE_BAD, "out of memory");
    } else {
        if (is_timed(result)) {
            measured = result->traits.follows_capacity ? full_size_peak(result)
                                                       : known((double)result->counters.peak_rss);
        }
        entry_value(sheet, result, measured);
    }
    if (!isnan(measured) && is_calibrated(row_of(all, result))) {
        table_mark(sheet, TONE_MUTED, "W calibrated");
        table_note(sheet, "W calibrated: the capacity was set from the published memory, so the "
                          "two agree by construction.");
        return NAN;
    }
    return figures->out_of_memory == exceeds_limit(all, result) ? measured / published : NAN;
}

static bool states_gap(const published_result *figures) {
    return !isnan(figures->gap);
}

static double compare_gap(table *sheet, const paper_survey *all, const published_result *figures,
                          const record *result) {
    double gap = is_timed(result) ? record_gap(result) : NAN;
    table_number(sheet, figures->gap);
    entry_value(sheet, result, gap);
    bool same_items = result && result->spec.divisor == 1 && row_of(all, result)->instance;
    return same_items && figures->gap > 0 ? gap / figures->gap : NAN;
}

static const quantity quantities[] = {
    {"published-time", "Time of one solve, published and measured",
     "Medians, with 95% intervals. Time is never multiplied back, so only one measured at full "
     "size has a ratio.",
     UNIT_SECONDS, states_time, compare_time},
    {"published-memory", "Peak memory, published and measured",
     "Peak RSS, or the request that was refused. A table solver's memory at 1/k is multiplied "
     "back.",
     UNIT_BYTES, states_memory, compare_memory},
    {"published-gap", "Distance below the optimum, published and measured",
     "It depends on the items, so only a row's own instance file at full size has a ratio.",
     UNIT_PERCENT, states_gap, compare_gap},
};

/* The solver's best records on the row: one for each page size, all from one table. */
static GPtrArray *best_records(const paper_survey *all, const quantity *kind, const paper_row *row,
                               const char *solver) {
    bool of_memory = kind->shown_as == UNIT_BYTES;
    const group *parts[] = {of_memory ? all->memory : all->timing, all->full_size,
                            of_memory ? all->timing : all->memory};
    GPtrArray *best = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        bool best_is_here = false;
        FOR_EACH(const contest_records, contest, parts[i]->contests) {
            const record *result = contest_find(contest, solver);
            if (!result || row_of(all, result) != row ||
                g_strcmp0(result->spec.pages, "touched") == 0) {
                continue;
            }
            if (best->len == 0 || outranks(all, result, best->pdata[0])) {
                g_ptr_array_set_size(best, 0);
                g_ptr_array_add(best, (record *)result);
                best_is_here = true;
            } else if (best_is_here && kind->shown_as == UNIT_SECONDS &&
                       !outranks(all, best->pdata[0], result)) {
                g_ptr_array_add(best, (record *)result);
            }
        }
    }
    return best;
}

static void add_line(table *sheet, const paper_survey *all, const quantity *kind,
                     const paper_row *row, const published_result *figures, const record *result) {
    table_count(sheet, row->items);
    table_number(sheet, (double)row->capacity);
    table_text(sheet, result ? result->spec.solver : figures->solver);
    table_number(sheet, kind->compare(sheet, all, figures, result));
    if (!result) {
        table_text(sheet, "not run");
    } else if (g_strcmp0(result->spec.pages, "default") == 0 || !result->spec.pages) {
        table_text(sheet, scale_words(result).text);
    } else {
        table_printf(sheet, "%s, %s", scale_words(result).text, page_words(result));
    }
}

/* The port always has a line, and PyTorch's own code where it ran. */
static void add_lines(table *sheet, const paper_survey *all, const quantity *kind,
                      const paper_row *row, const published_result *figures) {
    g_autoptr(GPtrArray) ports = best_records(all, kind, row, figures->solver);
    if (ports->len == 0) {
        add_line(sheet, all, kind, row, figures, NULL);
    }
    FOR_EACH(const record, result, ports) {
        add_line(sheet, all, kind, row, figures, result);
    }
    g_autofree char *name = g_strconcat("torch:", figures->solver, NULL);
    g_autoptr(GPtrArray) pytorch = best_records(all, kind, row, name);
    FOR_EACH(const record, result, pytorch) {
        if (result->status != OUTCOME_SKIPPED) {
            add_line(sheet, all, kind, row, figures, result);
        }
    }
}

static table *comparison(const paper_survey *all, const quantity *kind) {
    table *sheet =
        TABLE_NEW(kind->name, kind->title, {"n", UNIT_COUNT}, {"Full W", UNIT_NUMBER},
                  {"Solver", UNIT_TEXT}, {"Published", kind->shown_as},
                  {"Measured", kind->shown_as}, {"Ratio", UNIT_RATIO}, {"Measured at", UNIT_TEXT});
    table_note(sheet, "%s", kind->note);
    for (size_t i = 0; i < all->paper->rows.count; i++) {
        const paper_row *row = &all->paper->rows.at[i];
        for (size_t j = 0; j < row->published.count; j++) {
            if (kind->is_stated(&row->published.at[j])) {
                add_lines(sheet, all, kind, row, &row->published.at[j]);
            }
        }
    }
    return sheet;
}

void section_published(page *document, const paper_survey *all) {
    page_paragraph(
        document, "Each figure that the run's paper.json gives for a row, beside the measurement "
                  "nearest to full size. The ratio is the measured figure over the published one.");
    for (size_t i = 0; i < G_N_ELEMENTS(quantities); i++) {
        page_table(document, comparison(all, &quantities[i]));
    }
}
