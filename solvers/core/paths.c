/* At a price p, a path through a diagram gains the sum of v - p * w over the items that it takes.
 * A set that fits is worth at most
 *
 *     F + gain + p * C
 *
 * as in goal.h. So the highest gain of any path to an end bounds all the sets there, and one pass
 * over the layers finds it for every end.
 *
 * A pass backwards from one end finds the highest gain H from each node on. With G the highest up
 * to a node, the best path along an edge gains G + (the edge's gain) + H. The best of a layer's
 * edges that take the item bounds every set that takes it, and so for those that leave it. */
#include "paths.h"

/* Of no path. The gains of real items, added to it, neither overflow nor bring it near a real one.
 */
#define NO_GAIN (-((core_wide)1 << 126))

int64_t core_value_bound(const core_subproblem *problem, const core_relaxation *price,
                         core_wide gain) {
    core_wide scaled = gain + (core_wide)problem->capacity * price->price;
    core_wide bound = scaled < 0 ? -1 : problem->fixed_value + scaled / price->scale;
    return bound < INT64_MAX ? (int64_t)bound : INT64_MAX;
}

static size_t count_after(const core_diagram *diagram, size_t layer) {
    return layer + 1 < diagram->problem->count ? diagram->layers[layer + 1].count : diagram->ends;
}

/* Missing edges lead to place 0 of `to`, which nothing reads. False if the time ran out. */
static bool advance(const core_diagram *diagram, const core_relaxation *price, size_t index,
                    const core_path *from, core_path *to) {
    const core_layer *layer = &diagram->layers[index];
    const core_item *item = &diagram->problem->items[index];
    const core_wide gain = core_margin(price, item);
    for (size_t at = count_after(diagram, index) + 1; at-- > 0;) {
        to[at].gain = NO_GAIN;
    }
    for (size_t at = 1; at <= layer->count; at++) {
        const core_path path = from[at];
        core_path *left = &to[layer->nodes[at].next[0]];
        core_path *taken = &to[layer->nodes[at].next[1]];
        if (path.gain > left->gain) {
            *left = path;
        }
        if (path.gain + gain > taken->gain) {
            *taken =
                (core_path){path.gain + gain, path.weight + item->weight, path.value + item->value};
        }
    }
    diagram->arena->job->result.work += layer->count;
    return !knap_job_expired(diagram->arena->job);
}

static core_path *row_before(const core_diagram *diagram, core_path *rows, size_t layer) {
    return rows + layer % 2 * (diagram->widest + 1);
}

const core_path *core_best_paths(const core_diagram *diagram, const core_relaxation *price,
                                 core_path *rows) {
    rows[1] = (core_path){0, 0, 0};
    for (size_t i = 0; i < diagram->problem->count; i++) {
        if (!advance(diagram, price, i, row_before(diagram, rows, i),
                     row_before(diagram, rows, i + 1))) {
            return NULL;
        }
    }
    return row_before(diagram, rows, diagram->problem->count);
}

static core_wide higher(core_wide a, core_wide b) {
    return a > b ? a : b;
}

/* Fills in H for the ends and then each layer before them, each with its place 0, from `past`
 * downwards. False if the time ran out. */
static bool find_gains_ahead(const core_diagram *diagram, const core_relaxation *price, size_t end,
                             core_wide *past) {
    core_wide *after = past - (diagram->ends + 1);
    for (size_t at = 0; at <= diagram->ends; at++) {
        after[at] = at == end ? 0 : NO_GAIN;
    }
    for (size_t i = diagram->problem->count; i-- > 0;) {
        const core_layer *layer = &diagram->layers[i];
        if (core_expired_before(diagram->arena->job, layer->count)) {
            return false;
        }
        const core_wide gain = core_margin(price, &diagram->problem->items[i]);
        core_wide *here = after - (layer->count + 1);
        here[0] = NO_GAIN;
        for (size_t at = 1; at <= layer->count; at++) {
            const uint32_t *next = layer->nodes[at].next;
            here[at] = higher(after[next[0]], after[next[1]] + gain);
        }
        after = here;
    }
    diagram->arena->job->result.work += diagram->size;
    return true;
}

knap_status core_item_ceilings(const core_diagram *diagram, const core_relaxation *price,
                               size_t end, core_path *rows, core_ceiling *ceilings) {
    const core_subproblem *problem = diagram->problem;
    const size_t places = diagram->size + diagram->ends + problem->count + 1;
    core_wide *gains = core_take(diagram->arena, places, sizeof *gains);
    if (!gains) {
        return KNAP_OUT_OF_MEMORY;
    }
    bool in_time = find_gains_ahead(diagram, price, end, gains + places);
    rows[1] = (core_path){0, 0, 0};
    const core_wide *ahead = gains;
    for (size_t i = 0; i < problem->count && in_time; i++) {
        const core_layer *layer = &diagram->layers[i];
        const core_path *behind = row_before(diagram, rows, i);
        ahead += layer->count + 1;
        core_wide left = NO_GAIN;
        core_wide taken = NO_GAIN;
        for (size_t at = 1; at <= layer->count; at++) {
            left = higher(left, behind[at].gain + ahead[layer->nodes[at].next[0]]);
            taken = higher(taken, behind[at].gain + ahead[layer->nodes[at].next[1]]);
        }
        taken += core_margin(price, &problem->items[i]);
        ceilings[i] = (core_ceiling){
            {core_value_bound(problem, price, left), core_value_bound(problem, price, taken)}};
        in_time = advance(diagram, price, i, behind, row_before(diagram, rows, i + 1));
    }
    core_give_back(diagram->arena, gains, places, sizeof *gains);
    return in_time ? KNAP_OK : KNAP_TIMEOUT;
}
