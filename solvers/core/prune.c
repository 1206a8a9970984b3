/* Two more passes over the states, after a step. Each pays only on some problems, so it pauses
 * for one step longer each time that it removes little.
 *
 * By count. A cardinality bound has a price p, a fee f and a slack (goal.h). At those prices,
 * flipping item i earns e_i = v_i - p * w_i - f if it is outside, and the negative of that if it
 * is inside. The bound assumes the better choice for every item, so a state has lost
 *
 *     (the sum of max(e_i, 0) over the decided items) - (the sum of e_i over its flips)
 *
 * The first sum is the same for all states, and is called forgone. The second is how much
 *
 *     value + p * room - f * (the number of items)
 *
 * has grown since the break solution, so it needs no list of the flips. A state is dropped if
 * its loss exceeds the slack in every case of the goal.
 *
 * By gaps. Were a state to give up all the undecided inside items, of total weight `removable`,
 * it could then take any set of undecided items that weighs at most
 *
 *     usable = room + removable
 *
 * sums.c finds the gaps in which no such set's weight lies. States whose `usable` falls in one
 * gap can take the same sets, so only the most valuable of them stays. */
#include "search.h"

enum {
    /* Enough for the sums of the weights to be worth finding. Fewer would prune sooner, and sort
     * the items by weight for searches that were about to end. */
    MANY_STATES = 1024,
    /* A pass that removes more than one state in this many runs again at the next step. A larger
     * number keeps the lists shorter, with more passes. */
    USEFUL_SHARE = 16,
    /* Testing a state is cheaper than merging it. This sets what a pass is charged. */
    STATES_PER_WORK = 2,
    /* The sums are sought again, for the fewer items left, each time that the work has grown by
     * this factor, with a budget of one part in SUMS_SHARE of the work so far. Together they
     * take about 1/4 + 1/8 + ... = 1/2 of the work at most. */
    SUMS_INTERVAL = 2,
    SUMS_SHARE = 4
};

static void settle(core_search *search, core_schedule *schedule, size_t kept) {
    const size_t count = search->state_count;
    schedule->pause = count - kept > count / USEFUL_SHARE ? 0 : schedule->pause + 1;
    schedule->due = search->trails.step_count + schedule->pause;
    search->work += count / STATES_PER_WORK;
    search->state_count = kept;
}

static bool some_case_allows(const core_goal *goal, const core_state *state,
                             const core_wide *needed) {
    for (size_t i = 0; i < goal->case_count; i++) {
        const core_relaxation *relaxation = &goal->cases[i];
        core_wide worth = (core_wide)state->value * relaxation->scale +
                          (core_wide)state->room * relaxation->price -
                          relaxation->fee * core_trail_count(state->trail);
        if (worth >= needed[i]) {
            return true;
        }
    }
    return false;
}

static void prune_by_count(core_search *search, const core_item *item, bool inside) {
    const core_goal *goal = search->goal;
    core_pruning *pruning = &search->pruning;
    core_wide needed[CORE_MAX_CASES];
    for (size_t i = 0; i < goal->case_count; i++) {
        const core_relaxation *relaxation = &goal->cases[i];
        core_wide gain = core_gain(relaxation, item) * (inside ? -1 : 1);
        pruning->forgone[i] += gain > 0 ? gain : 0;
        needed[i] = (core_wide)search->start.value * relaxation->scale +
                    (core_wide)search->start.room * relaxation->price + pruning->forgone[i] -
                    core_slack(relaxation, goal);
    }
    pruning->copies += item->copies;
    /* Past INT16_MAX copies, the count in a trail may have wrapped. */
    if (search->trails.step_count < pruning->by_count.due || pruning->copies > INT16_MAX ||
        !CORE_USES(STATE_COUNTS)) {
        return;
    }
    core_state *states = search->states.at;
    size_t kept = 0;
    for (size_t i = 0, count = search->state_count; i < count; i++) {
        states[kept] = states[i];
        kept += some_case_allows(goal, &states[i], needed);
    }
    settle(search, &pruning->by_count, kept);
}

/* Sums found at an earlier step still cover those of the items left. */
static void prune_by_gaps(core_search *search) {
    core_pruning *pruning = &search->pruning;
    core_state *states = search->states.at;
    const int64_t removable = search->queue.removable;
    if (search->work > SUMS_INTERVAL * pruning->summed_at) {
        pruning->summed_at = search->work;
        pruning->by_gaps = (core_schedule){0, 0};
        search->work +=
            core_sums_find(&pruning->sums, search->arena, &search->queue, states->room + removable,
                           search->work / CORE_THRESHOLD(SUMS_SHARE, 1));
    }
    if (pruning->sums.count < 2 || search->trails.step_count < pruning->by_gaps.due) {
        return;
    }
    const core_span *span = &pruning->sums.spans[pruning->sums.count - 1];
    int64_t previous = -1;
    size_t kept = 0;
    for (size_t i = 0, count = search->state_count; i < count; i++) {
        int64_t usable = states[i].room + removable;
        while (span->low > usable) {
            span--;
        }
        usable = usable < span->high ? usable : span->high;
        kept += usable != previous;
        states[kept - 1] = states[i];
        previous = usable;
    }
    settle(search, &pruning->by_gaps, kept);
}

void core_prune(core_search *search, const core_item *item, bool inside) {
    if (search->goal->case_count > 0) {
        prune_by_count(search, item, inside);
    }
    if (search->order == CORE_LARGEST_FIRST &&
        search->state_count >= CORE_THRESHOLD(MANY_STATES, 1) && CORE_USES(GAPS)) {
        prune_by_gaps(search);
    }
}
