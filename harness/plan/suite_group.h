/* One group of a suite: its instances, crossed with its budgets and page sizes. */
#pragma once

#include "generators/families.h"
#include "harness/base/schema.h"
#include "plan.h"

typedef struct suite_group {
    plan_entry common;
    const char *why;
    SCHEMA_LIST(const char *) solvers, budgets, pages, models, files, graphs, steps, backends;
    const json_t *paper_rows;
    const char *family;
    SCHEMA_LIST(int64_t) items, capacities;
    SCHEMA_LIST(double) stop_outside;
    int64_t seeds;
    const json_t *parameters;
} suite_group;

extern const schema suite_group_schema;

/* Checks its source, and applies the user's options. It comes before the next two. */
bool suite_prepare_group(const plan *work, suite_group *from, GError **error);
/* `folder` is where its "files" are. */
bool suite_add_group(plan *work, const suite_group *from, const char *folder, GError **error);
/* Takes the instance, which may be NULL after an error. */
bool suite_add_instance(plan *work, const suite_group *from, plan_entry entry, instance *source,
                        GError **error);
/* One instance for each of the group's seeds. */
bool suite_add_generated(plan *work, const suite_group *from, family_request request,
                         GError **error);

/* Sorted. Only `pattern` has wildcards. */
char **paths_matching(const char *folder, const char *pattern);
