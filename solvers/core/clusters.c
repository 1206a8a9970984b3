/* Where weights come in tight clusters, so do the weights of sets, and few of those clusters lie
 * near the capacity. The linear bound does not see that: it fills any room with a fraction. Its
 * slack then fixes nothing, and the search keeps thousands of states in each cluster of sums.
 *
 * A diagram (diagram.c) has one node for each such cluster, and so sorts the sets by the end that
 * they lead to. The sets at one end weigh nearly the same, so a bound for them alone is tight:
 *
 *     U(end) = the least over p of  F + (the highest gain of a path to the end) + p * C
 *
 * The price p is found from tangents, as in cardinality.c. At that price most items are fixed
 * (paths.c), and small trials settle the end. The end with the highest bound always goes next.
 *
 * The diagram's own size grows with the slack. So it too is built for a wish just under the bound
 * at first, and again for lower ones until the optimum is found. */
#include "clusters.h"

#include "check.h"

#include <float.h>

enum {
    /* Weights that are looked at for clusters. More find rarer ones, and every hard solve pays. */
    SAMPLE_SIZE = 64,
    /* Clusters count if they lie this many times as far apart as the widest is wide. */
    SEPARATION = 16,
    /* The reach, in widths of a cluster. Less splits a cluster of sums over several nodes. More
     * joins neighbouring clusters, which weakens the bound. */
    REACH_WIDTHS = 8,
    /* A larger diagram is given up. This many take 512 MiB and a second or two to build, and up to
     * 1 GiB more for the ceilings. */
    MOST_NODES = 1 << 26,
    /* Each price costs a pass over the diagram. Stopping early only leaves the bound weaker. */
    MAX_PRICES = 24,
    /* A diagram grows only in step with its gap, so overshooting costs less than another try. */
    GAP_GROWTH = 4,
    /* A diagram that grew by less than this factor with its gap has nearly stopped growing, so the
     * next is built for the target. */
    LEAST_GROWTH = 3
};

/* Heaviest first, as the ratio of an item whose value is its weight and whose weight is 1. */
static bool sort_by_weight(const knap_job *job, core_item *items, size_t count, core_item *keys) {
    for (size_t i = 0; i < count; i++) {
        keys[i] = (core_item){1, items[i].weight, (uint32_t)i, 1};
    }
    if (!core_sort(job, keys, count)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        keys[i] = items[keys[i].id];
    }
    for (size_t i = 0; i < count; i++) {
        items[i] = keys[i];
    }
    return true;
}

typedef struct clustering {
    int64_t widest;
    int64_t nearest; /* the least distance between two clusters; 0 if there is only one */
    size_t joins;    /* of two different weights */
} clustering;

/* Neighbours at most `link` apart are in one cluster. The sample ends in a weight of 0. */
static clustering cluster(const core_item *sample, size_t count, int64_t link) {
    clustering found = {0, 0, 0};
    int64_t width = 0;
    for (size_t i = 0; i < count; i++) {
        int64_t distance = sample[i].weight - sample[i + 1].weight;
        if (distance <= link) {
            width += distance;
            found.widest = width > found.widest ? width : found.widest;
            found.joins += distance > 0;
        } else {
            width = 0;
            found.nearest = found.nearest && found.nearest < distance ? found.nearest : distance;
        }
    }
    return found;
}

static bool suits_a_diagram(const core_subproblem *problem) {
    core_wide total = 0;
    for (size_t i = 0; i < problem->count; i++) {
        total += problem->items[i].weight;
    }
    return total > problem->capacity && total <= CORE_DIAGRAM_WEIGHT;
}

int64_t core_cluster_reach(const knap_job *job, const core_subproblem *problem) {
    core_item sample[SAMPLE_SIZE + 1];
    core_item keys[SAMPLE_SIZE];
    const size_t count = problem->count < SAMPLE_SIZE ? problem->count : SAMPLE_SIZE;
    for (size_t i = 0; i < count; i++) {
        sample[i] = problem->items[i * problem->count / count];
    }
    sample[count].weight = 0;
    if (!sort_by_weight(job, sample, count, keys)) {
        return 0;
    }
    for (clustering found = cluster(sample, count, 0); found.nearest > 0;
         found = cluster(sample, count,
                         found.nearest + (found.nearest < INT64_MAX / 2) * found.nearest)) {
        if (found.joins >= count / 2 &&
            found.widest <= found.nearest / (int64_t)CORE_THRESHOLD(SEPARATION, 1)) {
            return suits_a_diagram(problem) ? REACH_WIDTHS * found.widest : 0;
        }
    }
    return 0;
}

