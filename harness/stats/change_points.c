/* Optimal partitioning (Jackson et al., 2005; the exact method that PELT prunes) finds the levels
 * that minimise
 *
 *     sum of (value - level)^2 / variance  +  penalty * number of changes.
 *
 * It draws a slope as a staircase. So each change is then refitted, between its neighbours, as a
 * straight ramp from one level to another, of which a step is the shortest, and two neighbours
 * become one ramp wherever that lowers the same sum. */
#include "change_points.h"

#include "student.h"

#include <math.h>

/* A ramp has one more figure to fit than a step, and pays this share of the penalty for it. */
#define RAMP_PRICE 0.5
/* A step may be wherever the sum is within this of its least: odds of 1 to 20. */
#define PLAUSIBLE_COST 6.0
/* Another account is ruled out once it adds this to the sum: four standard errors. */
#define DECISIVE_COST 16.0
#define GENTLE_SIZES 1.5

enum {
    SHORT_PAUSE = 3, /* points */
    LEVEL_REACH = 3  /* the points on each side that can prove a faint change */
};

/* Of the weights w = 1 / variance, with x for `at` and y for the value. */
typedef struct sums {
    double w, x, xx, y, xy, yy;
} sums;

typedef struct series {
    const series_point *points;
    size_t count;
    change_rules rules;
    sums *before; /* each point, and the end; values count from the first, for precision */
} series;

static sums sum_over(const series *data, size_t from, size_t to) {
    sums a = data->before[from];
    sums b = data->before[to];
    return (sums){b.w - a.w, b.x - a.x, b.xx - a.xx, b.y - a.y, b.xy - a.xy, b.yy - a.yy};
}

static double flat_cost(const series *data, size_t from, size_t to) {
    const sums *a = &data->before[from];
    const sums *b = &data->before[to];
    return b->yy - a->yy - (b->y - a->y) * (b->y - a->y) / (b->w - a->w);
}

/* The points from `from` up to, but without, `to`. */
typedef struct window {
    size_t from, to;
} window;

typedef struct ramp {
    level_change change;
    double cost;
} ramp;

/* Least squares on r(x), which is 0 up to the point `low`, and rises evenly to 1 at `high`. */
static ramp ramp_at(const series *data, window within, size_t low, size_t high) {
    sums all = sum_over(data, within.from, within.to);
    sums rising = sum_over(data, low + 1, high);
    sums top = sum_over(data, high, within.to);
    double start = data->points[low].at;
    double length = data->points[high].at - start;
    double r = (rising.x - start * rising.w) / length + top.w;
    double rr =
        (rising.xx - 2 * start * rising.x + start * start * rising.w) / (length * length) + top.w;
    double ry = (rising.xy - start * rising.y) / length + top.y;
    double covariance = ry - r * all.y / all.w;
    double size = covariance / (rr - r * r / all.w);
    double before = data->points[0].value + (all.y - size * r) / all.w;
    bool is_creep = high > low + 1;
    return (ramp){{low, high, before, before + size, .is_creep = is_creep},
                  flat_cost(data, within.from, within.to) - size * covariance +
                      is_creep * RAMP_PRICE * data->rules.penalty};
}

static ramp cheaper(ramp first, ramp second) {
    return second.cost < first.cost ? second : first;
}

/* Moves each end in turn to its best place. A ramp is sought apart from a step, whose lower price
 * would otherwise hold it where it starts. */
static ramp best_ramp(const series *data, window within, size_t low, size_t high) {
    ramp step = ramp_at(data, within, low, low + 1);
    ramp creep = {step.change, INFINITY};
    for (double earlier = NAN; creep.cost != earlier;) {
        earlier = creep.cost;
        for (size_t at = within.from; at + 1 < high; at++) {
            creep = cheaper(creep, ramp_at(data, within, at, high));
        }
        low = creep.change.last_before;
        for (size_t at = low + 2; at < within.to; at++) {
            creep = cheaper(creep, ramp_at(data, within, low, at));
        }
        high = creep.change.first_after;
    }
    size_t least = data->rules.least_points;
    for (size_t at = within.from + least; at + least <= within.to; at++) {
        step = cheaper(step, ramp_at(data, within, at - 1, at));
    }
    return cheaper(step, creep);
}

static GArray *partition(const series *data) {
    size_t least = data->rules.least_points;
    g_autofree double *costs = g_new0(double, data->count + 1);  /* of the points before each */
    g_autofree size_t *starts = g_new0(size_t, data->count + 1); /* of their last level */
    for (size_t end = least; end <= data->count; end++) {
        costs[end] = flat_cost(data, 0, end);
        for (size_t start = least; start + least <= end; start++) {
            double cost = costs[start] + data->rules.penalty + flat_cost(data, start, end);
            if (cost < costs[end]) {
                costs[end] = cost;
                starts[end] = start;
            }
        }
    }
    GArray *changes = g_array_new(false, false, sizeof(level_change));
    for (size_t start = starts[data->count]; start > 0; start = starts[start]) {
        level_change found = {.last_before = start - 1, .first_after = start};
        g_array_prepend_val(changes, found);
    }
    return changes;
}

static level_change *change_at(const GArray *changes, size_t index) {
    return &g_array_index(changes, level_change, index);
}

/* All that lies between the neighbours of these changes. */
static window around(const series *data, const GArray *changes, size_t first, size_t last) {
    return (window){first > 0 ? change_at(changes, first - 1)->first_after : 0,
                    last + 1 < changes->len ? change_at(changes, last + 1)->last_before + 1
                                            : data->count};
}

