#include "comparison.h"

#include "conditions.h"
#include "harness/records/timings.h"
#include "harness/worker/yardstick.h"
#include "time_change.h"

#include <math.h>
#include <string.h>

/* The chance of calling any unchanged cell significant. The looks at interleaved runs share it. */
static const double SIGNIFICANCE = 0.05;
static const double INTERVAL_MISS = 0.05;
/* Another machine or build has other libraries and page sizes. */
static const double FOREIGN_RSS_FLOOR = 32 << 20;

static void add_note(cell_change *cell, const char *text) {
    g_autofree char *earlier = cell->note;
    cell->note = earlier ? g_strconcat(earlier, "; ", text, NULL) : g_strdup(text);
}

static bool texts_differ(const char *before, const char *after) {
    return before && after && !g_str_equal(before, after);
}

/* A failure that the old code would have met too says nothing about the new code. */
static bool failed_on_tighter_limit(const record *before, const record *after) {
    if (after->status == OUTCOME_OUT_OF_MEMORY) {
        return after->memory_limit > 0 && after->memory_limit < before->memory_limit &&
               after->memory_limit <
                   MAX(before->counters.bytes_requested, before->counters.peak_rss);
    }
    return after->status == OUTCOME_TIMEOUT && after->spec.time_limit > 0 &&
           (after->spec.time_limit < before->spec.time_limit || isnan(before->spec.time_limit)) &&
           after->spec.time_limit < fmax(median_seconds(before), before->counters.cold_seconds);
}

/* What the two records of a cell have in common. */
typedef struct likeness {
    bool settings;
    bool speed; /* the settings, the machine and the build, unless the user insists */
    bool code;  /* the same, but of the machine only its processor, which chooses the kernels */
} likeness;

static bool can_compare(const cell_change *cell, cell_signal signal, likeness alike,
                        comparison_rules rules) {
    switch (signal) {
    case SIGNAL_BYTES:
    case SIGNAL_PEAK_RSS:
        return alike.settings;
    case SIGNAL_WORK: /* each solver has its own unit */
        return alike.settings && !texts_differ(cell->before->spec.solver, cell->after->spec.solver);
    case SIGNAL_INSTRUCTIONS:
    case SIGNAL_STEP_PEAK:
        return alike.code;
    case SIGNAL_COLD:
        return alike.speed && !rules.exact_only;
    default:
        return true;
    }
}

static void judge_signals(cell_change *cell, likeness alike, comparison_rules rules) {
    for (cell_signal signal = 0; signal < SIGNAL_COUNT; signal++) {
        int64_t before = signal_read(signal, cell->before);
        int64_t after = signal_read(signal, cell->after);
        if (before == RECORD_UNKNOWN || after == RECORD_UNKNOWN ||
            !can_compare(cell, signal, alike, rules)) {
            bool is_step = signal == SIGNAL_STEP_PEAK;
            if ((is_step || signal == SIGNAL_INSTRUCTIONS) && before != RECORD_UNKNOWN) {
                add_note(cell, is_step ? "the step's peak was not compared"
                                       : "instructions were not compared");
                cell->judged = MIN(cell->judged, JUDGED_PARTLY);
            }
            continue;
        }
        leeway allowed = signal_leeway(signal, cell->after);
        allowed.floor =
            signal == SIGNAL_PEAK_RSS && !alike.speed ? FOREIGN_RSS_FLOOR : allowed.floor;
        bool covered = leeway_covers(allowed, before, after);
        /* Another answer is worth showing, however near. */
        if (before == after || (covered && signal != SIGNAL_VALUE)) {
            continue;
        }
        signal_change change = signal_changed(signal, before, after);
        change.fixed &= cell->fixed;
        /* What a wrong answer cost is no standard for a right one. */
        change.regression &= !covered && (!cell->fixed || signal == SIGNAL_OPTIMUM);
        cell->signals[cell->signal_count++] = change;
        cell->regression |= change.regression;
    }
}