/* A best path at some price, which is a tangent to the bound as a function of the price. */
typedef struct tangent {
    int64_t weight, value;
    double price;
} tangent;

typedef struct end {
    int64_t upper;
    tangent light, heavy; /* that fits and that does not, at the prices nearest each other */
    core_relaxation price;
    int prices_left;
    int64_t gap; /* of its next trial */
} end;

typedef struct end_search {
    core_trials *run;
    core_diagram diagram;
    end *ends; /* from 1 */
    core_path *rows;
    core_ceiling *ceilings;
    size_t ceilings_end; /* that they were found for, or 0 */
    bool pays;
} end_search;

static void learn(end *place, const core_subproblem *open, const core_relaxation *price,
                  const core_path *path) {
    tangent line = {path->weight, path->value, (double)price->price / (double)price->scale};
    bool fits = path->weight <= open->capacity;
    if (fits && line.price <= place->light.price) {
        place->light = line;
    } else if (!fits && line.price >= place->heavy.price) {
        place->heavy = line;
    }
    int64_t bound = core_value_bound(open, price, path->gain);
    place->upper = bound < place->upper ? bound : place->upper;
}

/* Each end starts with its lightest path and its most valuable. */
static bool start_ends(end_search *search) {
    const core_subproblem *open = &search->run->open;
    const core_relaxation by_weight = {.price = 1};
    const core_relaxation by_value = {.scale = 1};
    const core_path *paths = core_best_paths(&search->diagram, &by_weight, search->rows);
    for (size_t at = 1; paths && at <= search->diagram.ends; at++) {
        search->ends[at] =
            (end){.upper = paths[at].weight <= open->capacity ? search->run->goal->upper : -1,
                  .light = {paths[at].weight, paths[at].value, DBL_MAX},
                  .price = by_value};
    }
    paths = paths ? core_best_paths(&search->diagram, &by_value, search->rows) : NULL;
    for (size_t at = 1; paths && at <= search->diagram.ends; at++) {
        learn(&search->ends[at], open, &by_value, &paths[at]);
        search->ends[at].prices_left =
            paths[at].weight > open->capacity ? (int)CORE_THRESHOLD(MAX_PRICES, 0) : 0;
    }
    return paths != NULL;
}

/* Tries the price at which the end's tangents cross. Every end learns from it. */
static knap_status improve_price(end_search *search, size_t chosen) {
    end *place = &search->ends[chosen];
    const core_item light = {.weight = place->light.weight, .value = place->light.value};
    int64_t rise = place->heavy.value - light.value;
    place->price =
        (core_relaxation){place->heavy.weight - light.weight, .price = rise > 0 ? rise : 0};
    const core_path *paths = core_best_paths(&search->diagram, &place->price, search->rows);
    if (!paths) {
        return KNAP_TIMEOUT;
    }
    /* No price gives a bound under the crossing, and values are whole. */
    bool is_lowest = paths[chosen].gain - core_margin(&place->price, &light) < place->price.scale;
    place->prices_left = is_lowest ? 0 : place->prices_left - 1;
    for (size_t at = 1; at <= search->diagram.ends; at++) {
        learn(&search->ends[at], &search->run->open, &place->price, &paths[at]);
    }
    return KNAP_OK;
}

