/* No one order of the items suits every problem: nearest first fails on clusters of huge items
 * and on equal ratios, and largest first on items of like size. The wrong order shows itself
 * within a few steps, as its states double. So both searches run, sharing the best set, and each
 * step goes to the one with the lower
 *
 *     outlook = states * undecided items + work done
 *
 * The first to finish has proved the optimum.
 *
 * A dense table, with a cell for each item and each weight up to the capacity, is a third way
 * whose cost is known beforehand. For n items, and a row of the capacity over the weights'
 * common divisor, a race with no budget gives way to the table after
 *
 *     n * row / CELLS_PER_STATE + LEAST_PATIENCE
 *
 * units of work. It has then spent about what the table costs, so the two together take about
 * twice the table's time at most. */
#include "race.h"

#include "algorithms.h"
#include "kinds.h"
#include "search.h"

#include <string.h>

enum {
    /* One for each order. */
    RUNNERS = 2,
    /* Dense cells that take as long as one state, on Zen 3 with AVX2. */
    CELLS_PER_STATE = 24,
    /* Work that the searches get however small the table is, since the table has its own cost of
     * setting up. More delays the table where it is the better way. */
    LEAST_PATIENCE = 4096,
    /* The table keeps two rows, which at this length and 8 bytes a cell take 4 GiB. A longer row
     * would rescue more hard problems, with more memory. */
    LONGEST_ROW = 1 << 28
};

typedef struct runner {
    core_item *items;
    bool open;
    core_search search;
} runner;

static void retire(runner *entry, core_arena *arena, size_t count) {
    if (entry->open) {
        core_search_close(&entry->search);
    }
    core_give_back(arena, entry->items, count, sizeof *entry->items);
    entry->items = NULL;
    entry->open = false;
}

static knap_status enter(runner *entry, core_arena *arena, core_goal *goal, core_flips *flips,
                         core_subproblem problem, core_order order) {
    entry->items = core_take(arena, problem.count, sizeof *entry->items);
    if (!entry->items) {
        return KNAP_OUT_OF_MEMORY;
    }
    problem.items = memcpy(entry->items, problem.items, problem.count * sizeof *entry->items);
    entry->open = true;
    return core_search_open(&entry->search, arena, goal, flips, &problem, order, true);
}

/* Counting the work done keeps a search that only looks cheap from starving the other. */
static core_wide outlook(const core_search *search) {
    return (core_wide)search->state_count * search->queue.count + search->work;
}

static runner *favourite(runner *runners) {
    if (runners[0].open && runners[1].open) {
        return &runners[outlook(&runners[1].search) < outlook(&runners[0].search)];
    }
    return runners[0].open ? &runners[0] : runners[1].open ? &runners[1] : NULL;
}

/* A search that is refused memory leaves its share to the other. */
static knap_status run(runner *runners, core_arena *arena, size_t count, core_budget budget,
                       bool *proven) {
    for (uint64_t spent = 0; spent < budget.work;) {
        runner *next = favourite(runners);
        if (!next) {
            return KNAP_OUT_OF_MEMORY;
        }
        if (outlook(&next->search) > budget.outlook) {
            break;
        }
        uint64_t before = next->search.work;
        knap_status status =
            core_search_done(&next->search) ? KNAP_OK : core_search_step(&next->search);
        spent += next->search.work - before;
        if (status == KNAP_OUT_OF_MEMORY) {
            retire(next, arena, count);
        } else if (status != KNAP_OK || core_search_done(&next->search)) {
            *proven = status == KNAP_OK;
            return status;
        }
    }
    return KNAP_OK;
}

static knap_status search_both(core_arena *arena, core_goal *goal, const core_subproblem *problem,
                               core_budget budget, unsigned char *taken, core_outcome *outcome) {
    static const core_order orders[RUNNERS] = {CORE_LARGEST_FIRST, CORE_NEAREST_FIRST};
    core_flips flips = {core_take(arena, problem->count, sizeof *flips.ids), 0, false};
    knap_status status = flips.ids ? KNAP_OK : KNAP_OUT_OF_MEMORY;
    runner runners[RUNNERS];
    size_t break_count = 0;
    for (size_t i = 0; i < RUNNERS; i++) {
        runners[i].items = NULL;
        runners[i].open = false;
        if (status == KNAP_OK) {
            status = enter(&runners[i], arena, goal, &flips, *problem, orders[i]);
        }
        if (status == KNAP_OK) {
            break_count = runners[i].search.start.count;
            outcome->linear = runners[i].search.queue.linear;
        }
    }
    if (status == KNAP_OK) {
        status = run(runners, arena, problem->count, budget, &outcome->proven);
    }
    if (flips.found) {
        memset(taken, 1, break_count);
        memset(taken + break_count, 0, problem->count - break_count);
        for (size_t i = 0; i < flips.count; i++) {
            taken[flips.ids[i]] ^= 1;
        }
    }
    for (size_t i = 0; i < RUNNERS; i++) {
        retire(&runners[i], arena, problem->count);
    }
    core_give_back(arena, flips.ids, problem->count, sizeof *flips.ids);
    return status;
}

