/* The stored commits as a tree: each follows the nearest stored commit on its first-parent line.
 * So a merged branch, or one that a force push dropped, is a line of its own. */
#pragma once

#include "place.h"

typedef struct past_commit {
    place where;
    const char *key;
    struct past_commit *previous; /* or NULL */
    GPtrArray *skipped;           /* the keys of the commits between the two, newest first */
    size_t position;              /* among all stored commits, each after its ancestors */
    int64_t distance;             /* in commits, along its line */
    size_t line;                  /* the first that has it; MAIN_LINE leads to HEAD */
} past_commit;

#define MAIN_LINE 0
/* For sorting by position or date. */
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

typedef struct lineage {
    GPtrArray *commits;        /* by position, once they are linked */
    GPtrArray *tips;           /* each line's newest commit */
    GHashTable *by_key;        /* of the commits */
    GHashTable *first_parents; /* from key to key; "" for a root */
    bool knows_head;           /* so the repository is theirs */
} lineage;

lineage *lineage_new(void);
void lineage_free(lineage *tree);

/* The same commit for every run of it. */
past_commit *lineage_add(lineage *tree, place where);
/* After the last is added. Git, where it knows the commits, fills the gaps that the store leaves.
 */
void lineage_link(lineage *tree, const char *repository);
