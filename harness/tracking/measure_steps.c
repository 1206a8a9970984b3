/* Steps in a signal with noise, such as a time or the peak RSS: the change points of its logarithm
 * (see change_points.c), with each point weighted by its own error or by the series' scatter. */
#include "step_kinds.h"

#include "comparison.h"
#include "harness/stats/scatter.h"
#include "harness/stats/values.h"
#include "harness/worker/yardstick.h"

#include <math.h>

/* That noise alone makes a change in one strand. It is small, since a history has many. */
#define FALSE_ALARM 0.001
#define FALSE_SUSPICION 0.05
/* A signal's leeway is far beyond its noise; it is taken as this many deviations. */
#define DEVIATIONS_IN_LEEWAY 8
/* Equal times have no scatter, but are not known exactly. */
#define LEAST_DEVIATION 0.001
/* Times have heavy tails, so that one run is trusted only this far from the other level. */
#define SURE_DEVIATIONS 7
#define KNOWN_VARIANCE 1000.0 /* as degrees of freedom */

enum {
    YARDSTICK_POINTS = 10,
    MOST_REFITS = 8
};

/* The points of a strand that are in use, as numbers. */
typedef struct fit {
    GPtrArray *points; /* of `strand_point` */
    GArray *series;    /* of `series_point`, one for each */
    change_rules rules;
    GArray *changes;
} fit;

