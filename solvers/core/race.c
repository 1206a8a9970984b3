/* No one order of the items suits every problem: nearest first fails on clusters of huge items
 * and on equal ratios, and largest first on items of like size. The wrong order shows itself
 * within a few steps, as its states double. So both searches run, sharing the best set, and each
 * step goes to the one with the lower
 *
 *     outlook = states * undecided items + work done
 *
 * The first to finish has proved the optimum.
 *
 * Dominance is what keeps a search small. If it drops one state in s, the list will go on growing
 * to about s times its length, and until then halves cover far more sets for their work
 * (neighbourhood.c). So a race to the end lets them have
 *
 *     (the leader's work) * min(s / SPARSE_MERGES, the leader's work / WORK_PER_SHARE, MOST_SHARE)
 *
 * And as halves of n items make at most about 2 * 2^(n / 2) pairs, they finish a race of few items.
 *
 * A dense table, with a cell for each item and each weight up to the capacity, is a last way
 * whose cost is known beforehand. For n items, and a row of the capacity over the weights'
 * common divisor, a race with no budget gives way to the table after
 *
 *     n * row / CELLS_PER_STATE + LEAST_PATIENCE
 *
 * units of work. It has then spent about what the table costs, so the two together usually take
 * at most twice the table's time. */
#include "race.h"

#include "algorithms.h"
#include "check.h"
#include "kinds.h"
#include "neighbourhood.h"

#include <string.h>

enum {
    /* One for each order. */
    RUNNERS = 2,
    /* Halves are tried from this many states. Fewer would have easy problems pay for setting
     * them up. */
    MEETING_STATES = 2048,
    /* They get nothing while more than one merged state in this many is dominated. */
    SPARSE_MERGES = 32,
    /* And at most as much again as the search for each this much of its work, since a short search
     * often ends soon by pairing. With more, the search takes more memory before they finish. */
    WORK_PER_SHARE = 1 << 16,
    /* And never more than this many times its work. They need far less memory than it does, so this
     * lets the memory limit end a problem that is beyond them. */
    MOST_SHARE = 128,
    /* The halves of all the items are run once a search has done one part in this many of their
     * worst case. With fewer parts, a search of 54 items outgrows 1 GB first. */
    WORST_CASE_SHARE = 64,
    /* The table goes in their place if it costs under one part in this many of that. With fewer
     * parts, its rows for 54 items would outgrow 1 GB. */
    TABLE_MARGIN = 4,
    /* When no search is left, the halves go on to this many times what the searches did. That
     * finishes 54 items within about 50 MB. */
    LAST_SHARE = 512,
    /* Dense cells that take as long as one state, on Zen 3 with AVX2. */
    CELLS_PER_STATE = 24,
    /* Work that the searches get however small the table is, since the table has its own cost of
     * setting up. More delays the table where it is the better way. */
    LEAST_PATIENCE = 4096,
    /* The table keeps two rows, which at this length and 8 bytes a cell take 4 GiB. A longer row
     * would rescue more hard problems, with more memory. */
    LONGEST_ROW = 1 << 28
};

typedef struct contest {
    core_arena *arena;
    core_goal *goal;
    const core_subproblem *problem;
    core_flips flips;
    core_runner runners[RUNNERS];
    core_widening widening;
    bool has_halves;
} contest;

/* Counting the work done keeps a search that only looks cheap from starving the other. */
static core_wide outlook(const core_search *search) {
    return (core_wide)search->state_count * search->queue.count + search->work;
}

static core_runner *favourite(core_runner *runners) {
    if (runners[0].items && runners[1].items) {
        return &runners[outlook(&runners[1].search) < outlook(&runners[0].search)];
    }
    return runners[0].items ? &runners[0] : runners[1].items ? &runners[1] : NULL;
}

/* The most that halves of all the items can cost. */
static uint64_t worst_case(const contest *run) {
    const size_t half = (run->problem->count + 1) / 2;
    return half < 63 ? (uint64_t)2 << half : CORE_UNLIMITED;
}

/* What the halves may have in all, by now. */
static uint64_t allowance(const core_search *leader) {
    const uint64_t sparsity =
        leader->merged / (leader->dominated + 1) / CORE_THRESHOLD(SPARSE_MERGES, 1);
    const uint64_t most = leader->work / CORE_THRESHOLD(WORK_PER_SHARE, 1);
    return knap_size_product(leader->work, core_lesser(core_lesser(sparsity, most), MOST_SHARE));
}

static bool can_widen(const contest *run, uint64_t allowed) {
    return run->widening.work + core_next_neighbourhood_work(&run->widening, run->problem) <=
           allowed;
}

static knap_status widen(contest *run, bool whole, bool *proven) {
    for (size_t i = 0; i < RUNNERS; i++) {
        if (run->runners[i].items) {
            core_search_drop_spare(&run->runners[i].search);
        }
    }
    return core_solve_neighbourhood(run->arena, run->goal, &run->flips, run->problem,
                                    &run->widening, whole, proven);
}

