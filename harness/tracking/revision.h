/* One state of a repository, checked out in a temporary folder, so that neither the working tree
 * nor .git changes. Each gets a new folder: a build that reused another's files could miss a
 * changed header, and measure the wrong code. */
#pragma once

#include "generators/error.h"

#include <jansson.h>

typedef struct revision {
    char *commit; /* NULL for the working tree */
    char *folder;
    char *worker;    /* the knapbench that it builds, if it builds one */
    json_t *solvers; /* as in a project: where its own are */
} revision;

/* Without a commit, it has the working tree's files that git does not ignore. NULL on error. */
revision *revision_check_out(const char *repository, const char *commit, GError **error);

/* Also removes the folder. */
void revision_free(revision *code);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(revision, revision_free)
