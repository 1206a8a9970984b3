#include "signals.h"

#include "harness/render/format.h"

#include <math.h>

#define NANOSECONDS 1e9

const char *const signal_names[] = {"status",       "optimum",      "value",     "bytes_requested",
                                    "work",         "instructions", "step_peak", "peak_rss",
                                    "cold_seconds", "time",         NULL};

static int64_t read_cost(cell_signal signal, const record *cell) {
    switch (signal) {
    case SIGNAL_BYTES:
        return cell->counters.bytes_requested;
    case SIGNAL_WORK:
        return cell->counters.work;
    case SIGNAL_INSTRUCTIONS:
        return cell->counters.instructions;
    case SIGNAL_STEP_PEAK:
        return cell->counters.step_peak;
    case SIGNAL_PEAK_RSS:
        return cell->counters.peak_rss;
    default:
        return cell->counters.cold_seconds >= 0 ? llrint(cell->counters.cold_seconds * NANOSECONDS)
                                                : RECORD_UNKNOWN;
    }
}

int64_t signal_read(cell_signal signal, const record *cell) {
    switch (signal) {
    case SIGNAL_STATUS:
        return cell->status == OUTCOME_SKIPPED ? RECORD_UNKNOWN : (int64_t)cell->status;
    case SIGNAL_OPTIMUM:
        return cell->optimum;
    case SIGNAL_VALUE:
        /* A set that is over budget can be worth more than the optimum. */
        return outcome_ran_to_end(cell->status) && cell->answer.has_answer &&
                       cell->status != OUTCOME_OVER_BUDGET
                   ? cell->answer.value
                   : RECORD_UNKNOWN;
    default:
        return outcome_ran_to_end(cell->status) ? read_cost(signal, cell) : RECORD_UNKNOWN;
    }
}

/* A heuristic's precision is 1, which promises nothing and so excuses nothing. */
static double stated_precision(const record *cell) {
    double precision = isnan(cell->precision) && cell->spec.solver
                           ? precision_by_name(cell->spec.solver)
                           : cell->precision;
    return precision < 1 ? precision : 0;
}

leeway signal_usual_leeway(cell_signal signal) {
    switch (signal) {
    case SIGNAL_INSTRUCTIONS:
        /* The C library's copies take a few more or fewer with the alignment of their blocks. */
        return (leeway){0.005, 0};
    case SIGNAL_PEAK_RSS:
        /* It moves by whole huge pages, and with what the allocator had in hand. */
        return (leeway){0.2, 4 << 20};
    default:
        return (leeway){0, 0};
    }
}

leeway signal_leeway(cell_signal signal, const record *cell) {
    switch (signal) {
    case SIGNAL_VALUE:
        return (leeway){0, stated_precision(cell) * (double)MAX(cell->optimum, cell->answer.value)};
    case SIGNAL_COLD:
        /* The least of a few rounds has escaped the scheduler. A single one may have lost several
         * of its time slices. */
        return (leeway){1,
                        (cell->finished_rounds >= 3 && !cell->spec.shared_worker ? 0.001 : 0.02) *
                            NANOSECONDS};
    default:
        return signal_usual_leeway(signal);
    }
}

bool leeway_covers(leeway allowed, int64_t before, int64_t after) {
    int64_t least = MIN(before, after);
    double distance = (double)((__int128)MAX(before, after) - least);
    return distance <= fmax(allowed.share * (double)least, allowed.floor);
}

bool signal_is_worse(cell_signal signal, int64_t before, int64_t after) {
    switch (signal) {
    case SIGNAL_STATUS:
        /* One failure to answer is no worse than another, but a crash or a wrong answer is. */
        return outcome_ran_to_end((outcome)before)
                   ? after != OUTCOME_OK
                   : after == OUTCOME_CRASHED || outcome_is_wrong((outcome)after);
    case SIGNAL_OPTIMUM:
        return true; /* a problem has one optimum, so one of the two is wrong */
    case SIGNAL_VALUE:
        return after < before;
    default:
        return after > before;
    }
}

signal_change signal_changed(cell_signal signal, int64_t before, int64_t after) {
    return (signal_change){signal, before, after, signal_is_worse(signal, before, after),
                           signal == SIGNAL_STATUS && after == OUTCOME_OK};
}

void signal_columns(table *sheet) {
    table_add_column(sheet, "Signal", UNIT_TEXT);
    table_add_column(sheet, "Old", UNIT_COUNT);
    table_add_column(sheet, "New", UNIT_COUNT);
    table_add_column(sheet, "Change", UNIT_CHANGE);
    table_add_column(sheet, "Verdict", UNIT_TEXT);
}

static void add_figure(table *sheet, cell_signal signal, int64_t figure) {
    if (signal == SIGNAL_STATUS) {
        table_text(sheet, outcome_name((outcome)figure));
    } else if (signal == SIGNAL_PEAK_RSS) {
        table_text(sheet, format_bytes((double)figure).text);
    } else if (signal == SIGNAL_COLD) {
        table_text(sheet, format_seconds((double)figure / NANOSECONDS).text);
    } else {
        table_count(sheet, figure);
    }
}

void signal_entries(table *sheet, signal_change change) {
    table_text(sheet, signal_names[change.signal]);
    add_figure(sheet, change.signal, change.before);
    add_figure(sheet, change.signal, change.after);
    bool has_ratio = change.signal != SIGNAL_STATUS && change.before > 0;
    table_number(sheet, has_ratio ? (double)change.after / (double)change.before - 1 : NAN);
    bool better = change.signal != SIGNAL_STATUS &&
                  !signal_is_worse(change.signal, change.before, change.after);
    table_text(sheet, change.regression ? "worse"
                      : change.fixed    ? "fixed"
                      : better          ? "better"
                                        : "no worse");
    table_mark(sheet, change.regression ? TONE_BAD : TONE_GOOD, NULL);
}

json_t *signal_json(cell_signal signal, int64_t figure) {
    return signal == SIGNAL_STATUS ? json_string(outcome_name((outcome)figure))
           : signal == SIGNAL_COLD ? json_real((double)figure / NANOSECONDS)
                                   : json_integer(figure);
}
