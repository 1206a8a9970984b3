/* A diagram has a layer of nodes for each item, and from each node an edge for leaving the item and
 * one for taking it. So a set is a path from the first layer's one node to an end. It is a relaxed
 * decision diagram: sets of nearly the same weight share a node, where the search would keep a
 * state for each. No set is lost by that, and each path still has its true weight and value.
 *
 * While it is built, a node knows the least and the most that its paths weigh, and their highest
 * gain G at the break item's price p (goal.h). With the capacity C and the fixed value F, a path
 * that leaves the room r can lead to a value of at most
 *
 *     F + G + p * C + L(r)
 *
 * L(r) is what the undecided items can gain in that room if fractions are allowed, less p for each
 * unit that stays empty. L is a concave broken line, so over a node's range of rooms it is highest
 * at the one nearest its peak. An edge is left out if that bound is below the wish.
 *
 * Last, the nodes that lead to no end are removed. */
#include "diagram.h"

#include <string.h>

enum {
    /* The price is written with numbers of about this many bits, so that L's slopes can be rounded
     * up to whole numbers at next to no loss. */
    PRICE_BITS = 60,
    /* Making an edge takes about as long as visiting this many states. */
    WORK_PER_EDGE = 1,
    /* A layer with over one part in this many of the nodes allowed shows that the sums do not
     * cluster. Each of its nodes takes about 100 bytes while it is built. */
    LAYER_SHARE = 64
};

typedef struct span {
    core_wide gain;
    int64_t least, most; /* weights */
} span;

typedef struct spans {
    span *at;
    size_t count, capacity;
} spans;

/* Where L's piece for an undecided item starts. The last piece is that of the empty room. */
typedef struct corner {
    core_wide gain, slope;
    int64_t weight;
    uint32_t id;
} corner;

typedef struct builder {
    core_diagram *diagram;
    int64_t reach;
    core_relaxation price;
    core_wide needed; /* of G + L(r) */
    corner *corners;
    size_t last_corner;
    int64_t peak; /* the room at which L is highest */
    spans current, next;
} builder;

static void set_price(builder *run, const core_item *by_ratio, int64_t wish) {
    const core_subproblem *problem = run->diagram->problem;
    for (int64_t room = problem->capacity; by_ratio->weight <= room; by_ratio++) {
        room -= by_ratio->weight;
    }
    int spare_bits =
        __builtin_clzll((uint64_t)(by_ratio->weight | by_ratio->value)) - 64 + PRICE_BITS;
    int shift = spare_bits > 0 ? spare_bits : 0;
    run->price =
        (core_relaxation){.scale = by_ratio->weight << shift, .price = by_ratio->value << shift};
    run->needed = ((core_wide)wish - problem->fixed_value) * run->price.scale -
                  (core_wide)problem->capacity * run->price.price;
}

static void draw_line(builder *run, const core_item *by_ratio, size_t count) {
    corner start = {0, 0, 0, 0};
    for (size_t i = 0; i < count; i++) {
        const core_item *item = &by_ratio[i];
        core_wide gain = core_margin(&run->price, item);
        start.slope = gain / item->weight + (gain > 0);
        start.id = item->id;
        run->corners[i] = start;
        start.gain += gain;
        start.weight += item->weight;
        run->peak += gain > 0 ? item->weight : 0;
    }
    start.slope = -run->price.price;
    run->corners[run->last_corner = count] = start;
}

static knap_status start_line(builder *run, int64_t wish) {
    core_arena *arena = run->diagram->arena;
    const core_subproblem *problem = run->diagram->problem;
    core_item *by_ratio = core_take(arena, problem->count, sizeof *by_ratio);
    if (!by_ratio) {
        return KNAP_OUT_OF_MEMORY;
    }
    memcpy(by_ratio, problem->items, problem->count * sizeof *by_ratio);
    bool sorted = core_sort(arena->job, by_ratio, problem->count);
    if (sorted) {
        set_price(run, by_ratio, wish);
        draw_line(run, by_ratio, problem->count);
    }
    core_give_back(arena, by_ratio, problem->count, sizeof *by_ratio);
    return sorted ? KNAP_OK : KNAP_TIMEOUT;
}

static void remove_from_line(builder *run, const core_item *item, core_wide gain) {
    corner *place = run->corners;
    while (place->id != item->id) {
        place++;
    }
    for (const corner *last = &run->corners[run->last_corner--]; place < last; place++) {
        *place = place[1];
        place->gain -= gain;
        place->weight -= item->weight;
    }
    run->peak -= gain > 0 ? item->weight : 0;
}

/* `piece` is where the last look at the line ended, which is near. */
static bool may_reach_wish(const builder *run, const span *paths, const corner **piece) {
    const int64_t capacity = run->diagram->problem->capacity;
    int64_t room = capacity - paths->most > run->peak ? capacity - paths->most : run->peak;
    room = room < capacity - paths->least ? room : capacity - paths->least;
    if (room < 0) {
        return false;
    }
    const corner *at = *piece;
    while (at->weight > room) {
        at--;
    }
    while (at < &run->corners[run->last_corner] && at[1].weight <= room) {
        at++;
    }
    *piece = at;
    return paths->gain + at->gain + at->slope * (room - at->weight) >= run->needed;
}

/* Paths come by rising least weight. Returns the number of the node that they join. */
static uint32_t join(spans *list, const span *paths, int64_t reach) {
    span *last = &list->at[list->count];
    if (list->count == 0 || paths->least - last->least > reach) {
        list->at[++list->count] = *paths;
    } else {
        last->most = paths->most > last->most ? paths->most : last->most;
        last->gain = paths->gain > last->gain ? paths->gain : last->gain;
    }
    return (uint32_t)list->count;
}