/* Both searches were refused memory after this much work, and the halves have all of it. */
static knap_status widen_alone(contest *run, uint64_t spent, bool *proven) {
    const uint64_t allowed = knap_size_product(spent, LAST_SHARE);
    const bool whole = worst_case(run) <= allowed;
    knap_status status = KNAP_OK;
    while (status == KNAP_OK && !*proven) {
        status = (whole || can_widen(run, allowed)) && CORE_USES(HALVES) ? widen(run, whole, proven)
                                                                         : KNAP_OUT_OF_MEMORY;
    }
    return status;
}

/* Whatever is refused memory leaves its share to the others. */
static knap_status take_turns(contest *run, core_budget budget, bool *proven) {
    knap_status status = KNAP_OK;
    bool halves_fit = run->has_halves;
    for (uint64_t spent = 0;
         status != KNAP_TIMEOUT && !*proven && spent + run->widening.work < budget.work;) {
        core_runner *leader = favourite(run->runners);
        if (!leader) {
            return run->has_halves && budget.work == CORE_UNLIMITED
                       ? widen_alone(run, spent, proven)
                       : KNAP_OUT_OF_MEMORY;
        }
        core_search *search = &leader->search;
        const bool may_meet =
            halves_fit && search->state_count >= CORE_THRESHOLD(MEETING_STATES, 1);
        const bool whole = may_meet && search->work >= worst_case(run) / WORST_CASE_SHARE;
        if (outlook(search) > budget.outlook ||
            (whole && budget.work < worst_case(run) / TABLE_MARGIN)) {
            break;
        }
        if (core_search_done(search)) {
            *proven = true;
        } else if ((whole || (may_meet && can_widen(run, core_lesser(allowance(search),
                                                                     budget.work - spent)))) &&
                   CORE_USES(HALVES)) {
            status = widen(run, whole, proven);
            halves_fit = status != KNAP_OUT_OF_MEMORY;
        } else {
            const uint64_t before = search->work;
            status = core_search_step(search);
            spent += search->work - before;
            *proven = status == KNAP_OK && core_search_done(search);
            if (status == KNAP_OUT_OF_MEMORY) {
                core_runner_close(leader, run->arena);
            }
        }
    }
    return status == KNAP_TIMEOUT ? status : KNAP_OK;
}

static knap_status search_both(core_arena *arena, core_goal *goal, const core_subproblem *problem,
                               core_budget budget, bool has_halves, unsigned char *taken,
                               core_outcome *outcome) {
    /* Field by field, because clearing the searches would show in a small solve. */
    contest run;
    run.arena = arena;
    run.goal = goal;
    run.problem = problem;
    run.flips = (core_flips){core_take(arena, problem->count, sizeof(uint32_t)), 0, false};
    run.widening = (core_widening){.count = 0};
    run.has_halves = has_halves;
    static const core_order orders[RUNNERS] = {CORE_LARGEST_FIRST, CORE_NEAREST_FIRST};
    const bool largest = CORE_USES(LARGEST_ORDER);
    const bool enters[RUNNERS] = {largest, !largest || CORE_USES(NEAREST_ORDER)};
    knap_status status = run.flips.ids ? KNAP_OK : KNAP_OUT_OF_MEMORY;
    size_t break_count = 0;
    for (size_t i = 0; i < RUNNERS; i++) {
        run.runners[i].items = NULL;
        if (status == KNAP_OK && enters[i]) {
            status = core_runner_open(&run.runners[i], arena, goal, &run.flips, problem, orders[i]);
        }
        if (status == KNAP_OK && enters[i]) {
            break_count = run.runners[i].search.start.count;
            outcome->linear = run.runners[i].search.queue.linear;
        }
    }
    if (status == KNAP_OK) {
        status = take_turns(&run, budget, &outcome->proven);
    }
    if (run.flips.found) {
        memset(taken, 1, break_count);
        memset(taken + break_count, 0, problem->count - break_count);
        for (size_t i = 0; i < run.flips.count; i++) {
            taken[run.flips.ids[i]] ^= 1;
        }
    }
    for (size_t i = 0; i < RUNNERS; i++) {
        core_runner_close(&run.runners[i], arena);
    }
    core_give_back(arena, run.flips.ids, problem->count, sizeof(uint32_t));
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
    return row > LONGEST_ROW || !CORE_USES(TABLE)
               ? CORE_UNLIMITED
               : problem->count * (uint64_t)row / CELLS_PER_STATE +
                     CORE_THRESHOLD(LEAST_PATIENCE, 0);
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
    knap_status status = search_both(arena, goal, problem, patience, to_the_end, taken, outcome);
    if (outcome->proven || status == KNAP_TIMEOUT || !to_the_end) {
        return status;
    }
    bool out_of_patience = status == KNAP_OK;
    size_t refused_bytes = arena->job->result.refused_bytes;
    status = patience.work != CORE_UNLIMITED ? solve_densely(arena, goal, problem, taken) : status;
    if (status == KNAP_OUT_OF_MEMORY && out_of_patience) {
        return search_both(arena, goal, problem, CORE_NO_BUDGET, true, taken, outcome);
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
        CORE_CHECK(core_check_part(problem, &kinds.batches, 0));
        status = race(arena, goal, &kinds.batches, budget, taken, outcome);
        CORE_CHECK(if (outcome->proven) core_check_proven(goal, problem));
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
