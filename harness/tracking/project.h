/* A repository's knapbench.json: how to build it, and what to run. docs/regressions.md has the
 * keys. */
#pragma once

#include "harness/base/schema.h"
#include "harness/plan/plan.h"
#include "revision.h"

#define PROJECT_FILE "knapbench.json"

/* A regression that the project has decided to keep. */
typedef struct acceptance {
    const char *commit, *reason;
    const char *cell;   /* a pattern, or NULL for all */
    const char *signal; /* or NULL for all */
} acceptance;

typedef struct project {
    const char *build, *worker, *suite, *versions, *link; /* each may be NULL */
    json_t *solvers;                                      /* or NULL */
    SCHEMA_LIST(acceptance) accepted;

    char *root;       /* of the repository */
    revision *source; /* where the file and the suite are read, if not in the working tree */
    GPtrArray *solver_names;
    json_t *document;
    GPtrArray *owned;
} project;

/* That of the repository that holds `folder`, or of `folder` if none does. NULL is the current one.
 * With no file there, it is empty. NULL on error. */
project *project_read(const char *folder, GError **error);
/* The same, but there must be a repository, and the file must say what to run. */
project *project_open(const char *folder, GError **error);
void project_free(project *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(project, project_free)

/* The cells of a built revision, for `suite` or else the project's own. Without a revision, the
 * project's solvers are absent, and the plan only checks the suite and the options. */
plan *project_plan(const project *self, const revision *code, const char *suite,
                   plan_options options, GError **error);

/* Checks a commit out, or the working tree for NULL, builds it and plans its cells. If it does not
 * build, `work` is NULL and the error says why. Returns NULL only if it cannot be checked out. */
revision *project_build(const project *self, const char *commit, const char *suite,
                        plan_options options, plan **work, GError **error);

/* The store, where the user names none; interned. */
const char *project_store(const project *self);

/* What a run stores as its "build": the tools' versions, and how they are called. */
json_t *project_describe_build(const project *self);
