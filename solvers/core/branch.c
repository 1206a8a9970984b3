/* The inner loop of a step: merges the states with their flipped copies, and prunes as it goes.
 *
 * Both lists come by falling room, so they merge as in merge sort. A state is dominated unless
 * it is worth more than every state before it.
 *
 * A state with room r is bounded by its value plus R(r), the most that the undecided items could
 * add if fractions of them were allowed. For r > 0, R fills the room with outside items, best
 * ratio first. For r < 0, it sheds the excess with inside items, worst ratio first, and is
 * negative. So R is a concave broken line. Each corner (W, V) is the weight and value of some
 * whole flips, and the piece that follows it has the ratio v / w of the next item. A state on
 * that piece stays if
 *
 *     value + V + (r - W) * v / w >= target
 *
 * which is multiplied by w to keep it whole. Past the sorted items the last piece is extended,
 * which can only overestimate. Since the rooms fall, one walk along the line serves all the
 * states.
 *
 * The flips of a corner also complete each state on its piece to a set that fits. The most
 * valuable of these is a candidate for the best set. */
#include "search.h"

enum {
    /* States merged before the loop stops to see whether the clock is due. */
    BURST = CORE_WORK_PER_CLOCK,
    /* A list of this many states is long. Its steps also tally the dominated ones, for race.c. */
    LONG_STATES = 1024
};

/* So that short lists get code of their own, without the tally and the clock. */
#define INLINED inline __attribute__((always_inline))

/* A straight piece of the line. At its low end, the nearest `corner` outside items are added, or
 * the nearest -`corner` inside items are removed. */
typedef struct segment {
    ptrdiff_t corner;
    int64_t weight; /* of those flips */
    int64_t value;
    const core_item *slope;
} segment;

typedef struct merge {
    const core_state *kept; /* ends in a state of room INT64_MIN */
    const core_state *flipped;
    const core_state *flipped_end;
    core_state change;
    core_state *out;
    int64_t top_value; /* of the states before, all of which had more room */
    size_t undominated;
} merge;

