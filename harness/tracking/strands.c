/* Paired times are chained. The runs against one reference in one environment form a link, and
 *
 *     log time(commit) = log time(reference) + log ratio,
 *
 * where the reference's own time comes from the link before. No ratio spans two machines, so the
 * chain holds across them. */
#include "strands.h"

#include "harness/stats/values.h"

#include <math.h>

/* No pair of builds is known to be closer than this. */
#define LEAST_ERROR 0.001
#define OUTVOTED_ERRORS 3

static void strand_free(gpointer element) {
    g_array_unref(((strand *)element)->points);
    g_free(element);
}

static strand *add_strand(GPtrArray *strands, cell_signal signal, bool is_paired) {
    strand *made = g_new(strand, 1);
    *made = (strand){signal, is_paired, g_array_new(false, false, sizeof(strand_point))};
    g_ptr_array_add(strands, made);
    return made;
}

leeway past_leeway(const past_cell *one, cell_signal signal) {
    return signal == SIGNAL_VALUE ? (leeway){0, one->value_leeway} : signal_usual_leeway(signal);
}

static bool are_comparable(cell_signal signal, const past_cell *a, const past_cell *b) {
    const environment *first = a->run->on;
    const environment *second = b->run->on;
    switch (signal) {
    case SIGNAL_STATUS:
    case SIGNAL_OPTIMUM:
    case SIGNAL_VALUE:
        return true;
    case SIGNAL_BYTES:
    case SIGNAL_WORK:
        return a->settings == b->settings;
    case SIGNAL_PEAK_RSS: /* in turns, a solver may share its process with other cells */
        return a->settings == b->settings &&
               first->machine.page_mode == second->machine.page_mode &&
               !a->run->how.reference == !b->run->how.reference;
    case SIGNAL_INSTRUCTIONS:
    case SIGNAL_STEP_PEAK:
        return a->settings == b->settings && first->machine.cpu == second->machine.cpu &&
               first->build.compiler == second->build.compiler &&
               first->build.flags == second->build.flags;
    default:
        return a->settings == b->settings && first == second;
    }
}

/* One wrong answer shows that the commit gives some, and one right one that it can finish. */
static int rank_of_status(int64_t status) {
    return outcome_is_wrong((outcome)status) ? 2 : status == OUTCOME_OK;
}

static strand_point merge_runs(cell_signal signal, const past_cell *const *runs, size_t count) {
    strand_point point = {.last = runs[count - 1]};
    g_autoptr(GArray) values = values_new();
    for (size_t i = 0; i < count; i++) {
        double value =
            signal == SIGNAL_TIME ? log(runs[i]->seconds) : (double)runs[i]->signals[signal];
        g_array_append_val(values, value);
        if (signal == SIGNAL_STATUS && rank_of_status(runs[i]->signals[signal]) >
                                           rank_of_status(point.last->signals[signal])) {
            point.last = runs[i];
        }
    }
    if (signal == SIGNAL_TIME) {
        point.log_time = values_median(VALUES(values), count);
        point.runs = (int)count;
        return point;
    }
    point.figure = point.last->signals[signal];
    for (size_t i = 0; i < count; i++) {
        point.runs +=
            leeway_covers(past_leeway(point.last, signal), point.figure, runs[i]->signals[signal]);
    }
    return point;
}

/* Where the runs of this one's commit end. */
static size_t end_of_commit(const past_cell *const *runs, size_t start, size_t count) {
    size_t end = start + 1;
    while (end < count && runs[end]->run->commit == runs[start]->run->commit) {
        end++;
    }
    return end;
}

