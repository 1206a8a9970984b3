/* Steps in a signal without noise, such as a status or a count of work. Points in a row with one
 * figure form a plateau, and each plateau that lasts is set against the one before it. */
#include "step_kinds.h"

/* Points in a row with one figure. */
typedef struct plateau {
    const strand_point *first, *last;
    int runs;
} plateau;

static GArray *plateaus_of(const strand *along) {
    GArray *all = g_array_new(false, false, sizeof(plateau));
    FOR_EACH_VALUE(const strand_point, point, along->points) {
        plateau *latest = all->len ? &g_array_index(all, plateau, all->len - 1) : NULL;
        if (latest && leeway_covers(past_leeway(point->last, along->signal), latest->first->figure,
                                    point->figure)) {
            latest->last = point;
            latest->runs += point->runs;
        } else {
            g_array_append_vals(all, &(plateau){point, point, point->runs}, 1);
        }
    }
    return all;
}

static bool meets_limit(const strand_point *point) {
    return point->figure == OUTCOME_TIMEOUT || point->figure == OUTCOME_OUT_OF_MEMORY;
}

/* Every plateau from the one to the other moves the same way. */
static bool is_steady(const plateau *from, const plateau *to) {
    bool rises = to->first->figure > from->first->figure;
    for (const plateau *each = from; each < to; each++) {
        if ((each[1].first->figure > each->first->figure) != rises) {
            return false;
        }
    }
    return to - from > 1;
}

void steps_in_counts(trend_step kind, const strand *along, step_rules rules, GArray *steps) {
    cell_signal signal = along->signal;
    g_autoptr(GArray) plateaus = plateaus_of(along);
    const plateau *newest = &g_array_index(plateaus, plateau, plateaus->len - 1);
    const plateau *settled = NULL;
    guint earliest = steps->len;
    FOR_EACH_VALUE(const plateau, each, plateaus) {
        int64_t figure = each->first->figure;
        bool is_creep = settled && signal != SIGNAL_STATUS && is_steady(settled, each);
        bool is_proven = signal == SIGNAL_STATUS && outcome_ran_to_end((outcome)figure);
        if (each->runs < LASTING_RUNS && !is_proven && !rules.suspects &&
            !(is_creep && each == newest)) {
            continue;
        }
        const plateau *old = settled;
        settled = each;
        if (!old ||
            leeway_covers(past_leeway(each->first->last, signal), old->first->figure, figure)) {
            continue;
        }
        for (guint i = earliest; i < steps->len; i++) {
            trend_step *earlier = &g_array_index(steps, trend_step, i);
            if (earlier->standing == STANDING_OPEN &&
                (figure == earlier->before || !signal_is_worse(signal, earlier->before, figure))) {
                earlier->standing = STANDING_UNDONE;
            }
        }
        trend_step found = kind;
        found.last_before = *old->last;
        found.first_after = *each->first;
        found.is_creep = is_creep;
        found.is_sure_before = old->runs >= LASTING_RUNS;
        found.is_sure_after = each->runs >= LASTING_RUNS;
        found.before = old->first->figure;
        found.after = figure;
        found.standing =
            signal_is_worse(signal, found.before, figure) ? STANDING_OPEN : STANDING_NO_REGRESSION;
        /* Whether a solve meets a limit depends on the machine. */
        bool is_machines = signal == SIGNAL_STATUS &&
                           old->last->last->run->on->name != each->first->last->run->on->name &&
                           (meets_limit(old->last) || meets_limit(each->first)) &&
                           !outcome_is_wrong((outcome)figure);
        g_array_append_vals(steps, &found, !is_machines);
    }
}