static void fit_clear(fit *fitted) {
    g_ptr_array_unref(fitted->points);
    g_array_unref(fitted->series);
    g_clear_pointer(&fitted->changes, g_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(fit, fit_clear)

static series_point *series_of(const fit *fitted) {
    return (series_point *)(void *)fitted->series->data;
}

static const strand_point *point_of(const fit *fitted, size_t index) {
    return fitted->points->pdata[index];
}

static bool has_wrong_answer(const strand_point *point) {
    return outcome_is_wrong((outcome)point->last->signals[SIGNAL_STATUS]);
}

/* With this added, a signal's leeway is about the same share of every figure. */
static double offset_of(cell_signal signal) {
    leeway allowed = signal_usual_leeway(signal);
    return fmax(allowed.floor / allowed.share, 1);
}

static int64_t figure_of(cell_signal signal, double level) {
    return llrint(fmax(exp(level) - offset_of(signal), 0));
}

static fit fit_start(const strand *along, bool of_wrong_answers) {
    fit fitted = {.points = g_ptr_array_new(),
                  .series = g_array_new(false, false, sizeof(series_point))};
    FOR_EACH_VALUE(const strand_point, point, along->points) {
        if (has_wrong_answer(point) != of_wrong_answers) {
            continue;
        }
        series_point each = {(double)point->last->run->commit->distance, point->log_time,
                             point->variance};
        if (along->signal != SIGNAL_TIME) {
            each.value = log((double)MAX(point->figure, 0) + offset_of(along->signal));
            each.variance = pow(signal_usual_leeway(along->signal).share / DEVIATIONS_IN_LEEWAY, 2);
        }
        g_ptr_array_add(fitted.points, (void *)point);
        g_array_append_val(fitted.series, each);
    }
    return fitted;
}

static void refit(fit *fitted) {
    g_clear_pointer(&fitted->changes, g_array_unref);
    fitted->changes = change_points(series_of(fitted), fitted->series->len, fitted->rules);
}

static void drop_point(fit *fitted, guint index) {
    g_ptr_array_remove_index(fitted->points, index);
    g_array_remove_index(fitted->series, index);
}

static void drop_spikes(fit *fitted) {
    g_autofree bool *is_spike = g_new0(bool, fitted->series->len);
    size_t shortest = scatter_mark_spikes(series_of(fitted), fitted->series->len,
                                          fitted->rules.least_size / 2, is_spike);
    fitted->rules.least_points = MAX(fitted->rules.least_points, shortest);
    for (guint i = fitted->series->len; i-- > 0;) {
        if (is_spike[i]) {
            drop_point(fitted, i);
        }
    }
}

/* Separate runs have no error but their scatter, which shrinks as their steps are found. */
static void fit_by_scatter(fit *fitted) {
    drop_spikes(fitted);
    drop_spikes(fitted); /* those that their neighbours hid */
    size_t count = fitted->series->len;
    for (guint pass = 0, found = 0; pass < MOST_REFITS; pass++, found = fitted->changes->len) {
        double variance = scatter_variance(series_of(fitted), count, fitted->changes);
        FOR_EACH_VALUE(series_point, point, fitted->series) {
            point->variance = fmax(variance, pow(LEAST_DEVIATION, 2));
        }
        fitted->rules.penalty = change_penalty(FALSE_ALARM, count, (double)count - 2 - found);
        refit(fitted);
        if (fitted->changes->len <= found) {
            break;
        }
    }
}

/* Drops each point that makes a level of its own on a single run. */
static bool drop_unconfirmed(fit *fitted) {
    bool dropped = false;
    const level_change *changes = (const level_change *)(void *)fitted->changes->data;
    size_t last = fitted->points->len - 1;
    for (guint level = fitted->changes->len + 1; fitted->changes->len > 0 && level-- > 0;) {
        const level_change *into = level > 0 ? &changes[level - 1] : NULL;
        const level_change *out = level < fitted->changes->len ? &changes[level] : NULL;
        size_t from = into ? into->first_after : 0;
        bool ends_creep = (into && into->is_creep) || (out && out->is_creep);
        if (from == (out ? out->last_before : last) && !ends_creep &&
            point_of(fitted, from)->runs < LASTING_RUNS) {
            drop_point(fitted, (guint)from);
            dropped = true;
        }
    }
    return dropped;
}

static void fit_by_errors(fit *fitted, double freedom, bool suspects) {
    double excess = scatter_excess(series_of(fitted), fitted->series->len);
    FOR_EACH_VALUE(series_point, point, fitted->series) {
        point->variance *= excess;
    }
    fitted->rules.least_points = 1;
    fitted->rules.penalty =
        change_penalty(suspects ? FALSE_SUSPICION : FALSE_ALARM, fitted->series->len, freedom);
    do {
        refit(fitted);
    } while (!suspects && drop_unconfirmed(fitted));
}

static double median_yardstick(const fit *fitted, size_t from, size_t to) {
    g_autoptr(GArray) seconds = values_new();
    for (size_t i = from; i < MIN(to, fitted->points->len); i++) {
        g_array_append_vals(seconds, &point_of(fitted, i)->last->yardstick,
                            point_of(fitted, i)->last->yardstick > 0);
    }
    return values_median(VALUES(seconds), seconds->len);
}

/* What is left once the machine's own change of speed is taken out. */
static double own_size(const fit *fitted, const level_change *change) {
    size_t end = change->last_before + 1;
    return yardstick_discount(
        change->after - change->before,
        median_yardstick(fitted, end - MIN(end, YARDSTICK_POINTS), end),
        median_yardstick(fitted, change->first_after, change->first_after + YARDSTICK_POINTS));
}

/* The errors of a chain's anchors add up, and wander as a creep would. */
static bool outweighs_anchors(const fit *fitted, const level_change *change) {
    const series_point *points = series_of(fitted);
    double variance = 0;
    for (size_t i = change->last_before; i <= change->first_after; i++) {
        variance += point_of(fitted, i)->is_anchor ? points[i].variance : 0;
    }
    double rise = points[change->first_after].value - points[change->last_before].value;
    return rise * rise >= fitted->rules.penalty * variance;
}

static bool is_large(const strand *along, const fit *fitted, const level_change *change) {
    if (along->signal != SIGNAL_TIME) {
        return !leeway_covers(signal_usual_leeway(along->signal),
                              figure_of(along->signal, change->before),
                              figure_of(along->signal, change->after));
    }
    return along->is_paired ? fabs(change->after - change->before) >= fitted->rules.least_size &&
                                  outweighs_anchors(fitted, change)
                            : fabs(own_size(fitted, change)) >= fitted->rules.least_size;
}

/* Whether this end of a step is far beyond its own noise, and the next point out agrees with it. */
static bool is_sure(const fit *fitted, const level_change *change, size_t end, int outwards) {
    const series_point *points = series_of(fitted);
    double size = fabs(change->after - change->before);
    size /= (double)(change->first_after - change->last_before);
    return size > SURE_DEVIATIONS * sqrt(points[end].variance) &&
           end + outwards < fitted->points->len &&
           fabs(points[end + outwards].value - points[end].value) < size / 2;
}

static standing standing_of(const fit *fitted, const level_change *change) {
    double size = change->after - change->before;
    const level_change *end = &g_array_index(fitted->changes, level_change, fitted->changes->len);
    for (const level_change *later = change + 1; size > 0 && later < end; later++) {
        if (later->after - change->before < fmin(fitted->rules.least_size, size / 2)) {
            return STANDING_UNDONE;
        }
    }
    return size > 0 ? STANDING_OPEN : STANDING_NO_REGRESSION;
}

void steps_in_measures(trend_step kind, const strand *along, bool of_wrong_answers,
                       step_rules rules, GArray *steps) {
    g_auto(fit) fitted = fit_start(along, of_wrong_answers);
    if (fitted.points->len < 2) {
        return;
    }
    bool is_time = along->signal == SIGNAL_TIME;
    double usual = along->is_paired ? PAIRED_THRESHOLD : DEFAULT_THRESHOLD;
    fitted.rules.least_size = is_time ? log1p(rules.threshold > 0 ? rules.threshold : usual)
                                      : log1p(signal_usual_leeway(along->signal).share) / 2;
    double freedom = is_time ? 0 : KNOWN_VARIANCE;
    FOR_EACH(const strand_point, point, fitted.points) {
        freedom += point->freedom;
    }
    if (is_time && !along->is_paired) {
        fit_by_scatter(&fitted);
    } else {
        fit_by_errors(&fitted, freedom, rules.suspects);
    }
    const strand_point *newest =
        &g_array_index(along->points, strand_point, along->points->len - 1);
    FOR_EACH_VALUE(const level_change, change, fitted.changes) {
        trend_step found = kind;
        found.last_before = *point_of(&fitted, change->last_before);
        found.first_after = *point_of(&fitted, change->first_after);
        found.is_creep = change->is_creep;
        found.is_sure_before = is_sure(&fitted, change, change->last_before, -1);
        found.is_sure_after = is_sure(&fitted, change, change->first_after, 1);
        found.standing = standing_of(&fitted, change);
        /* Once the answers are right again, their own trend has what is left of it. */
        if (of_wrong_answers && !has_wrong_answer(newest) && found.standing == STANDING_OPEN) {
            found.standing = STANDING_UNDONE;
        }
        if (is_time) {
            found.first_doubt = point_of(&fitted, change->first_doubt)->last->run->commit;
            found.last_doubt = point_of(&fitted, change->last_doubt)->last->run->commit;
            found.seconds_before = exp(change->before);
            found.seconds_after = exp(change->after);
        } else {
            found.before = figure_of(along->signal, change->before);
            found.after = figure_of(along->signal, change->after);
        }
        g_array_append_vals(steps, &found, is_large(along, &fitted, change));
    }
}
