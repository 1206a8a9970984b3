/* The second attempt. The best set so far and the linear bound fix what items they can (goal.h).
 * For the items left open, the divisors, the lattice and the cardinality bounds then lower the
 * upper bound, U.
 *
 * The optimum tends to lie just under U, far from the break solution. The higher the value that
 * is sought, the less slack there is and the more items are fixed. So small trials come first,
 * each of which seeks only the sets worth at least
 *
 *     wish = U - gap,  for gap = 0, 1, 3, 7, ...
 *
 * A trial races to the end over the items that its wish leaves open (race.c). If it finds such a
 * set, the best that it finds is the optimum. If not, U falls to wish - 1. Once a trial would no
 * longer be small, the full one is run, whose wish is the target. If that proves slow and the
 * weights come in clusters, clusters.c takes over. */
#include "finish.h"

#include "check.h"
#include "clusters.h"
#include "queue.h"
#include "race.h"

#include <string.h>

enum {
    /* A search grows much faster than its gap, so overshooting costs more than another try. */
    GAP_GROWTH = 2,
    /* A gap stays under one part in this many of the way from U to the target. A wider one has
     * nearly the slack of the full trial, and may still fail. */
    GAP_SHARE = 2,
    /* Without credit (below), a trial needs over this many times the items of the last. Less would
     * repeat nearly the same search. */
    TRIAL_GROWTH = 3,
    /* The same after a trial so small that repeating it costs next to nothing. */
    TINY_TRIAL_GROWTH = 2,
    /* A trial is small if it has under one part in this many of the full one's items. A larger
     * trial settles more problems, and wastes more when it fails. */
    TRIAL_SHARE = 4,
    /* If a trial finds a set so good that it fixes over one in this many of the full trial's items,
     * the optimum is probably near. */
    TELLING_SHARE = 8,
    /* The next so many trials may then have any size above the last. More wastes time where the
     * best set is already optimal. */
    CREDIT = 3,
    /* Diagrams for n open items take some multiple of n^2 work. A race gets this multiple first.
     * Less leaves races that were about to end, and more delays the diagrams. */
    DIAGRAM_WORK = 64
};

static void fix_by_ratio(core_trials *run, const knap_problem *problem, core_relaxation linear) {
    const core_wide slack = core_fixing_slack(&linear, run->goal);
    core_subproblem open = run->open;
    unsigned char *taken = run->taken;
    const int64_t capacity = open.capacity;
    const int64_t *weights = problem->weights;
    const int64_t *values = problem->values;
    /* Whether an item is needed is a toss-up, so nothing branches on it. */
    for (size_t i = 0, count = problem->count; i < count; i++) {
        core_item item = {weights[i], values[i], (uint32_t)i, 1};
        core_wide margin = core_margin(&linear, &item);
        bool useful = (item.value > 0) & (item.weight <= capacity);
        bool needed = (margin > slack) | (item.weight == 0);
        /* A relaxation over batches counts only the copies of a kind that fit together. */
        bool takes = useful & needed & (item.weight <= open.capacity);
        taken[i] = takes;
        open.capacity -= item.weight & -(int64_t)takes;
        open.fixed_value += item.value & -(int64_t)takes;
        open.items[open.count] = item;
        open.count += useful & !needed & (-margin <= slack);
    }
    run->open = open;
    CORE_CHECK(core_check_open(problem, &open, run->goal->target));
}

/* The first attempt may have stopped before it reached a tiny item that its best set has room for.
 */
static void top_up(core_trials *run, const knap_problem *problem) {
    int64_t room = problem->capacity;
    for (size_t i = 0; i < problem->count; i++) {
        room -= problem->weights[i] & -(int64_t)run->chosen[i];
    }
    for (const core_item *item = run->open.items, *end = item + run->open.count; item < end;
         item++) {
        if (item->weight <= room && !run->chosen[item->id]) {
            run->chosen[item->id] = 1;
            room -= item->weight;
            core_goal_raise(run->goal, run->goal->best + item->value);
        }
    }
}

static knap_status tighten(core_trials *run) {
    int64_t value = 0;
    core_use_divisors(run->goal, &run->open);
    if (core_goal_met(run->goal) || core_all_fit(&run->open, &value)) {
        return KNAP_OK;
    }
    core_queue queue;
    core_break start;
    if (!core_queue_start(&queue, run->arena->job, &run->open, false, &start)) {
        return KNAP_TIMEOUT;
    }
    core_goal_cap(run->goal, queue.linear.bound / queue.linear.scale);
    core_bound_by_lattice(run->goal, &run->open, &queue.linear);
    return core_goal_met(run->goal)
               ? KNAP_OK
               : core_bound_by_count(run->arena, run->goal, &run->open, &start);
}

/* The full trial. Where weights cluster and the table is dear, a race that looks long gives way to
 * the diagrams. If they do not finish, it starts again with their best set and bound. */