static int64_t larger(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static int64_t flipped_room(const merge *lists) {
    return lists->flipped < lists->flipped_end ? lists->flipped->room + lists->change.room
                                               : INT64_MIN;
}

static int64_t next_room(const merge *lists) {
    return larger(lists->kept->room, flipped_room(lists));
}

/* Takes the state with the most room; of two with the same, the more valuable. */
static core_state pop(merge *lists, int64_t room_flipped) {
    const core_state *kept = lists->kept;
    if (kept->room > room_flipped) {
        lists->kept++;
        return *kept;
    }
    const core_state *flipped = lists->flipped++;
    int64_t value = flipped->value + lists->change.value;
    if (kept->room == room_flipped) {
        lists->kept++;
        if (kept->value >= value) {
            return *kept;
        }
    }
    return (core_state){room_flipped, value, flipped->trail + lists->change.trail};
}

/* Merges the states of room `floor` or more, up to BURST of a long list, and counts them. */
static INLINED size_t merge_down_to(merge *shared, int64_t floor, const core_item *slope,
                                    core_wide needed, bool is_long) {
    merge lists = *shared;
    const int64_t slope_weight = slope->weight;
    const int64_t slope_value = slope->value;
    size_t count = 0;
    for (; !is_long || count < CORE_THRESHOLD(BURST, 1); count++) {
        int64_t room_flipped = flipped_room(&lists);
        if (lists.kept->room < floor && room_flipped < floor) {
            break;
        }
        core_state next = pop(&lists, room_flipped);
        if (next.value > lists.top_value) {
            lists.top_value = next.value;
            lists.undominated += is_long;
            if ((core_wide)next.value * slope_weight + (core_wide)next.room * slope_value >=
                needed) {
                *lists.out++ = next;
            }
        }
    }
    *shared = lists;
    return count;
}

static segment segment_at(const core_queue *queue, int64_t room) {
    static const core_item flat = {.weight = 1};
    const core_side *outside = &queue->outside;
    segment piece = {0, 0, 0, &flat};
    for (; (size_t)piece.corner < outside->sorted; piece.corner++) {
        piece.slope = core_queue_at(queue, outside, (size_t)piece.corner);
        if (room < piece.weight || piece.slope->weight > room - piece.weight) {
            return piece;
        }
        piece.weight += piece.slope->weight;
        piece.value += piece.slope->value;
    }
    /* Unsorted items are no better than the last sorted one. */
    piece.slope = outside->range_count > 0 ? piece.slope : &flat;
    return piece;
}

/* False past the last sorted item. */
static bool descend(const core_queue *queue, segment *piece) {
    if (piece->corner == -(ptrdiff_t)queue->inside.sorted) {
        return false;
    }
    piece->corner--;
    piece->slope = piece->corner >= 0
                       ? core_queue_at(queue, &queue->outside, (size_t)piece->corner)
                       : core_queue_at(queue, &queue->inside, (size_t)(-piece->corner - 1));
    piece->weight -= piece->slope->weight;
    piece->value -= piece->slope->value;
    return true;
}

static void complete(core_search *search, const core_state *state, const segment *piece) {
    if (piece->corner != 0 && !CORE_USES(COMPLETION)) {
        if (state->room >= 0 && state->value > search->goal->best) {
            core_search_record(search, state, 0);
        }
        return;
    }
    const core_queue *queue = &search->queue;
    const core_side *side = piece->corner < 0 ? &queue->inside : &queue->outside;
    core_search_record(search, state, piece->value);
    for (size_t i = 0; i < (size_t)(piece->corner * side->stride); i++) {
        search->flips->ids[search->flips->count++] = core_queue_at(queue, side, i)->id;
    }
}

/* A short list is merged in one go. */
static INLINED bool sweep(core_search *search, merge *lists, const segment *piece, int64_t floor,
                          bool is_long) {
    core_wide needed = ((core_wide)search->goal->target - piece->value) * piece->slope->weight +
                       (core_wide)piece->weight * piece->slope->value;
    needed = CORE_USES(STATE_BOUND) ? needed : -CORE_WIDE_MAX;
    size_t count = 0;
    do {
        count = merge_down_to(lists, floor, piece->slope, needed, is_long);
        search->work += count;
        if (is_long && core_search_expired(search)) {
            return false;
        }
    } while (is_long && count == CORE_THRESHOLD(BURST, 1));
    return true;
}

static INLINED knap_status branch(core_search *search, const core_item *item, bool inside,
                                  uint64_t bit, bool is_long) {
    const core_queue *queue = &search->queue;
    core_state *states = search->states.at;
    states[search->state_count] = (core_state){INT64_MIN, 0, 0};
    const int64_t sign = inside ? -1 : 1;
    merge lists = {
        .kept = states,
        .flipped = states,
        .flipped_end = states + search->state_count,
        .change = {-sign * item->weight, sign * item->value,
                   bit + core_trail_count_change(sign * core_counted(search->goal->cases, item))},
        .out = search->spare.at,
        .top_value = -1};
    /* Cutting off the copies that can never fit also keeps every room within 64 bits. */
    while (!inside && lists.flipped_end > states &&
           lists.flipped_end[-1].room < item->weight - queue->removable) {
        lists.flipped_end--;
    }
    segment piece = segment_at(queue, next_room(&lists));
    for (int64_t room; (room = next_room(&lists)) >= -queue->removable; search->work++) {
        bool on_line = true;
        while (on_line && room < piece.weight) {
            on_line = descend(queue, &piece);
        }
        const core_state *before = lists.out;
        if (!sweep(search, &lists, &piece, on_line ? piece.weight : -queue->removable, is_long)) {
            return KNAP_TIMEOUT;
        }
        if (on_line && lists.out > before &&
            lists.out[-1].value + piece.value > search->goal->best) {
            complete(search, &lists.out[-1], &piece);
        }
    }
    if (is_long) {
        const size_t merged = (size_t)((lists.kept - states) + (lists.flipped - states));
        search->merged += merged;
        search->dominated += merged - lists.undominated;
    }
    search->state_count = (size_t)(lists.out - search->spare.at);
    core_states used = search->states;
    search->states = search->spare;
    search->spare = used;
    return KNAP_OK;
}

knap_status core_branch(core_search *search, const core_item *item, bool inside, uint64_t bit) {
    return search->state_count >= CORE_THRESHOLD(LONG_STATES, 1)
               ? branch(search, item, inside, bit, true)
               : branch(search, item, inside, bit, false);
}
