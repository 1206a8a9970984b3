/* Runs one round of one cell in a worker, checks its answer and adds it to the cell's record. */
#pragma once

#include "harness/plan/plan.h"
#include "harness/worker/checker.h"

typedef struct runner runner;

/* `program` is the knapbench whose workers measure; NULL for this one. NULL on error. */
runner *runner_new(const plan *work, const char *program, GError **error);
void runner_free(runner *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(runner, runner_free)

/* Gives each worker a copy of the program; see worker_copy.h. False if it runs only in place. */
bool runner_use_copies(runner *self);

/* Runs the cell's next round, which may be past the planned ones. A solver's failure is an outcome
 * in the record. False, with the record untouched, if no worker starts, the user interrupts, or an
 * outside solver has changed. */
bool runner_run_round(runner *self, cell *entry, GError **error);

/* The same for a knapsack. A solver of libknap shows how it is going, and an interrupt ends it as
 * its time limit would. */
bool runner_run_watched(runner *self, cell *entry, GError **error);

/* A round in pieces, so that two runners can take short turns: each burst adds this many
 * repetitions, from one worker that stays alive until the round is ended. Not for a cell that is
 * solved once. Only this program's own workers can both take bursts and be shared. */
bool runner_run_burst(runner *self, cell *entry, int64_t repetitions, GError **error);
void runner_end_round(runner *self);
/* False once a first burst has shown that the program is too old to take a second. */
bool runner_has_bursts(const runner *self);

/* What one worker measured. */
typedef struct round_result {
    record *fresh;
    unsigned char *chosen;
    totals answer;
} round_result;

void round_result_clear(round_result *round);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(round_result, round_result_clear)

/* One round of the cell, neither judged nor recorded. A round
 * during which anything was suspended is measured again. */
bool runner_measure(runner *self, const cell *entry, round_result *round, GError **error);

/* Has `tick`, unless it is NULL, called several times a second while a worker is busy. */
void runner_tick(runner *self, void (*tick)(void *context), void *context);

const plan *runner_plan(const runner *self);

/* The set of the latest round, if its record has an answer. */
const unsigned char *runner_chosen(const runner *self);