static ramp as_it_stands(const series *data, const GArray *changes, size_t index) {
    const level_change *change = change_at(changes, index);
    return ramp_at(data, around(data, changes, index, index), change->last_before,
                   change->first_after);
}

static double size_of(const level_change *change) {
    return change->after - change->before;
}

static void join_stairs(const series *data, GArray *changes) {
    for (size_t i = 0; i + 1 < changes->len;) {
        ramp first = as_it_stands(data, changes, i);
        ramp second = as_it_stands(data, changes, i + 1);
        /* Both count the level between them. */
        double apart = first.cost + second.cost + data->rules.penalty -
                       flat_cost(data, first.change.first_after, second.change.last_before + 1);
        ramp joined = best_ramp(data, around(data, changes, i, i + 1), first.change.last_before,
                                second.change.first_after);
        if (size_of(&first.change) * size_of(&second.change) > 0 && joined.cost < apart) {
            *change_at(changes, i) = joined.change;
            g_array_remove_index(changes, i + 1);
            i -= i > 0;
        } else {
            i++;
        }
    }
}

/* Takes in the neighbouring places at which a step would fit nearly as well. */
static level_change widened(const series *data, window within, level_change step) {
    double most = ramp_at(data, within, step.last_before, step.first_after).cost + PLAUSIBLE_COST;
    while (step.last_before > within.from &&
           ramp_at(data, within, step.last_before - 1, step.last_before).cost < most) {
        step.last_before--;
    }
    while (step.first_after + 1 < within.to &&
           ramp_at(data, within, step.first_after, step.first_after + 1).cost < most) {
        step.first_after++;
    }
    return step;
}

/* No point moves it by clearly more than the least size. */
static bool is_gentle(const series *data, const level_change *change) {
    size_t moves = change->is_creep ? change->first_after - change->last_before : 1;
    return fabs(size_of(change)) < GENTLE_SIZES * data->rules.least_size * (double)moves;
}

/* An uneven creep fits no straight ramp. Its parts are added up across any pause while they are
 * small, and then only across a pause that is short beside them. */
static void add_up_gentle(const series *data, GArray *changes) {
    for (size_t i = 0; i + 1 < changes->len;) {
        level_change *first = change_at(changes, i);
        const level_change *second = first + 1;
        size_t pause = second->last_before - first->first_after;
        size_t moving = second->first_after - first->last_before - pause;
        bool are_small = fmax(fabs(size_of(first)), fabs(size_of(second))) < data->rules.least_size;
        if (size_of(first) * size_of(second) > 0 && is_gentle(data, first) &&
            is_gentle(data, second) && (are_small || pause <= MAX(moving / 2, SHORT_PAUSE))) {
            *first = (level_change){first->last_before, second->first_after, first->before,
                                    second->after, .is_creep = true};
            g_array_remove_index(changes, i + 1);
            i -= i > 0;
        } else {
            i++;
        }
    }
}

/* The other accounts are a step at another place, and no change at all. */
static void mark_doubt(const series *data, window within, level_change *change) {
    size_t first = change->last_before;
    size_t last = change->first_after;
    double most = ramp_at(data, within, first, last).cost;
    for (size_t at = first; at < last; at++) {
        most = fmin(most, ramp_at(data, within, at, at + 1).cost);
    }
    most += DECISIVE_COST;
    bool has_rival = flat_cost(data, within.from, within.to) - data->rules.penalty < most;
    if (has_rival) {
        first -= MIN(LEVEL_REACH - 1, first - within.from);
        last = MIN(last + LEVEL_REACH, within.to) - 1;
    }
    for (size_t at = within.from; at + 1 < within.to; at++) {
        if ((at != change->last_before || at + 1 != change->first_after) &&
            ramp_at(data, within, at, at + 1).cost < most) {
            has_rival = true;
            first = MIN(first, at);
            last = MAX(last, at + 1);
        }
    }
    change->first_doubt = first;
    change->last_doubt = has_rival ? last : first;
}

GArray *change_points(const series_point *points, size_t count, change_rules rules) {
    g_autofree sums *before = g_new0(sums, count + 1);
    for (size_t i = 0; i < count; i++) {
        double w = 1 / points[i].variance;
        double x = points[i].at;
        double y = points[i].value - points[0].value;
        sums so_far = before[i];
        before[i + 1] = (sums){so_far.w + w,     so_far.x + w * x,      so_far.xx + w * x * x,
                               so_far.y + w * y, so_far.xy + w * x * y, so_far.yy + w * y * y};
    }
    series data = {points, count, rules, before};
    if (count < 2 || !(flat_cost(&data, 0, count) > rules.penalty)) {
        return g_array_new(false, false, sizeof(level_change));
    }
    GArray *changes = partition(&data);
    join_stairs(&data, changes);
    for (size_t i = 0; i < changes->len; i++) {
        level_change *change = change_at(changes, i);
        *change =
            best_ramp(&data, around(&data, changes, i, i), change->last_before, change->first_after)
                .change;
    }
    for (size_t i = 0; i < changes->len; i++) {
        level_change *change = change_at(changes, i);
        *change =
            change->is_creep ? *change : widened(&data, around(&data, changes, i, i), *change);
    }
    add_up_gentle(&data, changes);
    for (size_t i = 0; i < changes->len; i++) {
        mark_doubt(&data, around(&data, changes, i, i), change_at(changes, i));
    }
    return changes;
}

double change_penalty(double chance, size_t count, double freedom) {
    return pow(student_critical(chance / (double)MAX(count, 1), fmax(freedom, 1)), 2);
}