/* On one thread, so that what fits in memory, and with it the set, is the same at any count. */
static knap_status solve_densely(core_arena *arena, core_goal *goal, const core_subproblem *problem,
                                 unsigned char *taken) {
    const size_t count = problem->count;
    const size_t item_bytes = 2 * sizeof(int64_t) + 1;
    int64_t *numbers = core_take(arena, count, item_bytes);
    if (!numbers) {
        return KNAP_OUT_OF_MEMORY;
    }
    unsigned char *chosen = memset(numbers + 2 * count, 0, count);
    for (size_t i = 0; i < count; i++) {
        numbers[i] = problem->items[i].weight;
        numbers[count + i] = problem->items[i].value;
    }
    knap_job *job = arena->job;
    knap_problem dense = {count, numbers, numbers + count, problem->capacity};
    uint64_t work = job->result.work;
    job->result.work = 0;
    job->options.threads = 1;
    knap_status status = knap_hirschberg_simd_solver.solve(job, &dense, chosen);
    job->result.work += work;
    job->result.handed_to = &knap_hirschberg_simd_solver;
    int64_t value = problem->fixed_value;
    for (size_t i = 0; i < count; i++) {
        value += chosen[i] * dense.values[i];
    }
    if (value > goal->best) {
        core_goal_raise(goal, value);
        memcpy(taken, chosen, count);
    }
    core_give_back(arena, numbers, count, item_bytes);
    return status;
}

uint64_t core_dense_cost(const core_subproblem *problem) {
    int64_t row = problem->capacity / core_weight_divisor(problem);
    return row > LONGEST_ROW ? CORE_UNLIMITED
                             : problem->count * (uint64_t)row / CELLS_PER_STATE + LEAST_PATIENCE;
}

/* If it raises the goal, `taken` has a flag for each item. An item's id is its position. */
static knap_status race(core_arena *arena, core_goal *goal, const core_subproblem *problem,
                        core_budget budget, unsigned char *taken, core_outcome *outcome) {
    int64_t value = 0;
    outcome->proven = core_all_fit(problem, &value);
    if (outcome->proven) {
        if (value > goal->best) {
            core_goal_raise(goal, value);
            memset(taken, 1, problem->count);
        }
        return KNAP_OK;
    }
    const bool to_the_end = budget.work == CORE_UNLIMITED;
    const core_budget patience = {to_the_end ? core_dense_cost(problem) : budget.work,
                                  budget.outlook};
    knap_status status = search_both(arena, goal, problem, patience, taken, outcome);
    if (outcome->proven || status == KNAP_TIMEOUT || !to_the_end) {
        return status;
    }
    bool out_of_patience = status == KNAP_OK;
    size_t refused_bytes = arena->job->result.refused_bytes;
    status = patience.work != CORE_UNLIMITED ? solve_densely(arena, goal, problem, taken) : status;
    if (status == KNAP_OUT_OF_MEMORY && out_of_patience) {
        return search_both(arena, goal, problem, CORE_NO_BUDGET, taken, outcome);
    }
    if (status == KNAP_OUT_OF_MEMORY && refused_bytes > 0) {
        arena->job->result.refused_bytes = refused_bytes;
    }
    outcome->proven = status == KNAP_OK;
    return status;
}

knap_status core_race_kinds(core_arena *arena, core_goal *goal, const core_subproblem *problem,
                            core_budget budget, unsigned char *chosen, core_outcome *outcome) {
    core_kinds kinds;
    knap_status status = core_kinds_open(&kinds, arena, problem);
    size_t count = kinds.batches.count;
    unsigned char *taken = status == KNAP_OK ? core_take(arena, count, 1) : NULL;
    if (taken) {
        int64_t before = goal->best;
        status = race(arena, goal, &kinds.batches, budget, taken, outcome);
        if (goal->best > before) {
            core_kinds_expand(&kinds, taken, chosen);
        }
    } else if (status == KNAP_OK) {
        status = KNAP_OUT_OF_MEMORY;
    }
    core_give_back(arena, taken, count, 1);
    core_kinds_close(&kinds, arena);
    return status;
}
