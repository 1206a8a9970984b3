/* All the sets that may reach a value, as paths through a graph. diagram.c has the method. */
#ifndef KNAP_CORE_DIAGRAM_H
#define KNAP_CORE_DIAGRAM_H

#include "goal.h"

/* The most that a diagram's items may weigh together. It keeps the gain of any set under 2^124. */
#define CORE_DIAGRAM_WEIGHT (INT64_MAX / 4)

typedef struct core_node {
    uint32_t next[2]; /* in the next layer, if the item is left or taken; 0 if there is none */
} core_node;

typedef struct core_layer {
    core_node *nodes; /* from 1 to `count` */
    size_t count;
    size_t capacity;
} core_layer;

typedef struct core_diagram {
    core_arena *arena;
    const core_subproblem *problem;
    core_layer *layers; /* one for each item, in order */
    size_t ends;        /* the nodes after the last layer, numbered from 1 */
    size_t widest;      /* the most nodes in a layer, or ends */
    size_t size;        /* the nodes in all the layers */
    size_t built;       /* the same, with those that led to no end */
} core_diagram;

/* The problem's items must not all fit. Nodes whose lightest sets are within `reach` of each other
 * are joined. A diagram that is heading for over `most_nodes` is refused, as if memory were short.
 * core_diagram_close follows in any case. */
knap_status core_diagram_build(core_diagram *diagram, core_arena *arena,
                               const core_subproblem *problem, int64_t wish, int64_t reach,
                               size_t most_nodes);
void core_diagram_close(core_diagram *diagram);

#endif
