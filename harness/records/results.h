/* A run's results.json: Google Benchmark's schema, with our records beside it. */
#pragma once

#include "context.h"
#include "record.h"

#define RESULTS_FORMAT 1
#define RUN_ID_KEY "run_id"
#define NOT_INSTALLED_KEY "not_installed"
#define NOT_INSTALLED_NOTE                                                                         \
    "PyTorch is not installed, so its own solvers are left out. `make -f Makefile.repro TORCH=1` " \
    "times them beside the ports and checks their answers."
#define RESULTS_FILE "results.json"
/* Another program's file takes about ten times its size in memory. */
#define RESULTS_MOST_BYTES (512 << 20)

typedef struct results {
    /* Google Benchmark's keys, and in our own files:
     *   knapbench_format  RESULTS_FORMAT
     *   fingerprint       a digest of `machine` but for its kernel: times are comparable where it
     *                     is equal
     *   machine, build    see context.h
     *   solvers           each one's traits, by its name
     *   run_id            random; each line of its journal has it too
     *   suite             its name
     *   plan              a digest of every result's problem and settings, the same in all shards
     *   shard             "I/N", in a shard only
     *   not_installed     has a key for each solver of a shipped suite that got no cells
     *   paper             results/paper.json as it stood when the run began */
    json_t *context;
    machine_facts machine; /* these two are read from the context */
    build_facts build;
    GPtrArray *records;  /* of `record *`, owned, in the plan's order */
    GPtrArray *findings; /* of `finding *`, owned */
} results;

/* Takes the reference to `context`. */
results *results_new(json_t *context);
void results_free(results *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(results, results_free)

/* Reads a run folder, or any Google Benchmark JSON file, gzipped or not. A record from another
 * program has only a name, a status and samples, all in round 0. NULL on error. */
results *results_read(const char *path, GError **error);
/* The same, but refuses a file that knapbench did not write. */
results *results_read_own(const char *path, GError **error);
/* Replaces the file in one step, so that a reader sees the old one or the new one. A name that ends
 * in .gz is gzipped. */
bool results_write(const results *run, const char *file, GError **error);

/* Text in the context, under `key` or, if `section` is not NULL, under that; NULL if absent. */
const char *results_text(const results *run, const char *section, const char *key);
