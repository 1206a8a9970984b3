/* Schroeppel and Shamir's meeting of four lists, for the best value rather than an exact sum.
 *
 * Let R be the room of the set made of each half's lightest pair. A left pair of weight x and a
 * right pair of weight y fit together if
 *
 *     x <= R - y
 *
 * Call x and R - y the pairs' keys. slabs.c finds the key at which it is best to split R between
 * the halves. Each half's best pair within its share then takes one walk along its two lists.
 *
 * The same walk counts the pairs under a key. So the keys are cut into stretches of one width. One
 * with l left and r right pairs costs l + r, and has about l * r sets that nearly fill the
 * capacity. The stretch with the most sets for its cost goes first, since a set that meets the
 * upper bound ends the search. */
#include "meet.h"

enum {
    /* More single out the best keys more sharply, and each costs four walks. */
    MOST_STRETCHES = 32,
    /* So there is one for each time that the pairs outnumber the lists' states this much. */
    PAIRS_PER_STATE = 8,
    /* A meeting that is not thorough leaves out one part in this many of the sets. They are the
     * dearest, and often nearly all of the cost. */
    SKIPPED_SHARE = 4
};

/* The pairs of a half that weigh less than a limit. */
typedef struct tally {
    uint64_t count;
    int64_t best;                       /* the highest value, or -1 */
    const core_state *longer, *shorter; /* that have it */
} tally;

static uint64_t weight_of(const core_search *search, size_t place) {
    return (uint64_t)search->states.at->room - (uint64_t)search->states.at[place].room;
}

/* If there are `places`, each shorter state's gets the number of its pairs. */
static tally pairs_under(core_half half, uint64_t limit, uint32_t *places) {
    tally found = {0, -1, half.longer->states.at, half.shorter->states.at};
    size_t count = half.longer->state_count;
    for (size_t j = 0; j < half.shorter->state_count; j++) {
        const core_state *shorter = &half.shorter->states.at[j];
        while (count > 0 &&
               weight_of(half.longer, count - 1) + weight_of(half.shorter, j) >= limit) {
            count--;
        }
        if (places) {
            places[j] = (uint32_t)count;
        }
        if (count > 0) {
            const core_state *longer = &half.longer->states.at[count - 1];
            const int64_t value = longer->value + (shorter->value - half.shorter->start.value);
            found = value > found.best ? (tally){found.count, value, longer, shorter} : found;
            found.count += count;
        }
    }
    return found;
}

/* Where a stretch begins. */
typedef struct border {
    uint64_t key;
    tally left;  /* the pairs of a lower key */
    tally right; /* and those of this key or a higher one */
} border;

static border border_at(const core_meeting *run, uint64_t key) {
    return (border){key, pairs_under(run->left.half, key, run->left.places),
                    pairs_under(run->right.half, run->room + 1 - key, run->right.places)};
}

static double lefts_in(const border *stretch) {
    return (double)(stretch[1].left.count - stretch->left.count);
}

static double rights_in(const border *stretch) {
    return (double)(stretch->right.count - stretch[1].right.count);
}

static double sets_in(const border *stretch) {
    return lefts_in(stretch) * rights_in(stretch);
}

static double yield_of(const border *stretch) {
    return sets_in(stretch) / (lefts_in(stretch) + rights_in(stretch) + 1);
}

static bool is_promising(const core_meeting *run, const border *stretch) {
    const core_search *search = run->right.half.longer;
    return (core_wide)stretch[1].left.best + stretch->right.best - search->start.value >=
               run->sought &&
           run->sought <= search->goal->upper;
}

/* False if the time ran out. */
static bool meet_in_stretch(core_meeting *run, const border *stretch) {
    const core_search *right_longer = run->right.half.longer;
    border_at(run, stretch->key);
    for (size_t j = 0; j < run->right.half.shorter->state_count; j++) {
        run->right.places[j] = (uint32_t)right_longer->state_count - run->right.places[j];
    }
    return core_meet_in_slabs(run, stretch->key, stretch[1].key - 1, stretch->left.best);
}

