/* The paper's memory table, and its largest problem at full size. */
#include "sections.h"

#include <math.h>

static table *rows_table(const char *name, const char *title, const group *part, unit shown_as) {
    table *sheet = TABLE_NEW(name, title, {"n", UNIT_COUNT}, {"Full W", UNIT_NUMBER},
                             {"Measured at", UNIT_TEXT});
    sheet->key_columns = 3;
    add_solver_columns(sheet, part, shown_as);
    return sheet;
}

static void begin_row(table *sheet, const record *problem) {
    table_count(sheet, problem->spec.items);
    table_number(sheet, at_full_size(problem, problem->spec.capacity));
    table_text(sheet, scale_words(problem).text);
}

static void note_calibration(table *sheet, const paper_row *row) {
    if (row && is_calibrated(row)) {
        table_note(sheet,
                   "W at n = %s is calibrated from the published peak, so no peak measured there "
                   "confirms it.",
                   format_count(row->items).text);
    }
}

static void note_assumptions(table *sheet, const paper_file *paper) {
    g_autoptr(GString) counts = g_string_new(NULL);
    for (const paper_row *row = paper->rows.at; row && row->items; row++) {
        if (g_str_equal(row->basis, BASIS_ASSUMED)) {
            g_string_append_printf(counts, "%s%s", counts->len ? "; " : "",
                                   format_count(row->items).text);
        }
    }
    if (counts->len) {
        table_note(sheet, "These rows are our assumption, and not the paper's: n = %s.",
                   counts->str);
    }
}

static void add_peak(table *sheet, const paper_survey *all, const record *result) {
    note_calibration(sheet, result ? row_of(all, result) : NULL);
    if (!result) {
        table_text(sheet, NULL);
    } else if (!result->traits.follows_capacity) {
        entry_value(sheet, result, known((double)result->counters.peak_rss));
        table_note(sheet, "%s is not multiplied back: its memory does not follow the capacity.",
                   result->spec.solver);
    } else if (exceeds_limit(all, result)) {
        table_number(sheet, at_full_size(result, result->counters.bytes_refused));
        table_mark(sheet, TONE_BAD, "out of memory");
        table_note(sheet,
                   "Out of memory: the solver asked for the size shown, which exceeds the paper's "
                   "%s, and was refused.",
                   format_binary(all->limit).text);
    } else if (result->status == OUTCOME_OUT_OF_MEMORY) {
        table_text(sheet, result->machine_limited ? outcome_words(result) : "limit too low");
        table_mark(sheet, TONE_MUTED, NULL);
        table_note(sheet, "Machine too small, or limit too low: refused, but not for exceeding the "
                          "paper's limit.");
    } else if (is_timed(result) && result->counters.peak_rss != RECORD_UNKNOWN &&
               isnan(full_size_peak(result))) {
        table_text(sheet, "not scaled");
        table_mark(sheet, TONE_MUTED, NULL);
        table_note(sheet, "Not scaled: multiplied back, this peak could be more than 2%% off. The "
                          "table of every measurement has it as measured.");
    } else {
        entry_value(sheet, result, full_size_peak(result));
    }
}

/* The same row of the paper, at any scale. W was rounded down when it was divided. */
static gboolean is_same_row(const void *left, const void *right) {
    const record *one = left;
    const record *other = right;
    return one->spec.items == other->spec.items &&
           fabs(at_full_size(one, one->spec.capacity) -
                at_full_size(other, other->spec.capacity)) <=
               (double)MAX(one->spec.divisor, other->spec.divisor);
}

static gboolean is_same_scale(const void *left, const void *right) {
    return is_same_row(left, right) &&
           ((const record *)left)->spec.divisor == ((const record *)right)->spec.divisor;
}

/* A record for each line of a table, the one nearest to full size. */
static GPtrArray *lines_of(const paper_survey *all, GEqualFunc shares_line) {
    GPtrArray *lines = g_ptr_array_new();
    FOR_EACH(record, result, all->weighed) {
        guint at = 0;
        if (!g_ptr_array_find_with_equal_func(lines, result, shares_line, &at)) {
            g_ptr_array_add(lines, result);
        } else if (result->spec.divisor < ((const record *)lines->pdata[at])->spec.divisor) {
            lines->pdata[at] = result;
        }
    }
    g_ptr_array_sort(lines, compare_problem_sizes);
    return lines;
}

static const record *best_on_line(const paper_survey *all, const solver_records *solver,
                                  const record *line, GEqualFunc shares_line) {
    const record *best = NULL;
    FOR_EACH(const record, result, all->weighed) {
        if (g_str_equal(result->spec.solver, solver->name) && shares_line(result, line) &&
            outranks(all, result, best)) {
            best = result;
        }
    }
    return best;
}