static bool reserve(core_arena *arena, spans *list, size_t count) {
    if (count >= list->capacity) {
        core_give_back(arena, list->at, list->capacity, sizeof *list->at);
        list->capacity = core_with_headroom(count) + 1;
        list->at = core_take(arena, list->capacity, sizeof *list->at);
    }
    list->count = 0;
    return list->at != NULL;
}

static bool add_layer(builder *run, const core_item *item, core_layer *layer) {
    core_arena *arena = run->diagram->arena;
    const size_t count = run->current.count;
    *layer = (core_layer){core_take(arena, count + 1, sizeof(core_node)), count, count + 1};
    if (!layer->nodes || !reserve(arena, &run->next, 2 * count)) {
        return false;
    }
    const core_wide gain = core_margin(&run->price, item);
    remove_from_line(run, item, gain);
    const corner *piece = run->corners;
    const span *from = run->current.at;
    for (size_t left = 1, taken = 1; taken <= count;) {
        bool takes = left > count || from[taken].least + item->weight < from[left].least;
        size_t node = takes ? taken++ : left++;
        span paths = from[node];
        if (takes) {
            paths =
                (span){paths.gain + gain, paths.least + item->weight, paths.most + item->weight};
        }
        layer->nodes[node].next[takes] =
            may_reach_wish(run, &paths, &piece) ? join(&run->next, &paths, run->reach) : 0;
    }
    spans used = run->current;
    run->current = run->next;
    run->next = used;
    arena->job->result.work += 2 * count * WORK_PER_EDGE;
    return true;
}

static knap_status add_layers(builder *run, size_t most_nodes) {
    core_diagram *diagram = run->diagram;
    if (!reserve(diagram->arena, &run->current, 1)) {
        return KNAP_OUT_OF_MEMORY;
    }
    run->current.at[++run->current.count] = (span){0, 0, 0};
    for (size_t i = 0; i < diagram->problem->count && run->current.count > 0; i++) {
        if (knap_job_expired(diagram->arena->job)) {
            return KNAP_TIMEOUT;
        }
        diagram->built += run->current.count;
        if (diagram->built > most_nodes || run->current.count > most_nodes / LAYER_SHARE + 1 ||
            !add_layer(run, &diagram->problem->items[i], &diagram->layers[i])) {
            return KNAP_OUT_OF_MEMORY;
        }
        diagram->widest =
            run->current.count > diagram->widest ? run->current.count : diagram->widest;
    }
    diagram->ends = run->current.count;
    return KNAP_OK;
}

/* From the last layer back. `renamed` has the new number of each node of the layer after. */
static knap_status remove_dead_ends(core_diagram *diagram) {
    const size_t row = diagram->widest + 1;
    uint32_t *rows = core_take(diagram->arena, 2 * row, sizeof *rows);
    if (!rows) {
        return KNAP_OUT_OF_MEMORY;
    }
    uint32_t *renamed = rows;
    uint32_t *renaming = rows + row;
    for (size_t end = 0; end <= diagram->ends; end++) {
        renamed[end] = (uint32_t)end;
    }
    renaming[0] = 0;
    bool in_time = true;
    for (size_t i = diagram->problem->count; in_time && i-- > 0;) {
        core_layer *layer = &diagram->layers[i];
        in_time = !core_expired_before(diagram->arena->job, layer->count);
        uint32_t kept = 0;
        for (size_t at = 1; at <= layer->count; at++) {
            core_node node = {
                {renamed[layer->nodes[at].next[0]], renamed[layer->nodes[at].next[1]]}};
            bool lives = node.next[0] | node.next[1];
            layer->nodes[kept + 1] = node;
            kept += lives;
            renaming[at] = lives ? kept : 0;
        }
        diagram->size += layer->count = kept;
        uint32_t *used = renamed;
        renamed = renaming;
        renaming = used;
    }
    core_give_back(diagram->arena, rows, 2 * row, sizeof *rows);
    return in_time ? KNAP_OK : KNAP_TIMEOUT;
}

knap_status core_diagram_build(core_diagram *diagram, core_arena *arena,
                               const core_subproblem *problem, int64_t wish, int64_t reach,
                               size_t most_nodes) {
    const size_t count = problem->count;
    *diagram =
        (core_diagram){arena, problem, core_take(arena, count, sizeof(core_layer)), .widest = 1};
    if (!diagram->layers) {
        return KNAP_OUT_OF_MEMORY;
    }
    memset(diagram->layers, 0, count * sizeof(core_layer));
    builder run = {diagram, reach, .corners = core_take(arena, count + 1, sizeof(corner))};
    knap_status status = run.corners ? start_line(&run, wish) : KNAP_OUT_OF_MEMORY;
    status = status == KNAP_OK ? add_layers(&run, most_nodes) : status;
    core_give_back(arena, run.corners, count + 1, sizeof(corner));
    core_give_back(arena, run.current.at, run.current.capacity, sizeof(span));
    core_give_back(arena, run.next.at, run.next.capacity, sizeof(span));
    return status == KNAP_OK && diagram->ends > 0 ? remove_dead_ends(diagram) : status;
}

void core_diagram_close(core_diagram *diagram) {
    for (size_t i = 0; diagram->layers && i < diagram->problem->count; i++) {
        const core_layer *layer = &diagram->layers[i];
        core_give_back(diagram->arena, layer->nodes, layer->capacity, sizeof(core_node));
    }
    core_give_back(diagram->arena, diagram->layers, diagram->problem->count, sizeof(core_layer));
}