/* Sets the change and its uncorrected p, and leaves the verdict open. */
static void measure_time(cell_change *cell, comparison_rules rules) {
    shift change =
        (rules.interleaved ? time_change_paired : time_change)(cell->before, cell->after);
    if (!isfinite(change.estimate)) {
        add_note(cell, "a time of zero");
        return;
    }
    cell->time = ratio_of_shift(change, INTERVAL_MISS);
    /* On a noisy machine the two medians may fall in different spells, and say the opposite. */
    cell->after_seconds = cell->before_seconds * cell->time.estimate;
    cell->verdict = TIME_TOO_NOISY;
    if (isnan(change.error)) {
        add_note(cell, "a single sample");
    }

    double least = log1p(rules.threshold);
    bool large = fabs(change.estimate) >= least;
    if (!rules.interleaved && !rules.force) {
        double old = cell->before->counters.yardstick_seconds;
        double new = cell->after->counters.yardstick_seconds;
        change.estimate = yardstick_discount(change.estimate, old, new);
        if (large && fabs(change.estimate) < least) {
            g_autofree char *note =
                g_strdup_printf("the machine's own time moved %+.1f%%", 100 * (new / old - 1));
            add_note(cell, note);
            change.estimate = 0;
        }
    }
    cell->p = shift_p(change);
    cell->far_apart = times_are_far_apart(cell->before, cell->after, change.estimate);
}

/* NULL if there is something to judge. */
static const char *obstacle(const record *before, const record *after) {
    if (texts_differ(before->spec.problem_digest, after->spec.problem_digest)) {
        return "a different problem";
    }
    if (before->status == OUTCOME_SKIPPED || after->status == OUTCOME_SKIPPED) {
        return before->status == after->status    ? "neither side ran it"
               : after->status == OUTCOME_SKIPPED ? "the new side did not run it"
                                                  : "the old side did not run it";
    }
    if (failed_on_tighter_limit(before, after)) {
        return "the new run had a tighter limit";
    }
    bool both_failed = !outcome_ran_to_end(before->status) && !outcome_ran_to_end(after->status);
    bool newly_crashed = after->status == OUTCOME_CRASHED && before->status != OUTCOME_CRASHED;
    return both_failed && !newly_crashed ? "both sides failed" : NULL;
}

static cell_change compare_cell(const comparison *changes, const record *before,
                                const record *after) {
    comparison_rules rules = changes->rules;
    cell_change cell = {.before = before,
                        .after = after,
                        .before_seconds = median_seconds(before),
                        .after_seconds = median_seconds(after),
                        .time = {NAN, NAN, NAN},
                        .p = NAN};
    const char *reason = obstacle(before, after);
    if (!reason && !changes->threads_alike && !rules.force && after->spec.threads > 1) {
        reason = "library_version differs, and only some versions divide a time by the threads";
    }
    if (reason) {
        add_note(&cell, reason);
        return cell;
    }
    g_autoptr(GPtrArray) settings = setting_differences(before, after);
    for (guint i = 0; i < settings->len; i++) {
        add_note(&cell, settings->pdata[i]);
    }
    likeness alike = {settings->len == 0,
                      (settings->len == 0 && changes->differences->len == 0) || rules.force,
                      (settings->len == 0 && changes->same_code) || rules.force};
    cell.judged = alike.settings ? JUDGED_WHOLLY : JUDGED_PARTLY;
    // NOLINTNEXTLINE(readability-suspicious-call-argument): the old run's limit is in question
    bool old_limit_was_tighter = failed_on_tighter_limit(after, before);
    cell.fixed =
        before->status != OUTCOME_OK && after->status == OUTCOME_OK && !old_limit_was_tighter;
    judge_signals(&cell, alike, rules);
    if (alike.speed && !rules.exact_only && is_timed(before) && is_timed(after)) {
        measure_time(&cell, rules);
        /* Losing a vector kernel is a change in the code, so these do not stop the comparison. */
        if (texts_differ(before->isa, after->isa) ||
            texts_differ(before->solver_version, after->solver_version)) {
            add_note(&cell, "other kernels or another solver version");
        }
    }
    if (cell.verdict == TIME_NOT_COMPARED && !cell.fixed) {
        /* Another program's record has nothing but its times. */
        bool has_signals = before->spec.solver && after->spec.solver;
        cell.judged = !has_signals ? JUDGED_NOT : rules.exact_only ? cell.judged : JUDGED_PARTLY;
    }
    return cell;
}

