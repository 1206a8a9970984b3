/* Fills a plan from suites and instance files. docs/suites.md has the format. */
#pragma once

#include "suite_group.h"

/* Whoever knows published inputs. Each group of a suite goes through `add_group`, which sees to
 * "paper_rows" and leaves the rest to suite_add_group(). */
typedef struct study {
    bool (*add_group)(const void *context, plan *work, suite_group *from, const char *folder,
                      GError **error);
    /* Adds to the list of groups of a suite that has "fit". */
    bool (*add_sized_groups)(struct study self, plan *work, json_t *groups, const char *folder,
                             GError **error);
    const void *context;
} study;

/* Each source is a shipped suite's name, a suite file or an instance file. NULL on error. */
plan *plan_from_sources(char **sources, const plan_options *options, study published,
                        GError **error);

/* `folder` is where the suite's "files" are. */
bool plan_add_suite(plan *work, json_t *json, const char *folder, study published, GError **error);

/* Every instance in a file, for `solvers` unless the plan's options name others. */
bool plan_add_file(plan *work, const char *path, const char *const *solvers, GError **error);

/* The shipped suites' names. */
char **suite_names(void);
