/* Where a run stands in a project's history, and what else git knows of its commit. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Texts are interned, and are "" where git did not know. Times are seconds since 1970. */
typedef struct place {
    const char *commit; /* or a label */
    const char *subject, *tags;
    const char *link;  /* to a commit's page, once its hash is appended */
    int64_t depth;     /* its ancestors, itself included; or 0 */
    int64_t committed; /* or `added` */
    double added;
    /* The nearest ones' keys, each after a space: its first-parent line. In format 1, its parents
     * and then all its ancestors. */
    const char *ancestors;
    bool lists_all_parents;
} place;

place place_of_label(const char *label);
/* Here and below, a NULL repository is the one that holds the current folder. */
place place_of_commit(const char *hash, const char *repository);

/* The start of a hash, or a whole label; interned. */
const char *commit_key(const char *commit);
bool is_hash(const char *commit);

/* It is one, and no shallow clone. */
bool repository_is_whole(const char *repository);
/* From each tagged commit's key to its tags' names, between spaces. */
GHashTable *repository_tags(const char *repository);
const char *repository_link(const char *repository);