static void add_unpaired(GPtrArray *strands, const GPtrArray *cells, cell_signal signal) {
    g_autoptr(GPtrArray) groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    FOR_EACH(const past_cell, one, cells) {
        if (signal == SIGNAL_TIME ? one->run->how.reference || !(one->seconds > 0)
                                  : one->signals[signal] == RECORD_UNKNOWN) {
            continue;
        }
        guint at = 0;
        while (at < groups->len &&
               !are_comparable(signal, ((GPtrArray *)groups->pdata[at])->pdata[0], one)) {
            at++;
        }
        if (at == groups->len) {
            g_ptr_array_add(groups, g_ptr_array_new());
        }
        g_ptr_array_add(groups->pdata[at], (void *)one);
    }
    FOR_EACH(const GPtrArray, group, groups) {
        strand *made = add_strand(strands, signal, false);
        const past_cell *const *runs = (const past_cell *const *)group->pdata;
        for (size_t start = 0, end = 0; start < group->len; start = end) {
            end = end_of_commit(runs, start, group->len);
            strand_point point = merge_runs(signal, runs + start, end - start);
            g_array_append_val(made->points, point);
        }
    }
}

/* Of three or more runs, the one that the others contradict; else `count`. */
static size_t outvoted_run(const past_cell *const *runs, size_t count, double usual_error) {
    g_autoptr(GArray) changes = values_new();
    for (size_t i = 0; i < count; i++) {
        g_array_append_val(changes, runs[i]->change.estimate);
    }
    double median = values_median(VALUES(changes), count);
    size_t farthest = count;
    double most = OUTVOTED_ERRORS;
    for (size_t i = 0; count >= 3 && i < count; i++) {
        double errors =
            fabs(runs[i]->change.estimate - median) / fmax(runs[i]->change.error, usual_error);
        farthest = errors > most ? i : farthest;
        most = fmax(most, errors);
    }
    return farthest;
}

/* A few rounds can agree by luck, so no run is taken to be sharper than the usual one. Runs that
 * disagree by more than their errors widen the result's (Birge's ratio). */
static strand_point merge_pairs(const past_cell *const *runs, size_t count, double usual_error) {
    size_t outvoted = outvoted_run(runs, count, usual_error);
    strand_point point = {.last = runs[count - 1], .runs = (int)count - (outvoted < count)};
    double weights = 0;
    double squares = 0;
    for (size_t i = 0; i < count; i++) {
        double weight = i == outvoted ? 0 : pow(fmax(runs[i]->change.error, usual_error), -2);
        weights += weight;
        point.log_time += weight * runs[i]->change.estimate;
        squares += weight * pow(runs[i]->change.estimate, 2);
        point.freedom += runs[i]->change.freedom;
    }
    point.log_time /= weights;
    double disagreement = squares - weights * pow(point.log_time, 2);
    point.variance = fmax(point.runs > 1 ? disagreement / (point.runs - 1) : 1, 1) / weights;
    return point;
}

static size_t position_of(const past_cell *one) {
    return one->run->commit->position;
}

/* Where the commit's point is, or would be. */
static guint search(const strand *chain, const past_commit *commit) {
    guint at = chain->points->len;
    while (at > 0 && position_of(g_array_index(chain->points, strand_point, at - 1).last) >=
                         commit->position) {
        at--;
    }
    return at;
}

static strand_point *point_at(const strand *chain, const past_commit *commit) {
    guint at = commit ? search(chain, commit) : chain->points->len;
    strand_point *point =
        at < chain->points->len ? &g_array_index(chain->points, strand_point, at) : NULL;
    return point && point->last->run->commit == commit ? point : NULL;
}

/* A link from another environment only carries a chain on from its end. Otherwise two machines'
 * ratios, which may differ, would alternate in it. */
static strand *chain_for(const GPtrArray *chains, const past_cell *first) {
    strand *ending = NULL;
    FOR_EACH(strand, chain, chains) {
        const strand_point *anchor = point_at(chain, first->run->reference);
        if (anchor && are_comparable(SIGNAL_TIME, anchor->last, first)) {
            return chain;
        }
        if (anchor == &g_array_index(chain->points, strand_point, chain->points->len - 1) &&
            anchor->last->settings == first->settings) {
            ending = chain;
        }
    }
    return ending;
}

/* A chain's first commit usually took turns with a second build of itself. One at which the cell
 * first ran did not. */