static time_verdict judge_time(ratio time, double p, comparison_rules rules) {
    double most = 1 + rules.threshold;
    bool significant = p < SIGNIFICANCE / (rules.interleaved ? MOST_LOOKS : 1);
    if (significant && time.estimate >= most) {
        return TIME_SLOWER;
    }
    if (significant && time.estimate <= 1 / most) {
        return TIME_FASTER;
    }
    bool small = time.low > 1 / most && time.high < most;
    return small ? TIME_NO_DIFFERENCE : TIME_TOO_NOISY;
}

bool may_be_slower(const cell_change *cell, comparison_rules rules) {
    return cell->verdict == TIME_TOO_NOISY && !cell->fixed &&
           (isnan(cell->time.high) || cell->time.high >= 1 + rules.threshold);
}

static bool counts_for(const cell_change *cell, const char *solver) {
    return cell->after->spec.solver == solver && cell->verdict != TIME_NOT_COMPARED && !cell->fixed;
}

bool solver_may_be_slower(const comparison *changes, const cell_change *cell) {
    bool may = false;
    FOR_EACH_VALUE(const solver_change, mean, changes->solvers) {
        may |= counts_for(cell, mean->solver) && mean->verdict == TIME_TOO_NOISY &&
               mean->time.high >= 1 + changes->rules.threshold;
    }
    return may;
}

/* Cells can share a process and its luck, so the units are still the rounds: those that all have.
 */
static void measure_solver(comparison *changes, const char *solver) {
    solver_change mean = {.solver = solver};
    g_autoptr(GArray) sums = NULL;
    FOR_EACH_VALUE(const cell_change, cell, changes->cells) {
        if (!counts_for(cell, solver)) {
            continue;
        }
        g_autoptr(GArray) rounds = round_changes(cell->before, cell->after);
        if (mean.cell_count++ == 0) {
            sums = g_steal_pointer(&rounds);
            continue;
        }
        g_array_set_size(sums, MIN(sums->len, rounds->len));
        for (guint i = 0; i < sums->len; i++) {
            VALUES(sums)[i] += VALUES(rounds)[i];
        }
    }
    if (mean.cell_count > 1) {
        shift change = shift_of(VALUES(sums), sums->len);
        change.estimate /= (double)mean.cell_count;
        change.error /= (double)mean.cell_count;
        mean.time = ratio_of_shift(change, INTERVAL_MISS);
        mean.p = shift_p(change);
        g_array_append_val(changes->solvers, mean);
    }
}

static void judge_solver(comparison *changes, solver_change *mean) {
    mean->verdict = judge_time(mean->time, mean->p, changes->rules);
    mean->regression = mean->verdict == TIME_SLOWER;
    FOR_EACH_VALUE(const cell_change, cell, changes->cells) {
        mean->regression &= !counts_for(cell, mean->solver) || cell->verdict != TIME_SLOWER;
    }
    changes->regressions += mean->regression;
}

