/* Solves in two attempts, because most problems are easy and strong bounds are dear.
 *
 * For the n items that it is given (load.c), the first attempt searches with the linear bound alone
 * (goal.h), for a budget of
 *
 *     FIRST_WORK_PER_ITEM * n + FIRST_WORK
 *
 * units of work. It goes outwards from the break item (search.c). If many items are equal, it
 * groups them and races two orders instead (race.c), with a larger budget.
 *
 * A band of a large problem is never grouped, and its best set is proven only if it meets the
 * linear bound.
 *
 * If that proves nothing, the best set that it found still fixes items for the second attempt,
 * which pays for stronger bounds and runs to the end (finish.c). */
#include "core.h"

#include "finish.h"
#include "kinds.h"
#include "load.h"
#include "race.h"
#include "search.h"

enum {
    /* The arena's block should hold all that an easy solve needs, and any more is held for
     * nothing. This part is room for 1,024 states of 24 bytes. */
    ARENA_BYTES = 24576,
    /* An item takes 24 bytes, and up to 48 more while equal ones are grouped. The rest is spare. */
    ARENA_BYTES_PER_ITEM = 80,
    /* Past this the block has no part for items. Their arrays come from the allocator, whose
     * calls are then small beside a pass over the items, and which can take them back. */
    ARENA_MAX_ITEMS = 4096,
    /* The first attempt's budget is about what preparing the second costs: a fixed part and a
     * part for each item. With less, easy problems pay for bounds that they do not need.
     * With more, hard ones search for longer without them. */
    FIRST_WORK = 2000,
    FIRST_WORK_PER_ITEM = 1,
    /* Larger, since two searches share it and the second attempt would group the items again. */
    GROUPED_WORK = 20000,
    GROUPED_WORK_PER_ITEM = 3,
    /* A first attempt whose end is in sight may go on to this many budgets. More saves starting
     * again, and wastes more when the forecast is wrong. */
    OVERRUN = 8,
    /* From this many items, the first attempt is given only a band of them. With fewer, they all
     * stay in the cache, and the second attempt that a band needs costs more than it saves. */
    BANDED_ITEMS = 1 << 15,
    /* One item in this many is sampled. A larger sample gives a narrower band, and a longer sort.
     */
    BAND_STRIDE = 128
};

typedef struct solve {
    const knap_problem *problem;
    unsigned char *chosen;
    core_arena arena;
    core_goal goal;
    core_subproblem open; /* the items that a better set may take or leave */
    core_outcome outcome;
} solve;

/* Goes past the budget for as long as the end is in sight. */
static knap_status advance(core_search *search, uint64_t budget) {
    knap_status status = KNAP_OK;
    while (status == KNAP_OK && !core_search_done(search) &&
           (search->work < budget ||
            (search->work < OVERRUN * budget && core_search_work_ahead(search) < OVERRUN * budget &&
             CORE_USES(OVERRUN)))) {
        status = core_search_step(search);
    }
    return status;
}

static knap_status search_nearest(solve *run, uint64_t budget) {
    const core_subproblem *open = &run->open;
    core_flips flips = {core_take(&run->arena, open->count, sizeof *flips.ids), 0, false};
    if (!flips.ids) {
        return KNAP_OUT_OF_MEMORY;
    }
    core_search search;
    knap_status status =
        core_search_open(&search, &run->arena, &run->goal, &flips, open, CORE_NEAREST_FIRST, false);
    if (status == KNAP_OK) {
        unsigned char *chosen = run->chosen;
        for (const core_item *item = open->items, *end = item + search.start.count; item < end;
             item++) {
            chosen[item->id] = 1;
        }
        status = advance(&search, budget);
        for (size_t i = 0; i < flips.count; i++) {
            chosen[flips.ids[i]] ^= 1;
        }
        run->outcome.proven = status == KNAP_OK && core_search_done(&search);
        run->outcome.linear = search.queue.linear;
    }
    core_search_close(&search);
    core_give_back(&run->arena, flips.ids, open->count, sizeof *flips.ids);
    return status;
}

static knap_status attempt_twice(solve *run) {
    const size_t count = run->problem->count;
    const size_t stride = CORE_THRESHOLD(BAND_STRIDE, 1);
    const bool banded =
        count >= CORE_THRESHOLD(BANDED_ITEMS, 1) && count >= stride && CORE_USES(BAND) &&
        core_load_band(run->arena.job, run->problem, count / stride, run->chosen, &run->open);
    if (!banded) {
        core_load_all(run->problem, run->chosen, &run->open);
    }
    int64_t value = 0;
    if (core_all_fit(&run->open, &value)) {
        for (size_t i = 0; i < run->open.count; i++) {
            run->chosen[run->open.items[i].id] = 1;
        }
        run->goal.best = value;
        return KNAP_OK;
    }
    core_goal_raise(&run->goal, run->open.fixed_value);
    size_t used = run->arena.used;
    const uint64_t listed = run->open.count;
    const core_budget grouped = {CORE_THRESHOLD(GROUPED_WORK_PER_ITEM, 0) * listed +
                                     CORE_THRESHOLD(GROUPED_WORK, 0),
                                 CORE_UNLIMITED};
    /* Batches hold only the copies that fit, so a band's would not bound the whole problem. */
    knap_status status = !banded && core_looks_repetitive(&run->open)
                             ? core_race_kinds(&run->arena, &run->goal, &run->open, grouped,
                                               run->chosen, &run->outcome)
                             : search_nearest(run, CORE_THRESHOLD(FIRST_WORK_PER_ITEM, 0) * listed +
                                                       CORE_THRESHOLD(FIRST_WORK, 0));
    run->arena.used = used;
    bool proven = banded ? status == KNAP_OK && core_goal_met(&run->goal) : run->outcome.proven;
    /* A first attempt that ran out of memory still leaves a bound, and the table may yet fit. */
    if (status == KNAP_TIMEOUT || proven || run->outcome.linear.scale == 0) {
        return status;
    }
    return core_finish(&run->arena, &run->goal, run->problem, &run->outcome.linear, run->open.items,
                       run->chosen);
}

/* For a solve that was stopped before it had a better bound. */
static int64_t total_value(const knap_problem *problem) {
    int64_t total = 0;
    for (size_t i = 0; i < problem->count; i++) {
        total += problem->values[i] > 0 ? problem->values[i] : 0;
    }
    return total;
}

static knap_status core_solve(knap_job *job, const knap_problem *problem, unsigned char *chosen) {
    solve run = {.problem = problem, .chosen = chosen, .goal = {.upper = INT64_MAX, .step = 1}};
    size_t small_count = problem->count <= ARENA_MAX_ITEMS ? problem->count : 0;
    knap_status status = KNAP_OUT_OF_MEMORY;
    if (core_arena_open(&run.arena, job, ARENA_BYTES + ARENA_BYTES_PER_ITEM * small_count)) {
        run.open.items = core_take(&run.arena, problem->count, sizeof(core_item));
        if (run.open.items) {
            status = attempt_twice(&run);
        }
        core_give_back(&run.arena, run.open.items, problem->count, sizeof(core_item));
        core_arena_close(&run.arena);
    }
    if (status == KNAP_OK) {
        job->result.bound = run.goal.best;
        job->result.refused_bytes = 0;
    } else {
        core_goal_cap(&run.goal, total_value(problem));
        job->result.bound = run.goal.upper > run.goal.best ? run.goal.upper : run.goal.best;
    }
    return status;
}

const knap_solver knap_core_solver = {
    .name = "core",
    .summary = "Sparse exact search around the break item; its cost does not follow the capacity",
    .solve = core_solve,
};
