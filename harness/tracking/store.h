/* The history store: a folder with one results file for each run. A file appears in one step
 * under a name that follows from its contents, and is never written again, so writers need no
 * lock, and one that is killed leaves nothing that a reader would open. docs/history.md has
 * the format. */
#pragma once

#include "harness/records/results.h"
#include "place.h"

#define STORE_FORMAT 2
#define DEFAULT_STORE "results/history"

/* What `track` knows of a run beside its cells. Texts are interned. */
typedef struct tracked {
    const char *reference; /* the commit with which it took turns; NULL for a separate run */
    bool replaces_reference;
    const char *unbuilt; /* why the commit does not build, or NULL */
} tracked;

/* Fails if there is none. */
bool store_check(const char *store, GError **error);

/* These return the file's path. The first sets `fresh` unless the store already had the run. */
char *store_add(const char *store, results *run, place where, bool *fresh, GError **error);
/* The file has each cell's median and its ratio to `reference`, so that a long history is read
 * quickly. Both sides' samples go into a subfolder. `reference` is NULL if nothing was built. */
char *store_add_tracked(const char *store, results *run, const results *reference, place where,
                        tracked how, GError **error);

/* The paths of the stored runs, by name; none if there is no store. */
GPtrArray *store_files(const char *store, GError **error);
results *store_read(const char *file, place *where, tracked *how, GError **error);
/* The logarithm of a stored cell's ratio to the reference; all NAN if it has none. */
shift store_change(const results *stored, const record *cell);
