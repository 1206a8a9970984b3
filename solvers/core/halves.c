/* Where no state dominates another, a search of n items needs up to 2^n states. Horowitz and Sahni
 * search each half of the items apart, and then match the two lists, for about
 *
 *     2 * 2^(n / 2)
 *
 * Here one half takes items from the end of the order where flips are cheap, and one from the end
 * where they are dear. The half with fewer sets takes the next item, until they meet. A half is
 * searched like the whole problem, so its states are bounded as if all other items were undecided.
 * Few dear flips go together, so that half often gets most of the items.
 *
 * A list that is long and still doubling gains nothing by being stored. Its half's other items go
 * to a second list, and the half's sets are then all pairs of a state from each (meet.c). */
#include "halves.h"

#include "check.h"

enum {
    /* A list of this many states stops if it grew by over half at its last item. A longer one
     * leaves the second list shorter, which makes the pairs quicker to list, and leaves the cache.
     */
    LONG_LIST = 1 << 18,
    /* One that grows more slowly stops here. Its pairs will include sets that a longer list would
     * have dropped. A step then takes up to 300 MB. */
    LONGEST_LIST = 1 << 21,
    /* Or when the memory limit leaves less than this for each of its states: a step takes 72 bytes,
     * and the other lists and the slabs need their share. */
    BYTES_PER_STATE = 256,
    LISTS = 2
};

typedef struct half {
    core_runner lists[LISTS];
    core_search *growing;
} half;

static core_wide set_count(const half *side) {
    return (core_wide)side->lists[0].search.state_count * side->lists[1].search.state_count;
}

static bool is_long_enough(const core_search *list, size_t count_before) {
    const size_t count = list->state_count;
    return count >= CORE_THRESHOLD(LONGEST_LIST, 2) ||
           (count >= CORE_THRESHOLD(LONG_LIST, 2) && count > count_before + count_before / 2) ||
           count > knap_job_room(list->arena->job) / BYTES_PER_STATE;
}

/* `settled` if one list alone shows that nothing is left to find. */
static knap_status grow(half *sides, const uint32_t *order, size_t count, core_effort *effort,
                        bool *settled) {
    knap_status status = KNAP_OK;
    for (const uint32_t *end = order + count;
         order < end && status == KNAP_OK && !*settled && !effort->cut_short;) {
        const bool dear = set_count(&sides[1]) < set_count(&sides[0]);
        core_search *list = sides[dear].growing;
        const size_t count_before = list->state_count;
        status = core_search_decide(list, dear ? *--end : *order++);
        *settled = core_search_done(list);
        effort->cut_short = !*settled && list->work > effort->work;
        if (list == &sides[dear].lists[0].search && is_long_enough(list, count_before)) {
            core_search_drop_spare(list);
            sides[dear].growing = &sides[dear].lists[1].search;
        }
    }
    return status;
}

static core_half by_length(half *side) {
    core_search *first = &side->lists[0].search;
    core_search *second = &side->lists[1].search;
    core_search_drop_spare(side->growing);
    return first->state_count < second->state_count ? (core_half){second, first}
                                                    : (core_half){first, second};
}

knap_status core_solve_by_halves(core_arena *arena, core_goal *goal, core_flips *flips,
                                 const core_subproblem *problem, const uint32_t *order,
                                 core_effort *effort) {
    half sides[CORE_HALVES] = {{.growing = &sides[0].lists[0].search},
                               {.growing = &sides[1].lists[0].search}};
    knap_status status = KNAP_OK;
    for (size_t i = 0; i < (size_t)CORE_HALVES * LISTS && status == KNAP_OK; i++) {
        status = core_runner_open(&sides[i / LISTS].lists[i % LISTS], arena, goal, flips, problem,
                                  CORE_AS_TOLD);
    }
    bool settled = false;
    status = status == KNAP_OK ? grow(sides, order, problem->count, effort, &settled) : status;
    if (status == KNAP_OK && !settled && !effort->cut_short) {
        status = core_meet((core_half[]){by_length(&sides[0]), by_length(&sides[1])}, effort);
    }
    CORE_CHECK(if (status == KNAP_OK && effort->thorough && !effort->cut_short)
                   core_check_proven(goal, problem));
    for (size_t i = 0; i < (size_t)CORE_HALVES * LISTS; i++) {
        core_runner_close(&sides[i / LISTS].lists[i % LISTS], arena);
    }
    return status;
}
