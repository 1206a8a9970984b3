#include "interleave.h"

#include "harness/base/process.h"
#include "harness/records/timings.h"
#include "harness/run/campaign.h"
#include "harness/run/runner.h"
#include "time_change.h"

#include <math.h>
#include <sched.h>

enum {
    WANTED_TURNS = 24,
    MOST_BURST_REPETITIONS = 16
};

/* A burst's timed solves take about this long. Passing the turn takes half as long. */
#define BURST_SECONDS 0.0005
/* A round's turns go on for this long, or for this share of the time that its workers took to
 * start. Slow solves may take the longer time to reach the wanted number of turns. */
#define ROUND_SECONDS 0.035
#define SHARE_OF_START 0.25
#define LONG_ROUND_SECONDS 0.12
/* The same with PyTorch, which takes seconds to start, however many cells share that. */
#define PYTORCH_ROUND_SECONDS 0.4
/* After this long, only a cell that may be slower gets more rounds. */
#define LEISURE_SECONDS 8.0

typedef struct player {
    plan *work;
    runner *workers;
    bool is_this_program;
} player;

static cell *cell_of(const player *one, guint index) {
    return one->work->cells->pdata[index];
}

static bool has_failed(const player sides[2], guint index) {
    bool failed = false;
    for (int i = 0; i < 2; i++) {
        const record *measured = cell_of(&sides[i], index)->record;
        failed |= measured->finished_rounds > 0 && !outcome_ran_to_end(measured->status);
    }
    return failed;
}

static bool run_turn(const player *first, const player *second, guint index, int64_t repetitions,
                     GError **error) {
    return runner_run_burst(first->workers, cell_of(first, index), repetitions, error) &&
           runner_run_burst(second->workers, cell_of(second, index), repetitions, error);
}

/* Both sides get the same number, so that their samples form pairs. */
static int64_t burst_repetitions(const player sides[2], guint index) {
    double slower = fmax(median_seconds(cell_of(&sides[0], index)->record),
                         median_seconds(cell_of(&sides[1], index)->record));
    return (int64_t)fmax(fmin(ceil(BURST_SECONDS / slower), MOST_BURST_REPETITIONS), 1);
}

static bool loads_pytorch(const player sides[2], guint index) {
    return cell_of(&sides[0], index)->solver->loads_pytorch ||
           cell_of(&sides[1], index)->solver->loads_pytorch;
}

static bool have_bursts(const player sides[2]) {
    return runner_has_bursts(sides[0].workers) && runner_has_bursts(sides[1].workers);
}

/* The sides alternate strictly. One that ran twice in a row would find its caches warm. */
static bool run_bursts(const player sides[2], int leader, guint index, GError **error) {
    double start = monotonic_seconds();
    bool ran = run_turn(&sides[leader], &sides[!leader], index, 1, error);
    double started = monotonic_seconds();
    double least = loads_pytorch(sides, index)
                       ? PYTORCH_ROUND_SECONDS
                       : fmax(ROUND_SECONDS, SHARE_OF_START * (started - start));
    int64_t repetitions = burst_repetitions(sides, index);
    for (int turn = 0; ran && have_bursts(sides) && !has_failed(sides, index); turn++) {
        if (monotonic_seconds() - started >
            fmax(least, turn < WANTED_TURNS ? LONG_ROUND_SECONDS : 0)) {
            break;
        }
        ran = run_turn(&sides[leader], &sides[!leader], index, repetitions, error);
    }
    runner_end_round(sides[0].workers);
    runner_end_round(sides[1].workers);
    return ran;
}

static bool run_sides(const player sides[2], guint index, GError **error) {
    int leader = g_random_boolean();
    const cell_spec *spec = &cell_of(&sides[0], index)->spec;
    bool can_share = sides[0].is_this_program && sides[1].is_this_program;
    if (have_bursts(sides) && !spec->once && (can_share || !spec->shared_worker)) {
        return run_bursts(sides, leader, index, error);
    }
    return runner_run_round(sides[leader].workers, cell_of(&sides[leader], index), error) &&
           runner_run_round(sides[!leader].workers, cell_of(&sides[!leader], index), error);
}

/* One round on each side. The processors of a shared machine differ in speed from moment to moment,
 * so a pair with one thread stays on one of them. */
static bool run_pair(const player sides[2], guint index, GError **error) {
    if (has_failed(sides, index)) {
        return true;
    }
    cpu_set_t allowed;
    bool pinned = cell_of(&sides[0], index)->spec.threads == 1 &&
                  sched_getaffinity(0, sizeof allowed, &allowed) == 0;
    if (pinned) {
        cpu_set_t current;
        CPU_ZERO(&current);
        CPU_SET(sched_getcpu(), &current);
        sched_setaffinity(0, sizeof current, &current);
    }
    bool ran = run_sides(sides, index, error);
    if (pinned) {
        sched_setaffinity(0, sizeof allowed, &allowed);
    }
    return ran;
}

