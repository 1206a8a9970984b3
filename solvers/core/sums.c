/* Finds which weights a set of the undecided items can have, up to a limit. With S the sums of
 * the items so far, at first only 0, an item of weight w gives
 *
 *     S becomes the union of S and { s + w : s in S }
 *
 * S can double with each item, so it is kept as a rising list of spans, and spans with a narrow
 * gap between them are joined. The spans then cover more than the true sums. That is safe:
 * prune.c relies only on no sum lying in a gap. */
#include "sums.h"

enum {
    /* Gaps of up to limit / 2^24 are closed, so there are at most about 2^24 spans. More bits
     * find narrower gaps, in longer lists. */
    RESOLUTION_BITS = 24,
    /* A list that is outgrown gets this many times what it needs: fewer moves for more memory. */
    SPAN_HEADROOM = 2
};

void core_sums_close(core_sums *sums, core_arena *arena) {
    core_give_back(arena, sums->spans, sums->capacity, sizeof *sums->spans);
    *sums = (core_sums){NULL, 0, 0};
}

/* `to` becomes the union of `from` and its copy moved up by the weight. */
static void add_weight(const core_sums *from, core_sums *to, int64_t weight, int64_t limit) {
    const core_span *kept = from->spans + 1;
    const core_span *moved = from->spans;
    const core_span *end = from->spans + from->count;
    core_span *last = to->spans;
    *last = *from->spans;
    const int64_t widest_closed = limit >> CORE_THRESHOLD(RESOLUTION_BITS, 0);
    for (;;) {
        core_span next;
        if (moved < end && moved->low <= limit - weight &&
            (kept == end || moved->low + weight < kept->low)) {
            next.low = moved->low + weight;
            next.high = moved->high < limit - weight ? moved->high + weight : limit;
            moved++;
        } else if (kept < end) {
            next = *kept++;
        } else {
            break;
        }
        if (next.low - last->high - 1 > widest_closed) {
            *++last = next;
        } else if (next.high > last->high) {
            last->high = next.high;
        }
    }
    to->count = (size_t)(last + 1 - to->spans);
}

static bool reserve(core_sums *sums, core_arena *arena, size_t needed) {
    if (needed > sums->capacity) {
        core_sums_close(sums, arena);
        sums->capacity = SPAN_HEADROOM * needed;
        sums->spans = core_take(arena, sums->capacity, sizeof *sums->spans);
    }
    return sums->spans != NULL;
}

/* Light items first: they close the narrow gaps before the spans multiply. */
static bool list_lightest_first(const knap_job *job, const core_queue *queue, core_item *list) {
    size_t count = 0;
    const core_side *sides[] = {&queue->inside, &queue->outside};
    for (size_t s = 0; s < 2; s++) {
        for (size_t i = 0; i < sides[s]->sorted; i++) {
            list[count++] = (core_item){core_queue_at(queue, sides[s], i)->weight, 1, 0, 1};
        }
    }
    return core_sort(job, list, count);
}

uint64_t core_sums_find(core_sums *sums, core_arena *arena, const core_queue *queue, int64_t limit,
                        uint64_t budget) {
    core_sums_close(sums, arena);
    core_sums spare = {NULL, 0, 0};
    core_item *list = core_take(arena, queue->count, sizeof *list);
    bool going = list && list_lightest_first(arena->job, queue, list) && reserve(sums, arena, 1);
    if (going) {
        sums->spans[sums->count++] = (core_span){0, 0};
    }
    uint64_t work = 0;
    for (size_t i = 0; i < queue->count && going; i++) {
        work += sums->count;
        going = work <= budget && !knap_job_expired(arena->job) &&
                reserve(&spare, arena, 2 * sums->count);
        if (going) {
            add_weight(sums, &spare, list[i].weight, limit);
            core_sums older = *sums;
            *sums = spare;
            spare = older;
        }
    }
    if (!going) {
        core_sums_close(sums, arena);
    }
    core_sums_close(&spare, arena);
    core_give_back(arena, list, queue->count, sizeof *list);
    return work;
}
