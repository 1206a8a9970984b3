/* A search for a step at any place must discount the luck of many places. Where another cell names
 * the place, a hint in two weighted means is enough to call for more runs:
 *
 *     mean after - mean before >= max(its standard error, half the threshold).
 *
 * An echo is never reported. The runs that it brings make it a step, or silence it. */
#include "echoes.h"

#include <math.h>

enum {
    REACH = 8,      /* points on each side */
    DOUBT_REACH = 3 /* of those, the ones to measure again */
};

static const past_commit *commit_of(const strand_point *point) {
    return point->last->run->commit;
}

static shift mean_of(const strand_point *from, const strand_point *to) {
    double weights = 0;
    double sum = 0;
    for (const strand_point *point = from; point <= to; point++) {
        weights += 1 / point->variance;
        sum += point->log_time / point->variance;
    }
    return (shift){sum / weights, 1 / sqrt(weights), INFINITY};
}

static bool has_step_within(const GArray *steps, const trend *series, const strand_point *from,
                            const strand_point *to) {
    bool found = false;
    FOR_EACH_VALUE(const trend_step, each, steps) {
        found |= each->series == series && each->signal == SIGNAL_TIME &&
                 commit_of(&each->first_after)->position > commit_of(from)->position &&
                 commit_of(&each->last_before)->position < commit_of(to)->position;
    }
    return found;
}

static void add_echo(trend_step cause, const trend *series, const strand *along, double least_size,
                     GArray *steps) {
    const strand_point *first = &g_array_index(along->points, strand_point, 0);
    const strand_point *last = first + along->points->len - 1;
    const strand_point *after = first;
    while (after < last && commit_of(after) != commit_of(&cause.first_after)) {
        after++;
    }
    if (after == first || commit_of(after) != commit_of(&cause.first_after)) {
        return;
    }
    const strand_point *from = after - MIN(after - first, REACH);
    const strand_point *to = after + MIN(last - after, REACH - 1);
    shift change = shift_between(mean_of(from, after - 1), mean_of(after, to));
    double size = change.estimate * copysign(1, log(step_ratio(&cause)));
    trend_step echo = {.series = series,
                       .signal = SIGNAL_TIME,
                       .last_before = after[-1],
                       .first_after = *after,
                       .first_doubt = commit_of(after - MIN(after - first, DOUBT_REACH)),
                       .last_doubt = commit_of(after + MIN(last - after, DOUBT_REACH - 1))};
    g_array_append_vals(steps, &echo,
                        size >= fmax(least_size, change.error) &&
                            !has_step_within(steps, series, from, to));
}

void echoes_add(const GPtrArray *trends, step_rules rules, GArray *steps) {
    double least_size = log1p(rules.threshold > 0 ? rules.threshold : PAIRED_THRESHOLD) / 2;
    for (guint i = 0, causes = steps->len; i < causes; i++) {
        trend_step cause = g_array_index(steps, trend_step, i);
        for (guint k = 0; cause.signal == SIGNAL_TIME && !cause.is_creep && k < trends->len; k++) {
            const trend *series = trends->pdata[k];
            FOR_EACH(const strand, along, series->strands) {
                if (along->is_paired) {
                    add_echo(cause, series, along, least_size, steps);
                }
            }
        }
    }
}