static knap_status try_end(end_search *search, size_t chosen, int64_t least_wish) {
    core_trials *run = search->run;
    end *place = &search->ends[chosen];
    knap_status status = KNAP_OK;
    if (search->ceilings_end != chosen) {
        search->ceilings_end = chosen;
        status = core_item_ceilings(&search->diagram, &place->price, chosen, search->rows,
                                    search->ceilings);
    }
    int64_t wish = place->upper - least_wish > place->gap ? place->upper - place->gap : least_wish;
    if (status == KNAP_OK && core_trial_prepare(run, wish, search->ceilings)) {
        /* A trial that is hardly smaller than the full one might be repeated for every end. */
        search->pays = run->trial.count <= CORE_THRESHOLD(CORE_FEW_CLUSTERED, 0) ||
                       run->trial.count <= run->open.count / 2;
        bool proven = false;
        status = search->pays ? core_trial_solve(run, wish, CORE_NO_BUDGET, &proven) : status;
    }
    place->upper = wish - 1;
    place->gap = core_wider_gap(place->gap, GAP_GROWTH);
    return status;
}

/* Until no end can have a set worth the diagram's wish that beats the best. */
static knap_status settle_ends(end_search *search, int64_t wish) {
    core_goal *goal = search->run->goal;
    knap_status status = start_ends(search) ? KNAP_OK : KNAP_TIMEOUT;
    while (status == KNAP_OK && search->pays) {
        size_t highest = 1;
        for (size_t at = 2; at <= search->diagram.ends; at++) {
            highest = search->ends[at].upper > search->ends[highest].upper ? at : highest;
        }
        const end *place = &search->ends[highest];
        int64_t least_wish = wish > goal->target ? wish : goal->target;
        core_goal_cap(goal, place->upper < least_wish ? least_wish - 1 : place->upper);
        if (place->upper < least_wish) {
            break;
        }
        status = place->prices_left ? improve_price(search, highest)
                                    : try_end(search, highest, least_wish);
    }
    return status;
}

static knap_status search_diagram(end_search *search, int64_t wish) {
    core_arena *arena = search->run->arena;
    const size_t end_count = search->diagram.ends + 1;
    const size_t row_count = 2 * (search->diagram.widest + 1);
    const size_t item_count = search->run->open.count;
    search->ends = core_take(arena, end_count, sizeof *search->ends);
    search->rows = core_take(arena, row_count, sizeof *search->rows);
    search->ceilings = core_take(arena, item_count, sizeof *search->ceilings);
    search->ceilings_end = 0;
    knap_status status = search->ends && search->rows && search->ceilings
                             ? settle_ends(search, wish)
                             : KNAP_OUT_OF_MEMORY;
    core_give_back(arena, search->ends, end_count, sizeof *search->ends);
    core_give_back(arena, search->rows, row_count, sizeof *search->rows);
    core_give_back(arena, search->ceilings, item_count, sizeof *search->ceilings);
    return status;
}

knap_status core_solve_by_clusters(core_trials *run, int64_t reach) {
    core_goal *goal = run->goal;
    core_arena *arena = run->arena;
    end_search search = {.run = run, .pays = true};
    knap_status status =
        sort_by_weight(arena->job, run->open.items, run->open.count, run->trial.items)
            ? KNAP_OK
            : KNAP_TIMEOUT;
    size_t last_built = 0;
    for (int64_t gap = 0; status == KNAP_OK && search.pays && !core_goal_met(goal);) {
        int64_t wish = goal->upper - goal->target > gap ? goal->upper - gap : goal->target;
        arena->job->bound_so_far = goal->upper;
        knap_job_tell(arena->job, goal->best);
        size_t used = arena->used;
        status = core_diagram_build(&search.diagram, arena, &run->open, wish, reach,
                                    CORE_THRESHOLD(MOST_NODES, 1));
        if (status == KNAP_OK && search.diagram.ends == 0) {
            core_goal_cap(goal, wish - 1);
        } else if (status == KNAP_OK) {
            status = search_diagram(&search, wish);
        }
        core_diagram_close(&search.diagram);
        arena->used = used;
        CORE_CHECK(core_check_bounds(goal, &run->open));
        /* Until the gap is as large as the noise within a node, it hardly changes the size. */
        bool saturated = gap > reach && search.diagram.built < LEAST_GROWTH * last_built;
        last_built = search.diagram.built;
        gap = saturated ? INT64_MAX : core_wider_gap(gap, GAP_GROWTH);
    }
    return status == KNAP_OUT_OF_MEMORY ? KNAP_OK : status;
}