/* The row is labelled with the scale nearest to full size, and an entry at another says so. */
static table *peaks_table(const paper_survey *all, const char *name, const char *title,
                          GEqualFunc shares_line) {
    table *sheet = rows_table(name, title, all->memory, UNIT_BYTES);
    table_note(sheet, "Peak RSS. A size at 1/k was measured with the capacity and the limit both "
                      "divided by k, and is multiplied back. There, the bytes that a port asked "
                      "for replace an RSS within 4 MB of them, which is too coarse to multiply.");
    note_assumptions(sheet, all->paper);
    g_autoptr(GPtrArray) lines = lines_of(all, shares_line);
    FOR_EACH(const record, line, lines) {
        begin_row(sheet, line);
        FOR_EACH(const solver_records, solver, all->memory->solvers) {
            const record *result = best_on_line(all, solver, line, shares_line);
            add_peak(sheet, all, result);
            if (result && result->spec.divisor != line->spec.divisor) {
                table_mark(sheet, TONE_PLAIN, interned("at %s", scale_words(result).text));
            }
        }
    }
    return sheet;
}

static table *scales_table(const paper_survey *all) {
    return peaks_table(all, "memory-scales", "Peak memory from every scale that was measured",
                       is_same_scale);
}

static void add_tables(page *document, const paper_survey *all) {
    const group *part = all->memory;
    table *peaks = peaks_table(all, "memory", "Peak memory", is_same_row);
    peaks->for_scripts = scales_table(all);
    table *costs =
        rows_table("memory-per-unit", "Bytes of peak RSS per unit of capacity", part, UNIT_NUMBER);
    g_autoptr(GPtrArray) lines = lines_of(all, is_same_scale);
    FOR_EACH(const record, line, lines) {
        begin_row(costs, line);
        FOR_EACH(const solver_records, solver, part->solvers) {
            const record *result = best_on_line(all, solver, line, is_same_scale);
            entry_value(costs, result, bytes_per_unit(result));
        }
    }
    page_table(document, peaks);
    page_folded_table(document, scales_table(all));
    page_folded_table(document, costs);
    page_folded_table(document, details_table("memory-details", "Every measurement", part));
}

/* The solver's best record on each row; none unless its memory follows the capacity. */
static GPtrArray *memory_curve(const paper_survey *all, const solver_records *solver) {
    g_autoptr(GPtrArray) lines = lines_of(all, is_same_row);
    GPtrArray *curve = g_ptr_array_new();
    FOR_EACH(const record, line, lines) {
        const record *result = best_on_line(all, solver, line, is_same_row);
        if (result && result->traits.follows_capacity) {
            g_ptr_array_add(curve, (void *)result);
        }
    }
    return curve;
}

static void add_size(chart *points, double items, double bytes, bool wrong) {
    if (bytes > 0) {
        chart_point(points, items, (ratio){bytes, NAN, NAN}, wrong);
    }
}

static void add_refusals(chart *points, const paper_survey *all, bool past_limit) {
    FOR_EACH(const solver_records, solver, all->memory->solvers) {
        g_autoptr(GPtrArray) curve = memory_curve(all, solver);
        FOR_EACH(const record, result, curve) {
            if (result->status == OUTCOME_OUT_OF_MEMORY &&
                exceeds_limit(all, result) == past_limit) {
                int64_t size = MAX(result->counters.bytes_refused, result->memory_limit);
                add_size(points, (double)result->spec.items, at_full_size(result, size), false);
            }
        }
    }
}

static void add_figure(page *document, const paper_survey *all) {
    chart points = chart_new("memory", "memory", "items, bytes at full size (three times)");
    tally divisors = TALLY_EMPTY;
    FOR_EACH(const solver_records, solver, all->memory->solvers) {
        g_autoptr(GPtrArray) curve = memory_curve(all, solver);
        solver_series(points.plot, all->memory, solver->name);
        FOR_EACH(const record, result, curve) {
            add_size(&points, (double)result->spec.items, full_size_peak(result), is_wrong(result));
            if (has_size(all, result) || result->status == OUTCOME_OUT_OF_MEMORY) {
                tally_add(&divisors, (double)result->spec.divisor, result);
            }
        }
    }
    figure_series(points.plot, "refused: over limit", STYLE_REFUSED);
    add_refusals(&points, all, true);
    figure_series(points.plot, "refused: under limit", STYLE_UNDECIDED);
    add_refusals(&points, all, false);
    figure_series(points.plot, "published", STYLE_PUBLISHED);
    for (size_t i = 0; divisors.count && i < all->paper->claims.count; i++) {
        const published_claim *claim = &all->paper->claims.at[i];
        const paper_row *row = paper_find_row(all->paper, claim->items);
        /* A table is not a peak, and a calibrated row would seem to confirm its own source. */
        if (!g_str_equal(claim->test, "table-size") && !(row && is_calibrated(row))) {
            add_size(&points, known((double)claim->items), claim->bytes, false);
        }
    }

    g_autofree char *basis = divisors.most > 1
                                 ? g_strdup_printf("Measured at 1/k of the capacity (k = %s) and "
                                                   "multiplied back",
                                                   tally_range(&divisors, format_number).text)
                                 : g_strdup("Measured at full size");
    g_autofree char *limit = g_strdup_printf("%s limit", format_binary(all->limit).text);
    figure_text(points.plot, "basis", basis);
    figure_text(points.plot, "limit_label", limit);
    figure_number(points.plot, "limit", all->limit);
    page_figure(document, chart_finish(&points),
                "Peak memory against n. The capacity grows with n, as in the table. A refusal is "
                "drawn at the size that was asked for.");
}

