/* A store's runs in the order of their commits, each cell's trend through them, and its steps. */
#pragma once

#include "project.h"
#include "steps.h"

typedef struct history {
    lineage *tree;
    GPtrArray *runs;             /* of `past_run *`, by commit */
    GPtrArray *environments;     /* of `environment *` */
    GPtrArray *trends;           /* of `trend *` */
    GArray *steps;               /* of `trend_step`, by commit */
    GHashTable *tags;            /* as repository_tags() gives them, with those that were stored */
    const char *link;            /* as in a place */
    GPtrArray *idle_acceptances; /* the commits of those that cover no regression */
} history;

/* The project says where git is asked, and which regressions are accepted. A store that does not
 * exist is empty. NULL on error. */
history *history_read(const char *store, const project *owner, step_rules rules, GError **error);
void history_free(history *past);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(history, history_free)
