#include "entries.h"

#include <math.h>
#include <string.h>

void entry_outcome(table *sheet, const record *result) {
    table_text(sheet, result ? outcome_words(result) : NULL);
    if (!result || result->status == OUTCOME_OK) {
        return;
    }
    bool skipped = result->status == OUTCOME_SKIPPED;
    table_mark(sheet, skipped || result->machine_limited ? TONE_MUTED : TONE_BAD, NULL);
    enum {
        MOST_NOTES = 8
    }; /* a solver may give another reason for every problem */
    if (skipped && result->message && record_finished(result) && sheet->notes->len < MOST_NOTES) {
        table_note(sheet, "Skipped: %s", result->message);
    }
}

void entry_count(table *sheet, const solver_records *solver, int64_t count) {
    if (solver->tried) {
        table_count(sheet, count);
    } else {
        entry_outcome(sheet, solver->skipped);
    }
}

static void mark_doubts(table *sheet, const record *result) {
    if (!record_finished(result)) {
        table_mark(sheet, TONE_MUTED, "unfinished");
    }
    if (!isnan(result->counters.claimed_seconds)) {
        table_mark(sheet, TONE_BAD, "by our clock, not its own");
    }
    if (record_lacks_huge_pages(result)) {
        table_mark(sheet, TONE_BAD, "no huge pages");
    }
    if (record_lacks_touched_memory(result)) {
        table_mark(sheet, TONE_BAD, "met fresh pages");
    }
}

static void entry_interval(table *sheet, const record *result, ratio value) {
    if (is_timed(result)) {
        table_interval(sheet, value.estimate, value.low, value.high);
        if (result->status != OUTCOME_OK) {
            table_mark(sheet, TONE_BAD, outcome_words(result));
        }
        mark_doubts(sheet, result);
    } else {
        entry_outcome(sheet, result);
    }
}

static ratio median_interval(const record *result) {
    summary times = summarize_record(result);
    return (ratio){times.median, times.low, times.high};
}

void entry_value(table *sheet, const record *result, double value) {
    entry_interval(sheet, result, (ratio){value, NAN, NAN});
}

void entry_time(table *sheet, const record *result) {
    entry_interval(sheet, result, median_interval(result));
}

void entry_pair(table *sheet, const record *result, const record *baseline, ratio value) {
    bool baseline_matters = is_timed(result) && (!is_timed(baseline) || is_wrong(baseline));
    entry_interval(sheet, baseline_matters ? baseline : result, value);
}

void mark_wrong_count(table *sheet, int64_t wrong) {
    if (wrong) {
        g_autofree char *remark = g_strdup_printf("%s wrong", format_count(wrong).text);
        table_mark(sheet, TONE_BAD, remark);
    }
}

void add_solver_columns(table *sheet, const group *part, unit shown_as) {
    FOR_EACH(const solver_records, solver, part->solvers) {
        table_add_column(sheet, solver->name, shown_as);
    }
}

static void add_details(table *sheet, const record *result) {
    summary times = summarize_record(result);
    table_text(sheet, result->spec.instance);
    table_text(sheet, result->spec.solver);
    entry_outcome(sheet, result);
    if (is_timed(result)) {
        mark_doubts(sheet, result);
    }
    table_interval(sheet, times.median, times.low, times.high);
    table_number(sheet, times.mean);
    table_number(sheet, times.deviation);
    table_count(sheet, (int64_t)times.count);
    counter_entries(sheet, result);
    table_number(sheet, known(record_gap(result)));
    if (record_is_unconfirmed(result)) {
        table_mark(sheet, TONE_MUTED, UNCONFIRMED);
    }
}

table *details_table(const char *name, const char *title, const group *part) {
    table *sheet =
        TABLE_NEW(name, title, {"Problem", UNIT_TEXT}, {"Solver", UNIT_TEXT}, {"Status", UNIT_TEXT},
                  {"Median", UNIT_SECONDS}, {"Mean", UNIT_SECONDS}, {"Std. dev.", UNIT_SECONDS},
                  {"Count", UNIT_COUNT});
    sheet->key_columns = 2;
    counter_columns(sheet);
    table_add_column(sheet, "Below optimum", UNIT_PERCENT);
    table_note(sheet,
               "All as measured, for one solve. Brackets hold the median's 95%% interval. "
               "Peak RSS is above the process's baseline. Only built-in solvers have "
               "requested bytes and jemalloc's figures, and CBC's requests are not counted.");
    FOR_EACH(const contest_records, row, part->contests) {
        FOR_EACH(const record, result, row->records) {
            add_details(sheet, result);
        }
    }
    return sheet;
}

int solver_style(const group *part, const char *solver) {
    static const int spare[] = {7, 8, 9, 10, 17, 18, 19, 20};
    size_t strangers = 0;
    FOR_EACH(const solver_records, each, part->solvers) {
        if (g_str_equal(each->name, solver)) {
            int own = each->traits.colour + (each->traits.is_pytorch ? STYLE_DASHED : 0);
            return each->traits.colour ? own : spare[strangers % G_N_ELEMENTS(spare)];
        }
        strangers += !each->traits.colour;
    }
    return spare[0];
}

void solver_series(figure *plot, const group *part, const char *solver) {
    figure_series(plot, solver, solver_style(part, solver));
}

typedef struct point {
    double x, y;
} point;

chart chart_new(const char *name, const char *script, const char *columns) {
    return (chart){figure_new(name, script, columns), g_array_new(false, false, sizeof(point))};
}

void chart_point(chart *points, double x, ratio y, bool wrong) {
    if (!isfinite(y.estimate)) {
        return;
    }
    /* gnuplot would drop a point whose interval is missing. */
    FIGURE_ROW(points->plot, x, y.estimate, fmin(y.low, y.estimate), fmax(y.high, y.estimate));
    if (wrong) {
        point ringed = {x, y.estimate};
        g_array_append_val(points->wrong, ringed);
    }
}

void chart_time(chart *points, double x, const record *result) {
    ratio time = median_interval(result);
    if (time.estimate > 0) { /* the axis is logarithmic */
        chart_point(points, x, time, is_wrong(result));
    }
}

figure *chart_finish(chart *points) {
    g_autoptr(GArray) wrong = g_steal_pointer(&points->wrong);
    figure_series(points->plot, "wrong answer", STYLE_WRONG);
    FOR_EACH_VALUE(const point, ringed, wrong) {
        FIGURE_ROW(points->plot, ringed->x, ringed->y, ringed->y, ringed->y);
    }
    return g_steal_pointer(&points->plot);
}
