/* Fills a store with a project's commits, each measured in turns with a reference build. */
#pragma once

#include "project.h"

typedef struct track_options {
    const char *range; /* as git reads it; NULL for what is new since the last tracked commit */
    const char *store;
    const char *suite; /* or NULL for the project's */
    plan_options plan;
    int64_t samples;      /* the most commits that are measured before changes are narrowed down */
    size_t shard, shards; /* from 1 */
    double seconds;       /* for one commit, after which it gets no more rounds; 0 for the usual */
    double threshold;     /* as in step_rules */
} track_options;

/* Shows its progress on standard error. What has finished is in the store, also after an error. */
bool track(const project *owner, const track_options *options, GError **error);
