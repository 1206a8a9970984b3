/* The first-parent line that `track` works along, and what the store has of each commit on it. This
 * decides which commits are measured, and against which; it measures nothing. */
#pragma once

#include "history.h"

typedef struct stop {
    const char *commit;
    /* These count runs of today's cells, in today's environment. */
    int runs_against_earlier, runs_against_itself;
    size_t reference; /* of the former */
    bool replaces_reference;
    bool is_unbuilt;
    size_t timed_cells; /* the most in any tracked run, wherever it was made */
    const char *plan;   /* that run's */
} stop;

typedef struct route {
    GArray *stops;      /* from the root */
    GHashTable *places; /* from a commit's key to its index, plus 1 */
    size_t start;       /* of the whole range: the commit before it, which it is measured against */
    size_t first, last; /* of this shard's part */
} route;

/* A NULL range leads from the root to HEAD. NULL on error. */
route *route_new(const char *repository, const char *range, GError **error);
void route_free(route *way);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(route, route_free)

stop *route_stop(const route *way, size_t at);
bool stop_is_measured(const stop *one);

/* Takes in the runs with this plan's digest whose context is like `here`. */
void route_recall(route *way, const history *past, const json_t *here, const char *digest);
/* Starts it at the last commit that was tracked, or before those at which cells failed: these
 * cannot be a reference. */
void route_skip_tracked(route *way);
/* Neighbouring shards share a commit, which joins their chains. */
void route_take_shard(route *way, size_t shard, size_t shards);

/* Up to `most` commits, evenly spaced, after the first; as indices, in order. */
GArray *route_samples(const route *way, size_t most);
/* Whether it needs no run against an earlier commit. */
bool route_is_done(const route *way, size_t at);

typedef struct errand {
    size_t at;
    GPtrArray *cells; /* the names of those to measure again; NULL for a commit that is new */
} errand;

/* Of `errand`: the runs, from `lowest` on, that would narrow these steps down or confirm them. */
GArray *route_narrowing(const route *way, const GArray *steps, size_t lowest);

/* The commit to measure this one against, from `lowest` on. It is itself if there is none. */
size_t route_reference(const route *way, size_t at, size_t lowest);
