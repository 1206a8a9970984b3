/* A training step's graph, as docs/training.md defines its file. */
#pragma once

#include "generators/error.h"
#include "knap_graph.h"

#include <jansson.h>

typedef struct step_graph {
    knap_graph whole;
    const char *name;
    const char **operation_names;
    json_t *json; /* that it was read from */
    GPtrArray *owned;
} step_graph;

/* Whether the file says that it is a graph. It need not be a valid one. */
bool is_graph_file(const char *path);

/* These give NULL on error. `name` is for a graph that has none. */
step_graph *step_graph_read(const char *path, GError **error);
step_graph *step_graph_from_json(json_t *json, const char *name, GError **error);
/* Graphs are shared, and are freed with their last user. */
step_graph *step_graph_share(step_graph *graph);
void step_graph_free(step_graph *graph);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(step_graph, step_graph_free)

/* Its writer's name, with "[1]" or the like where that writes several. The text is interned. */
const char *step_graph_storage_name(const step_graph *graph, size_t storage);