/* One pair for each of these cells, in random order. */
static bool run_pass(const player sides[2], GArray *indices, GError **error) {
    guint *order = (guint *)(void *)indices->data;
    for (guint i = 0; i < indices->len; i++) {
        guint other = (guint)g_random_int_range((gint32)i, (gint32)indices->len);
        guint index = order[other];
        order[other] = order[i];
        order[i] = index;
        if (!run_pair(sides, index, error)) {
            return false;
        }
    }
    return true;
}

/* The cells that are too noisy to tell. Those that may be slower decide the exit status, and are
 * the only ones once time is short. */
static GArray *undecided_cells(const player sides[2], comparison_rules rules, bool at_leisure) {
    g_autoptr(results) before = campaign_results(sides[0].work);
    g_autoptr(results) after = campaign_results(sides[1].work);
    g_autoptr(comparison) changes = comparison_new(before, after, rules);
    GArray *open = g_array_new(false, false, sizeof(guint));
    for (guint i = 0; i < changes->cells->len; i++) {
        const cell_change *change = &g_array_index(changes->cells, cell_change, i);
        if ((at_leisure ? change->verdict == TIME_TOO_NOISY : may_be_slower(change, rules)) ||
            solver_may_be_slower(changes, change)) {
            g_array_append_val(open, i);
        }
    }
    return open;
}

static GArray *imprecise_cells(const player sides[2], double wanted_error) {
    GArray *open = g_array_new(false, false, sizeof(guint));
    for (guint i = 0; i < sides[0].work->cells->len; i++) {
        shift change =
            time_change_paired(cell_of(&sides[0], i)->record, cell_of(&sides[1], i)->record);
        g_array_append_vals(open, &i, !has_failed(sides, i) && change.error > wanted_error);
    }
    return open;
}

/* Both sides or neither, since a first solve in a used process is warmer. */
static void share_pytorch(const player sides[2]) {
    for (guint i = 0; i < sides[0].work->cells->len; i++) {
        cell_of(&sides[0], i)->spec.shared_worker |= loads_pytorch(sides, i);
        cell_of(&sides[1], i)->spec.shared_worker |= loads_pytorch(sides, i);
    }
}

static bool run_rounds(const player sides[2], interleaving how, GError **error) {
    double start = monotonic_seconds();
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(guint));
    for (guint i = 0; i < sides[0].work->cells->len; i++) {
        g_array_append_val(all, i);
    }
    int64_t rounds = 0;
    for (; rounds < how.least_rounds; rounds++) {
        if (!run_pass(sides, all, error)) {
            return false;
        }
    }
    /* The caller's comparison is the last look. Each look adds half as many rounds again, since
     * error falls only as the root of their number. */
    for (int look = 1; look < MOST_LOOKS && monotonic_seconds() < start + how.seconds; look++) {
        g_autoptr(GArray) open =
            how.wanted_error > 0
                ? imprecise_cells(sides, how.wanted_error)
                : undecided_cells(sides, how.rules, monotonic_seconds() < start + LEISURE_SECONDS);
        if (open->len == 0) {
            break;
        }
        int64_t batch = rounds / 2;
        if (how.wanted_error == 0) {
            fprintf(stderr, "Adding %u pairs of rounds where the verdict is open\n",
                    open->len * (guint)batch);
        }
        for (; batch > 0 && monotonic_seconds() < start + how.seconds; batch--, rounds++) {
            if (!run_pass(sides, open, error)) {
                return false;
            }
        }
    }
    return true;
}

bool interleave(const side sides[2], interleaving how, GError **error) {
    g_autoptr(runner) old = runner_new(sides[0].work, sides[0].program, error);
    g_autoptr(runner) new = old ? runner_new(sides[1].work, sides[1].program, error) : NULL;
    if (!new) {
        return false;
    }
    const player players[] = {{sides[0].work, old, !sides[0].program},
                              {sides[1].work, new, !sides[1].program}};
    for (int i = 0; i < 2; i++) {
        if (!runner_use_copies(players[i].workers)) {
            fprintf(stderr,
                    "%s cannot run from a copy, so its place in memory may bias its times\n",
                    sides[i].program ? sides[i].program : "This knapbench");
        }
    }
    if (!how.fresh) {
        share_pytorch(players);
    }
    return run_rounds(players, how, error);
}
