/* The rounds that finished since a folder's results.json was written, one line each. Appending a
 * line is cheap, and a killed run loses at most the round that it was in. */
#pragma once

#include "results.h"

#define JOURNAL_FILE "journal.jsonl"

/* Start with `folder` and `run` set, just after journal_commit. */
typedef struct journal {
    const char *folder;
    const results *run;
    int64_t lines;
} journal;

/* Stores a record's fields and its samples from `first_sample` on. */
bool journal_append(journal *log, const record *result, size_t first_sample, GError **error);

/* Adds the journal's rounds to `run`. A line that is damaged or missing costs its own round, which
 * is reported on standard error and is then still to be measured. */
bool journal_replay(const char *folder, results *run, GError **error);

/* Writes results.json from `run`, then drops the journal that it replaces. */
bool journal_commit(const char *folder, const results *run, GError **error);