void section_memory(page *document, const paper_survey *all) {
    add_figure(document, all);
    add_tables(document, all);
}

static void describe_agreement(page *document, const contest_records *row) {
    const record *core = contest_find(row, "core");
    const record *ilp = contest_find(row, "ilp");
    if (!is_timed(core) || is_wrong(core)) {
        return;
    }
    const char *check = "there is no right answer from ilp to confirm it";
    if (is_timed(ilp) && !is_wrong(ilp)) {
        check = ilp->answer.value == core->answer.value ? "ilp confirms the value"
                : ilp->answer.value < core->answer.value
                    ? "ilp stops just below it, within its tolerance"
                    : "ilp finds a better value, so one of them is wrong";
    }
    page_paragraph(
        document, "core needs no table. It solves n = %s, W = %s in %s and requests %s; %s.",
        format_count(core->spec.items).text, format_number((double)core->spec.capacity).text,
        format_seconds(median_seconds(core)).text,
        format_bytes(known((double)core->counters.bytes_requested)).text, check);
    const record *tuned = contest_find(row, "hirschberg-simd");
    if (is_timed(tuned)) {
        page_paragraph(document,
                       "hirschberg-simd, the paper's algorithm as we tuned it, solves the same "
                       "problem in %s on %s thread%s, with a peak of %s. Its value is %s core's.",
                       format_seconds(median_seconds(tuned)).text,
                       format_count(tuned->spec.threads).text, tuned->spec.threads == 1 ? "" : "s",
                       format_bytes(known((double)tuned->counters.peak_rss)).text,
                       tuned->answer.value == core->answer.value ? "the same as" : "not");
    }
}

static void add_full_size_row(table *sheet, const record *result) {
    table_text(sheet, result->spec.solver);
    table_printf(sheet, "measured at %s", scale_words(result).text);
    table_count(sheet, result->spec.items);
    table_number(sheet, (double)result->spec.capacity);
    entry_time(sheet, result);
    table_number(sheet, is_timed(result) ? known((double)result->counters.peak_rss) : NAN);
    table_number(sheet, is_timed(result) ? known((double)result->counters.bytes_requested) : NAN);
    if (result->answer.has_answer) {
        table_count(sheet, result->answer.value);
    } else {
        table_text(sheet, NULL);
    }
}

void section_full_size(page *document, const paper_survey *all) {
    table *sheet = TABLE_NEW(
        "full-size", "The paper's largest problem, without scaling", {"Solver", UNIT_TEXT},
        {"Basis", UNIT_TEXT}, {"n", UNIT_COUNT}, {"W", UNIT_NUMBER}, {"Median time", UNIT_SECONDS},
        {"Peak memory", UNIT_BYTES}, {"Requested", UNIT_BYTES}, {"Value", UNIT_COUNT});
    const published_claim *claim = paper_claim_stating(all->paper, "baseline_items");
    const paper_row *claimed = paper_find_row(all->paper, claim->items);
    if (claimed) {
        table_text(sheet, "the paper's");
        table_text(sheet, "published");
        const double published[] = {known((double)claim->items), NAN, NAN, claim->bytes, NAN, NAN};
        for (size_t i = 0; i < G_N_ELEMENTS(published); i++) {
            table_number(sheet, published[i]);
        }
    }
    FOR_EACH(const contest_records, row, all->full_size->contests) {
        describe_agreement(document, row);
        FOR_EACH(const record, result, row->records) {
            add_full_size_row(sheet, result);
        }
    }
    note_calibration(sheet, claimed);
    table_note(sheet, "Peak memory is RSS above the process's baseline. Requested bytes leave out "
                      "CBC's own.");
    page_table(document, sheet);
}