static void conclude(comparison *changes) {
    guint count = changes->cells->len;
    cell_change *cells = (cell_change *)(void *)changes->cells->data;
    g_autoptr(GHashTable) solvers = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) tests = values_new();
    for (guint i = 0; i < count; i++) {
        g_array_append_val(tests, cells[i].p);
        if (changes->rules.interleaved &&
            g_hash_table_add(solvers, (char *)cells[i].after->spec.solver)) {
            measure_solver(changes, cells[i].after->spec.solver);
        }
    }
    FOR_EACH_VALUE(const solver_change, mean, changes->solvers) {
        g_array_append_val(tests, mean->p);
    }
    const double *p = VALUES(tests);
    holm_adjust(VALUES(tests), tests->len);

    double log_sum = 0;
    for (guint i = 0; i < count; i++) {
        cell_change *cell = &cells[i];
        if (cell->verdict != TIME_NOT_COMPARED) {
            cell->p = p[i];
            cell->verdict = judge_time(cell->time, cell->far_apart ? 0 : cell->p, changes->rules);
            changes->times_judged += !may_be_slower(cell, changes->rules);
            cell->regression |= cell->verdict == TIME_SLOWER && !cell->fixed;
            cell->judged = may_be_slower(cell, changes->rules) ? JUDGED_PARTLY : cell->judged;
            if (cell->before->status == OUTCOME_OK && cell->after->status == OUTCOME_OK) {
                log_sum += log(cell->time.estimate);
                changes->mean_count++;
            }
        }
        cell->judged = cell->regression ? JUDGED_WHOLLY : cell->judged;
        cell->regression |= changes->rules.require_all && cell->judged != JUDGED_WHOLLY;
        changes->regressions += cell->regression;
        changes->fixes += cell->fixed;
        changes->cells_judged[cell->judged]++;
    }
    for (guint i = 0; i < changes->solvers->len; i++) {
        g_array_index(changes->solvers, solver_change, i).p = p[count + i];
        judge_solver(changes, &g_array_index(changes->solvers, solver_change, i));
    }
    changes->geometric_mean =
        changes->mean_count ? exp(log_sum / (double)changes->mean_count) : NAN;
    changes->cells_judged[JUDGED_NOT] += changes->missing->len;
    changes->regressions += changes->rules.require_all ? changes->missing->len : 0;
}

static void clear_cell(gpointer cell) {
    g_free(((cell_change *)cell)->note);
}

/* Google Benchmark stopped dividing a time by the threads around 1.9.0, so that release stands
 * apart from those before and after it. The oldest do not give their version. */
static int library_era(const results *run) {
    const char *version = results_text(run, NULL, "library_version");
    g_autofree char *release = g_strdup(version ? version + (*version == 'v') : "");
    release[strspn(release, "0123456789.")] = '\0';
    int order = strverscmp(release, "1.9.0");
    return (order > 0) - (order < 0);
}

comparison *comparison_new(const results *before, const results *after, comparison_rules rules) {
    comparison *changes = g_new0(comparison, 1);
    changes->rules = rules;
    changes->cells = g_array_new(false, false, sizeof(cell_change));
    g_array_set_clear_func(changes->cells, clear_cell);
    changes->solvers = g_array_new(false, false, sizeof(solver_change));
    changes->added = g_ptr_array_new();
    changes->missing = g_ptr_array_new();
    changes->differences = context_differences(before->context, after->context);
    changes->same_code = g_str_equal(before->machine.cpu, after->machine.cpu) &&
                         g_str_equal(before->build.compiler, after->build.compiler) &&
                         g_str_equal(before->build.flags, after->build.flags);
    changes->threads_alike = library_era(before) == library_era(after);

    g_autoptr(GHashTable) unmatched = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH(record, old, before->records) {
        g_hash_table_insert(unmatched, (char *)old->spec.name, old);
    }
    for (guint i = 0; i < after->records->len; i++) {
        const record *new = after->records->pdata[i];
        /* Sides that took turns may be two solvers, whose cells have different names. */
        const record *named =
            rules.interleaved && i < before->records->len ? before->records->pdata[i] : new;
        gpointer old = NULL;
        if (g_hash_table_steal_extended(unmatched, named->spec.name, NULL, &old)) {
            cell_change cell = compare_cell(changes, old, new);
            g_array_append_val(changes->cells, cell);
        } else {
            g_ptr_array_add(changes->added, (char *)new->spec.name);
        }
    }
    FOR_EACH(const record, old, before->records) {
        if (g_hash_table_contains(unmatched, old->spec.name)) {
            g_ptr_array_add(changes->missing, (char *)old->spec.name);
        }
    }
    conclude(changes);
    return changes;
}

void comparison_free(comparison *changes) {
    if (changes) {
        g_array_unref(changes->cells);
        g_array_unref(changes->solvers);
        g_ptr_array_unref(changes->added);
        g_ptr_array_unref(changes->missing);
        g_ptr_array_unref(changes->differences);
        g_free(changes);
    }
}