static knap_status solve_in_full(core_trials *run) {
    core_goal *goal = run->goal;
    const uint64_t work = knap_size_product((uint64_t)run->open.count * run->open.count,
                                            CORE_THRESHOLD(DIAGRAM_WORK, 0));
    const int64_t reach = run->trial.count > CORE_THRESHOLD(CORE_FEW_CLUSTERED, 0) &&
                                  core_dense_cost(&run->trial) > work && CORE_USES(DIAGRAMS)
                              ? core_cluster_reach(run->arena->job, &run->open)
                              : 0;
    bool proven = false;
    knap_status status = core_trial_solve(
        run, goal->target, reach ? (core_budget){work, work} : CORE_NO_BUDGET, &proven);
    if (!reach || proven || status == KNAP_TIMEOUT) {
        return status;
    }
    status = core_solve_by_clusters(run, reach);
    return status == KNAP_OK && !core_goal_met(goal) && core_trial_prepare(run, goal->target, NULL)
               ? core_trial_solve(run, goal->target, CORE_NO_BUDGET, &proven)
               : status;
}

typedef struct course {
    int64_t gap;
    size_t tried; /* the items of the last trial */
    size_t full;  /* and of the full one at that time */
    int credit;
} course;

/* With the full trial prepared, prepares the next one to run. False if the time ran out. */
static bool choose_trial(core_trials *run, course *so_far, int64_t *wish) {
    const core_goal *goal = run->goal;
    const size_t full = run->trial.count;
    const bool told = full < so_far->full - so_far->full / TELLING_SHARE;
    so_far->credit = told ? CREDIT : so_far->credit - (so_far->credit > 0);
    so_far->full = full;
    const size_t growth = so_far->tried < CORE_FEW_ITEMS / 2 ? TINY_TRIAL_GROWTH : TRIAL_GROWTH;
    const size_t least = so_far->credit ? so_far->tried : growth * so_far->tried;
    const size_t most = so_far->credit ? full : full / CORE_THRESHOLD(TRIAL_SHARE, 1);
    *wish = goal->target;
    if (full <= CORE_THRESHOLD(CORE_FEW_ITEMS, 0) || !CORE_USES(TRIALS)) {
        return true;
    }
    for (; so_far->gap < (goal->upper - goal->target) / GAP_SHARE;
         so_far->gap = core_wider_gap(so_far->gap, GAP_GROWTH)) {
        if (core_expired_before(run->arena->job, run->open.count)) {
            return false;
        }
        if (core_trial_prepare(run, goal->upper - so_far->gap, NULL) && run->trial.count > least) {
            *wish = run->trial.count < most ? goal->upper - so_far->gap : *wish;
            break;
        }
    }
    if (*wish == goal->target) {
        core_trial_prepare(run, *wish, NULL);
    }
    return true;
}

static knap_status solve_trials(core_trials *run) {
    core_goal *goal = run->goal;
    course so_far = {.gap = 0};
    while (!core_goal_met(goal) && core_trial_prepare(run, goal->target, NULL)) {
        /* The target only rises, so what it fixes stays fixed. */
        core_item *items =
            memcpy(run->open.items, run->trial.items, run->trial.count * sizeof *items);
        run->open = run->trial;
        run->open.items = items;
        int64_t wish = 0;
        if (!choose_trial(run, &so_far, &wish)) {
            return KNAP_TIMEOUT;
        }
        if (wish == goal->target) {
            return solve_in_full(run);
        }
        bool proven = false;
        knap_status status = core_trial_solve(run, wish, CORE_NO_BUDGET, &proven);
        if (status != KNAP_OK) {
            return status;
        }
        so_far.tried = run->trial.count;
        core_goal_cap(goal, wish - 1);
        CORE_CHECK(core_check_bounds(goal, &run->open));
    }
    return KNAP_OK;
}

knap_status core_finish(core_arena *arena, core_goal *goal, const knap_problem *problem,
                        const core_relaxation *linear, core_item *items, unsigned char *chosen) {
    core_trials run = {.arena = arena,
                       .goal = goal,
                       .problem_count = problem->count,
                       .chosen = chosen,
                       .open = {.items = items, .capacity = problem->capacity},
                       .taken = core_take(arena, problem->count, 1)};
    if (!run.taken) {
        return KNAP_OUT_OF_MEMORY;
    }
    fix_by_ratio(&run, problem, *linear);
    top_up(&run, problem);
    size_t used = arena->used;
    knap_status status = tighten(&run);
    arena->used = used;
    CORE_CHECK(core_check_bounds(goal, &run.open));
    if (status == KNAP_OK && !core_goal_met(goal)) {
        const size_t count = run.open.count;
        run.trial.items = core_take(arena, count, sizeof *items);
        status = run.trial.items ? solve_trials(&run) : KNAP_OUT_OF_MEMORY;
        core_give_back(arena, run.trial.items, count, sizeof *items);
    }
    core_give_back(arena, run.taken, problem->count, 1);
    return status;
}