static strand *start_chain(GPtrArray *chains, const GPtrArray *cells, const past_cell *first,
                           double usual_error) {
    strand *chain = add_strand(chains, SIGNAL_TIME, true);
    for (guint i = 0; first->run->commit != first->run->reference && i < cells->len; i++) {
        const past_cell *one = cells->pdata[i];
        if (one->run->commit == first->run->reference && one->seconds > 0) {
            strand_point origin = {one, .runs = 2, .variance = pow(usual_error, 2)};
            g_array_append_val(chain->points, origin);
            break;
        }
    }
    return chain;
}

static void add_link(GPtrArray *chains, const GPtrArray *cells, const past_cell *const *runs,
                     size_t count, double usual_error) {
    strand *chain = chain_for(chains, runs[0]);
    strand_point *anchor = chain ? point_at(chain, runs[0]->run->reference) : NULL;
    double offset = anchor ? anchor->log_time : 0;
    if (anchor) {
        anchor->is_anchor = true;
    } else {
        chain = start_chain(chains, cells, runs[0], usual_error);
    }
    for (size_t start = 0, end = 0; start < count; start = end) {
        end = end_of_commit(runs, start, count);
        strand_point point = merge_pairs(runs + start, end - start, usual_error);
        point.log_time += offset;
        if (!point_at(chain, runs[start]->run->commit)) {
            g_array_insert_val(chain->points, search(chain, runs[start]->run->commit), point);
        }
    }
}

static int by_link(gconstpointer left, gconstpointer right) {
    const past_cell *a = *(const past_cell *const *)left;
    const past_cell *b = *(const past_cell *const *)right;
    int order = ORDER(a->run->reference ? a->run->reference->position : 0,
                      b->run->reference ? b->run->reference->position : 0);
    order = order ? order : g_strcmp0(a->run->how.reference, b->run->how.reference);
    order = order ? order : g_strcmp0(a->run->on->name, b->run->on->name);
    order = order ? order : g_strcmp0(a->run->on->build.compiler, b->run->on->build.compiler);
    order = order ? order : g_strcmp0(a->run->on->build.flags, b->run->on->build.flags);
    return order ? order : g_strcmp0(a->settings, b->settings);
}

/* Ratios have no unit, so the chain is scaled to the times that were seen along it. */
static void scale_to_seconds(strand *chain) {
    g_autoptr(GArray) offsets = values_new();
    FOR_EACH_VALUE(const strand_point, point, chain->points) {
        double offset = log(point->last->seconds) - point->log_time;
        g_array_append_val(offsets, offset);
    }
    double offset = values_median(VALUES(offsets), offsets->len);
    FOR_EACH_VALUE(strand_point, point, chain->points) {
        point->log_time += offset;
    }
}

static void add_paired(GPtrArray *strands, const GPtrArray *cells) {
    g_autoptr(GPtrArray) paired = g_ptr_array_new();
    g_autoptr(GArray) errors = values_new();
    FOR_EACH(const past_cell, one, cells) {
        if (!isnan(one->change.estimate) && one->seconds > 0) {
            g_ptr_array_add(paired, (void *)one);
            g_array_append_val(errors, one->change.error);
        }
    }
    double usual_error = fmax(values_median(VALUES(errors), errors->len), LEAST_ERROR);
    g_ptr_array_sort(paired, by_link); /* it is stable */
    g_autoptr(GPtrArray) chains = g_ptr_array_new();
    const past_cell *const *runs = (const past_cell *const *)paired->pdata;
    for (size_t start = 0, end = 0; start < paired->len; start = end) {
        while (end < paired->len && by_link(&runs[start], &runs[end]) == 0) {
            end++;
        }
        add_link(chains, cells, runs + start, end - start, usual_error);
    }
    FOR_EACH(strand, chain, chains) {
        scale_to_seconds(chain);
        g_ptr_array_add(strands, chain);
    }
}

GPtrArray *strands_of(const GPtrArray *cells) {
    GPtrArray *strands = g_ptr_array_new_with_free_func(strand_free);
    add_paired(strands, cells);
    add_unpaired(strands, cells, SIGNAL_TIME);
    /* The first solve of a process is too noisy to follow. */
    for (cell_signal signal = 0; signal < SIGNAL_COLD; signal++) {
        add_unpaired(strands, cells, signal);
    }
    return strands;
}
