/* The best paths through a diagram at a price, and the bounds that they give. paths.c has the
 * method. */
#ifndef KNAP_CORE_PATHS_H
#define KNAP_CORE_PATHS_H

#include "diagram.h"

typedef struct core_path {
    core_wide gain;
    int64_t weight;
    int64_t value;
} core_path;

/* The most that a set can be worth if it leaves an item, or takes it; -1 if there is no such set.
 */
typedef struct core_ceiling {
    int64_t value[2];
} core_ceiling;

/* The most that a set that fits can be worth, if it gains at most this at the price. */
int64_t core_value_bound(const core_subproblem *problem, const core_relaxation *price,
                         core_wide gain);

/* `rows` has room for 2 * (`widest` + 1) paths. Returns the row that has the path of the highest
 * gain to each end, or NULL if the time ran out. */
const core_path *core_best_paths(const core_diagram *diagram, const core_relaxation *price,
                                 core_path *rows);

/* A ceiling for each item, over the sets that fit and whose paths lead to this end. */
knap_status core_item_ceilings(const core_diagram *diagram, const core_relaxation *price,
                               size_t end, core_path *rows, core_ceiling *ceilings);

#endif
