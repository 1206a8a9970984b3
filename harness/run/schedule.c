#include "schedule.h"

#include "harness/base/process.h"
#include "pace.h"
#include "pairs.h"
#include "progress.h"

#include <stdlib.h>

typedef struct costed {
    double cost;
    size_t position;
} costed;

static int dearest_first(const void *left, const void *right) {
    const costed *a = left;
    const costed *b = right;
    if (a->cost != b->cost) {
        return a->cost < b->cost ? 1 : -1;
    }
    return (a->position > b->position) - (a->position < b->position);
}

GPtrArray *schedule_shard(const plan *work, size_t index, size_t count) {
    size_t total = work->contests->len;
    g_autofree costed *order = g_new(costed, total + 1);
    for (size_t i = 0; i < total; i++) {
        order[i] = (costed){0, i};
        FOR_EACH(const cell, entry, ((const contest *)work->contests->pdata[i])->cells) {
            order[i].cost += nominal_seconds(entry);
        }
    }
    qsort(order, total, sizeof *order, dearest_first);
    g_autofree double *loads = g_new0(double, count);
    g_autofree bool *mine = g_new0(bool, total + 1);
    for (size_t i = 0; i < total; i++) {
        size_t lightest = 0;
        for (size_t shard = 1; shard < count; shard++) {
            lightest = loads[shard] < loads[lightest] ? shard : lightest;
        }
        loads[lightest] += order[i].cost;
        mine[order[i].position] = lightest + 1 == index;
    }
    GPtrArray *contests = g_ptr_array_new();
    for (size_t i = 0; i < total; i++) {
        if (mine[i]) {
            g_ptr_array_add(contests, work->contests->pdata[i]);
        }
    }
    return contests;
}

/* The unfinished cell that is furthest behind, so that cells with few rounds spread them among
 * the others'. The first turn moves on each round, so no solver always follows the same one. */
static cell *next_turn(const contest *rivals, bool with_spare) {
    cell *next = NULL;
    double least_share = 0;
    int64_t rounds = INT64_MAX;
    for (size_t i = 0; i < rivals->cells->len; i++) {
        const record *each = ((const cell *)rivals->cells->pdata[i])->record;
        rounds = record_finished(each) ? rounds : MIN(rounds, each->finished_rounds);
    }
    for (size_t i = 0; i < rivals->cells->len; i++) {
        cell *entry = rivals->cells->pdata[(i + (size_t)rounds) % rivals->cells->len];
        double share =
            (double)entry->record->finished_rounds / (double)entry->record->spec.planned_rounds;
        bool is_due = with_spare || !pair_has_only_spare_rounds(entry->record);
        if (is_due && !record_finished(entry->record) && (!next || share < least_share)) {
            next = entry;
            least_share = share;
        }
    }
    return next ? pair_first_turn(next) : NULL;
}

static bool run_turn(runner *worker, cell *entry, progress *meter, journal *log, GError **error) {
    size_t stored = entry->record->samples->len;
    progress_round_begins(meter, entry);
    runner_tick(worker, progress_show, meter);
    bool ran = runner_run_round(worker, entry, error);
    runner_tick(worker, NULL, NULL);
    progress_round_ends(meter);
    return ran && journal_append(log, entry->record, stored, error);
}

/* Each pass gives every contest about one round. Rounds that ran back to back would all meet the
 * same spell of a shared machine, and their agreement would pass for precision. Spare
 * rounds may, since each pair meets its spell together and only their ratio counts. */
static bool run_passes(runner *worker, const GPtrArray *contests, bool with_spare, progress *meter,
                       journal *log, GError **error) {
    const plan *work = runner_plan(worker);
    double deadline =
        with_spare && work->spare_rounds_until > 0
            ? MAX(work->spare_rounds_until, monotonic_seconds() + work->least_spare_seconds)
            : 0;
    for (bool ran = true; ran;) {
        ran = false;
        FOR_EACH(const contest, rivals, contests) {
            for (size_t turn = 0; turn < rivals->cells->len; turn++) {
                pairs_settle(rivals, deadline > 0 && monotonic_seconds() > deadline);
                cell *entry = next_turn(rivals, with_spare);
                if (!entry) {
                    break;
                }
                if (!run_turn(worker, entry, meter, log, error)) {
                    return false;
                }
                ran = true;
            }
        }
    }
    return true;
}

bool schedule_run(runner *worker, const GPtrArray *contests, journal *log, GError **error) {
    g_autoptr(progress) meter = progress_new(contests);
    return run_passes(worker, contests, false, meter, log, error) &&
           run_passes(worker, contests, true, meter, log, error);
}
