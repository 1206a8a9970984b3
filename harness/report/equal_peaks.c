#include "equal_peaks.h"

#include "harness/plan/graph_problem.h"
#include "harness/stats/values.h"
#include "sections.h"

#include <math.h>

typedef struct match {
    const record *planned;
    const record *rival; /* NULL if the report leaves it out */
} match;

static const record *rival_of(const contest_records *row, const record *planned) {
    FOR_EACH(const record, result, row->records) {
        if (!result->traits.plans_for_peak &&
            step_peak_of(result) == (double)planned->counters.step_limit) {
            return result;
        }
    }
    return NULL;
}

static GArray *matches_of(const group *part) {
    GArray *all = g_array_new(false, false, sizeof(match));
    FOR_EACH(const contest_records, row, part->contests) {
        FOR_EACH(const record, result, row->records) {
            if (result->traits.plans_for_peak &&
                !g_str_equal(result->spec.setting, LEAST_PEAK_WORD)) {
                g_array_append_vals(all, &(match){result, rival_of(row, result)}, 1);
            }
        }
    }
    return all;
}

static double limit_of(const match *pair) {
    return known((double)pair->planned->counters.step_limit);
}

static double share_used(const match *pair) {
    return step_peak_of(pair->planned) / limit_of(pair);
}

static double rival_work(const match *pair) {
    return pair->rival ? pair->rival->answer.extra_work : NAN;
}

static double work_ratio(const match *pair) {
    return rival_work(pair) > 0 ? pair->planned->answer.extra_work / rival_work(pair) : NAN;
}

/* Earlier releases stored no paired steps. */
static ratio time_ratio(const match *pair) {
    const record *ours = pair->planned;
    return isnan(ours->counters.paired_ratio)
               ? times_as_long(ours, pair->rival)
               : (ratio){ours->counters.paired_ratio, ours->counters.paired_ratio_low,
                         ours->counters.paired_ratio_high};
}

table *equal_peaks_table(const group *part, const char *name) {
    g_autofree char *full_name = g_strconcat(name, "-equal", NULL);
    table *sheet =
        TABLE_NEW(full_name, "Each limit that the planner was given", {"Model", UNIT_TEXT},
                  {"Backend", UNIT_TEXT}, {"Budget", UNIT_TEXT}, {"Limit", UNIT_BYTES},
                  {"Share used", UNIT_PERCENT}, {"Their extra work", UNIT_PERCENT},
                  {"Ours", UNIT_PERCENT}, {"Work ratio", UNIT_RATIO}, {"Time ratio", UNIT_RATIO});
    sheet->key_columns = 3;
    table_note(sheet, "Ratios are ours over theirs, with 95%% intervals for time. "
                      "An interval leaves out how one process differs from the next.");
    g_autoptr(GArray) matches = matches_of(part);
    FOR_EACH_VALUE(const match, pair, matches) {
        const record *planned = pair->planned;
        table_text(sheet, planned->spec.label);
        table_text(sheet, planned->spec.backend);
        table_text(sheet, planned->spec.setting);
        table_number(sheet, limit_of(pair));
        entry_value(sheet, planned, share_used(pair));
        table_number(sheet, rival_work(pair));
        table_number(sheet, planned->answer.extra_work);
        table_number(sheet, work_ratio(pair));
        ratio time = time_ratio(pair);
        table_interval(sheet, time.estimate, time.low, time.high);
    }
    return sheet;
}

static bool is_by_layer(const match *pair) {
    return isnan(pair->planned->spec.budget);
}

static bool is_alike(const match *one, const match *other) {
    return one->planned->spec.backend == other->planned->spec.backend &&
           is_by_layer(one) == is_by_layer(other);
}

static void add_range(table *sheet, const tally *figures, formatted (*format)(double)) {
    table_text(sheet, figures->count ? tally_range(figures, format).text : NULL);
}

/* Adds a row for the matches that are like `first`, unless an earlier one has done so. */
static void add_standing(table *sheet, const GArray *matches, const match *first) {
    int64_t limits = 0;
    int64_t kept = 0;
    tally used = TALLY_EMPTY;
    tally work = TALLY_EMPTY;
    g_autoptr(GArray) log_times = values_new();
    FOR_EACH_VALUE(const match, pair, matches) {
        if (!is_alike(pair, first)) {
            continue;
        }
        if (pair < first) {
            return;
        }
        limits++;
        kept += share_used(pair) <= 1;
        tally_add(&used, pair->planned->answer.extra_work > 0 ? share_used(pair) : NAN,
                  pair->planned);
        tally_add(&work, work_ratio(pair), pair->planned);
        double log_time = log(time_ratio(pair).estimate);
        g_array_append_vals(log_times, &log_time, !isnan(log_time));
    }
    table_text(sheet, first->planned->spec.backend);
    table_text(sheet, is_by_layer(first) ? "each layer" : "a budget");
    table_count(sheet, limits);
    table_count(sheet, kept);
    add_range(sheet, &used, format_percent);
    add_range(sheet, &work, format_number);
    ratio time = ratio_of_logs(log_times);
    table_interval(sheet, time.estimate, time.low, time.high);
}

table *equal_peaks_summary(const group *part, const char *name) {
    g_autofree char *full_name = g_strconcat(name, "-equal-summary", NULL);
    table *sheet = TABLE_NEW(
        full_name, "The planner, given another plan's peak as its limit", {"Backend", UNIT_TEXT},
        {"Other plan", UNIT_TEXT}, {"Limits", UNIT_COUNT}, {"Kept", UNIT_COUNT},
        {"Share used", UNIT_TEXT}, {"Work ratio", UNIT_TEXT}, {"Time ratio", UNIT_RATIO});
    sheet->key_columns = 2;
    table_note(sheet,
               "The other plan is that of PyTorch's dp at a budget, or a checkpoint around each "
               "layer. The share used is of the limits that need recomputation. Ratios are ours "
               "over theirs. That of time is a trimmed mean over the limits, with its 95%% "
               "interval.");
    g_autoptr(GArray) matches = matches_of(part);
    FOR_EACH_VALUE(const match, pair, matches) {
        add_standing(sheet, matches, pair);
    }
    return sheet;
}