static size_t count_stretches(const core_meeting *run) {
    uint64_t pairs = 0;
    uint64_t states = 0;
    for (size_t i = 0; i < CORE_HALVES; i++) {
        const core_half half = i ? run->right.half : run->left.half;
        pairs += half.longer->state_count * half.shorter->state_count;
        states += half.longer->state_count + half.shorter->state_count;
    }
    uint64_t borders = pairs / (states * CORE_THRESHOLD(PAIRS_PER_STATE, 0) + 1);
    borders = borders < run->room ? borders : run->room;
    return borders < MOST_STRETCHES ? borders + 1 : MOST_STRETCHES;
}

/* False if the time ran out. */
static bool meet_in_stretches(core_meeting *run, core_effort *effort) {
    const size_t count = count_stretches(run);
    border borders[MOST_STRETCHES + 1] = {border_at(run, 0)};
    const border *by_yield[MOST_STRETCHES];
    double sets_left = 0;
    for (size_t i = 0; i < count; i++) {
        if (core_expired_before(run->left.half.longer->arena->job,
                                run->left.half.longer->state_count)) {
            return false;
        }
        borders[i + 1] = border_at(run, (uint64_t)(((core_wide)run->room + 1) * (i + 1) / count));
        sets_left += sets_in(&borders[i]);
        size_t place = i;
        for (; place > 0 && yield_of(&borders[i]) > yield_of(by_yield[place - 1]); place--) {
            by_yield[place] = by_yield[place - 1];
        }
        by_yield[place] = &borders[i];
    }
    double cost = 0;
    const double skipped = sets_left / SKIPPED_SHARE;
    for (size_t i = 0; i < count && (effort->thorough || sets_left >= skipped); i++) {
        sets_left -= sets_in(by_yield[i]);
        if (!is_promising(run, by_yield[i])) {
            continue;
        }
        cost += lefts_in(by_yield[i]) + rights_in(by_yield[i]);
        if (cost > (double)effort->work) {
            effort->cut_short = true;
            break;
        }
        if (!meet_in_stretch(run, by_yield[i])) {
            return false;
        }
    }
    return true;
}

static void add_flips(core_flips *flips, const core_search *list, const core_state *state) {
    flips->count += core_trails_read(&list->trails, state->trail, flips->ids + flips->count);
}

static void record(const core_meeting *run, const core_half *halves) {
    core_search *search = halves->longer;
    const uint64_t shares[CORE_HALVES] = {run->split, run->room - run->split};
    int64_t value = search->start.value;
    *search->flips = (core_flips){search->flips->ids, 0, true};
    for (size_t i = 0; i < CORE_HALVES; i++) {
        const tally found = pairs_under(halves[i], shares[i] + 1, NULL);
        add_flips(search->flips, halves[i].longer, found.longer);
        add_flips(search->flips, halves[i].shorter, found.shorter);
        value += found.best - search->start.value;
    }
    core_goal_raise(search->goal, value);
}

knap_status core_meet(const core_half halves[CORE_HALVES], core_effort *effort) {
    const int64_t start_room = halves->longer->start.room;
    core_wide room = start_room;
    for (const core_half *half = halves; half < halves + CORE_HALVES; half++) {
        room += (core_wide)half->longer->states.at->room - start_room;
        room += (core_wide)half->shorter->states.at->room - start_room;
    }
    core_meeting run;
    if (room < 0) {
        return KNAP_OK;
    }
    if (!core_meeting_open(&run, halves, (uint64_t)room)) {
        return KNAP_OUT_OF_MEMORY;
    }
    const bool in_time = meet_in_stretches(&run, effort);
    if (run.found) {
        record(&run, halves);
    }
    core_meeting_close(&run);
    return in_time ? KNAP_OK : KNAP_TIMEOUT;
}
