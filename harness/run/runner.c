#include "runner.h"

#include "harness/base/child.h"
#include "harness/base/interrupts.h"
#include "harness/records/ledger.h"
#include "harness/worker/engine.h"
#include "harness/worker/heap.h"
#include "harness/worker/touch.h"
#include "instructions.h"
#include "knap_ilp.h"
#include "referee.h"
#include "watch.h"
#include "worker_copy.h"

#include <math.h>
#include <stdio.h>

enum {
    MOST_REPLY = 128 << 20, /* well above a reply that lists every item and repetition */
    MOST_SUSPENSIONS = 5    /* of one round, before it is left for a later run */
};

struct runner {
    const plan *work;
    char *program;
    GBytes *copied;             /* the program, if each worker runs a copy of it */
    GHashTable *shared_workers; /* by sharing_key() */
    GHashTable *shared_rounds;  /* the same: the round that its shared worker last ran */
    GHashTable *missing;        /* by contender: why a solver that cannot start is skipped */
    unsigned char *chosen;
    struct {
        const cell *of; /* NULL outside a round of bursts */
        child *worker;
        int64_t repetitions;
        bool unknown; /* to the workers of this program, which is an older one */
    } burst;
    void (*tick)(void *context);
    void *tick_context;
    const cell *watched; /* or NULL */
    watch shown;
};

runner *runner_new(const plan *work, const char *program, GError **error) {
    if (!heap_check(error) || (work->options.how.instructions && !instructions_check(error))) {
        return NULL;
    }
    runner *self = g_new0(runner, 1);
    self->work = work;
    /* The link still leads to this build if the file is replaced during a run. */
    self->program = g_strdup(program ? program : "/proc/self/exe");
    self->shared_workers = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)child_stop);
    self->shared_rounds = g_hash_table_new(NULL, NULL);
    self->missing = g_hash_table_new(NULL, NULL);
    return self;
}

void runner_free(runner *self) {
    if (self) {
        runner_end_round(self);
        g_hash_table_unref(self->shared_workers);
        g_hash_table_unref(self->shared_rounds);
        g_hash_table_unref(self->missing);
        g_free(self->program);
        g_bytes_unref(self->copied);
        g_free(self->chosen);
        g_free(self);
    }
}

bool runner_use_copies(runner *self) {
    self->copied = worker_copy_read(self->program);
    return self->copied;
}

/* An outside solver inherits the folder. */
static child *start_worker(const runner *self, const char *folder, GError **error) {
    return self->copied
               ? worker_copy_start(self->copied, folder, error)
               : child_start((char *[]){self->program, "worker", NULL}, folder, true, error);
}

const unsigned char *runner_chosen(const runner *self) {
    return self->chosen;
}

static int64_t repetitions_due(const runner *self, const cell *entry) {
    return entry == self->burst.of ? self->burst.repetitions : cell_round_repetitions(entry);
}

static json_t *round_request(const runner *self, const cell *entry, const record *blank) {
    json_t *command = entry->solver->command ? json_array() : NULL;
    for (char **word = entry->solver->command; word && *word; word++) {
        json_array_append_new(command, json_string(*word));
    }
    any_problem posed = entry->contest->posed;
    json_t *load = json_pack("{ss si ss sI sI sf si}", "request", "load", "protocol", 1, "kind",
                             posed.kind->name, "threads", (json_int_t)blank->spec.threads,
                             "memory_limit", (json_int_t)blank->memory_limit, "time_limit",
                             blank->spec.time_limit, "max_isa", (int)self->work->max_isa);
    json_t *asked = record_to_json(blank);
    if (!entry->record->traits.follows_capacity) {
        json_object_del(asked, "fresh_memory"); /* such a solver's blocks are small at any size */
    }
    size_t warm_bytes = touch_warm_up_bytes(entry->need.bytes, (size_t)blank->memory_limit);
    if (g_str_equal(blank->spec.pages, "touched")) {
        size_t touched = touch_pool_bytes(entry->need.bytes, (size_t)blank->memory_limit, command);
        json_object_set_new(load, "touched_bytes", json_integer((json_int_t)touched));
    }
    json_object_update_new(load, posed.kind->serialise(posed.body, command != NULL));
    return json_pack("{sI so so so* sI sf}", "warm_bytes", (json_int_t)warm_bytes, "load", load,
                     "cell", asked, "command", command, "repetitions",
                     (json_int_t)repetitions_due(self, entry), "round_seconds",
                     fmax(entry->spec.round_seconds, 0));
}

void round_result_clear(round_result *round) {
    g_clear_pointer(&round->fresh, record_free);
    g_clear_pointer(&round->chosen, g_free);
}

static bool read_reply(const json_t *reply, any_problem posed, round_result *round) {
    g_autoptr(record) measured = record_update_from_json(reply, NULL);
    round->chosen = g_malloc0(posed.items + 1);
    if (!measured ||
        (measured->answer.has_answer &&
         !indices_from_json(json_object_get(reply, "saved"), round->chosen, posed.items))) {
        return false;
    }
    /* The worker of another revision may not know every setting. */
    record_take(round->fresh, measured, ROLE_MEASURED);
    round->fresh->spec.threads = measured->spec.threads;
    g_array_append_vals(round->fresh->samples, measured->samples->data, measured->samples->len);
    round->answer = posed.kind->evaluate(posed.body, round->chosen, NULL);
    return true;
}

/* An outside solver takes its pages and its allocator's settings when it starts. */
static void *sharing_key(const cell *entry) {
    return (void *)interned("%s %s %d", entry->solver->name, entry->spec.pages,
                            entry->spec.fresh_memory);
}

/* A cell's rounds count as independent, so no process times two of them. NULL if none is free. */
static child *take_shared_worker(runner *self, const cell *entry) {
    void *round = GSIZE_TO_POINTER(entry->record->finished_rounds);
    if (!entry->spec.once &&
        round != g_hash_table_lookup(self->shared_rounds, sharing_key(entry))) {
        g_hash_table_remove(self->shared_workers, sharing_key(entry));
        g_hash_table_insert(self->shared_rounds, sharing_key(entry), round);
    }
    child *worker = NULL;
    g_hash_table_steal_extended(self->shared_workers, sharing_key(entry), NULL, (void **)&worker);
    return worker;
}

static bool measure_once(runner *self, const cell *entry, round_result *round, GError **error) {
    record *blank = round->fresh = record_new();
    blank->spec = entry->spec;
    record_take(blank, entry->record, ROLE_PROGRESS);
    const char *missing = entry->solver->absence
                              ? entry->solver->absence
                              : g_hash_table_lookup(self->missing, entry->solver);
    if (missing) {
        record_fail(blank, OUTCOME_SKIPPED, "%s", missing);
        return true;
    }
    bool resumes = entry == self->burst.of && self->burst.worker;
    child *worker = resumes                     ? g_steal_pointer(&self->burst.worker)
                    : entry->spec.shared_worker ? take_shared_worker(self, entry)
                                                : NULL;
    if (!worker && !(worker = start_worker(self, entry->solver->folder, error))) {
        return false;
    }
    /* The worker keeps the limit on each solve. This is for a worker that is itself stuck. */
    double solves = (double)repetitions_due(self, entry) + 2;
    double patience =
        load_time_limit(blank->spec.time_limit) + solves * hard_time_limit(blank->spec.time_limit);
    json_auto_t *request =
        resumes ? json_pack("{sI}", "repetitions", (json_int_t)self->burst.repetitions)
                : round_request(self, entry, blank);
    json_object_set_new(request, "stay", entry == self->burst.of ? json_true() : NULL);
    int64_t started = g_get_real_time();
    g_autoptr(GError) fault = NULL;
    child_terms terms = {patience, MOST_REPLY, .tick = self->tick, .context = self->tick_context};
    if (entry == self->watched) {
        json_object_set_new(request, "watched", json_true());
        terms = (child_terms){patience, MOST_REPLY, NULL, watch_tick, watch_news, &self->shown};
    }
    json_auto_t *reply = child_ask(worker, request, terms, &fault);
    if (!reply || (!read_reply(reply, entry->contest->posed, round) &&
                   !child_reject(worker, "the worker's reply is not a record", &fault))) {
        record_child_fault(blank, fault);
    }
    const record *fresh = round->fresh;
    if (entry == self->burst.of && fresh->status == OUTCOME_OK) {
        self->burst.worker = worker;
        self->burst.unknown |= !resumes && !json_object_get(reply, "stays");
    } else if (entry->spec.shared_worker && fresh->status == OUTCOME_OK) {
        g_hash_table_insert(self->shared_workers, sharing_key(entry), worker);
    } else {
        child_stop(worker);
    }
    if (fresh->status == OUTCOME_SKIPPED && entry->solver->traits.is_pytorch &&
        !fresh->solver_version && !fresh->disturbed) {
        g_hash_table_insert(self->missing, (void *)entry->solver, (char *)fresh->message);
    }
    /* Nobody edits a project's checkout. */
    if (!entry->solver->folder &&
        !ledger_enter(json_object_get(self->work->context, LEDGER_KEY), entry->solver->name,
                      entry->solver->invocation, json_object_get(reply, "files"), started, error)) {
        g_prefix_error(error, "the earlier rounds were run ");
        return false;
    }
    return !interrupts_pending() || (entry == self->watched && !fault) ||
           fail(error, "interrupted");
}

bool runner_measure(runner *self, const cell *entry, round_result *round, GError **error) {
    for (int attempt = 1; measure_once(self, entry, round, error); attempt++) {
        if (round->fresh->status != OUTCOME_SKIPPED || !round->fresh->disturbed) {
            return true;
        }
        g_array_set_size(round->fresh->samples, 0);
        if (attempt == MOST_SUSPENSIONS) {
            record_fail(round->fresh, OUTCOME_SKIPPED, "it was suspended in each of %d tries",
                        attempt);
            return true;
        }
        fputs("\nA round was suspended, and is measured again.\n", stderr);
        round_result_clear(round);
    }
    return false;
}

void runner_tick(runner *self, void (*tick)(void *context), void *context) {
    self->tick = tick;
    self->tick_context = context;
}

const plan *runner_plan(const runner *self) {
    return self->work;
}

static void explain_refusal(const cell *entry, record *fresh) {
    int64_t asked = entry->spec.asked_memory_limit;
    fresh->machine_limited =
        asked < 0 || (fresh->memory_limit < asked && fresh->counters.bytes_refused <= asked);
    int64_t exceeded = fresh->machine_limited ? fresh->memory_limit : asked;
    g_autofree char *limit = g_format_size_full(exceeded, G_FORMAT_SIZE_IEC_UNITS);
    g_autofree char *wanted = fresh->counters.bytes_refused > 0
                                  ? g_format_size(fresh->counters.bytes_refused)
                                  : g_strdup("more");
    record_fail(fresh, OUTCOME_OUT_OF_MEMORY, "it asked for %s and was refused: %s %s", wanted,
                fresh->machine_limited ? "this machine can spare" : "the limit is", limit);
}

/* A cell shows its worst answer over all rounds, and a later failure does not erase a wrong one. */
static void pool_rounds(const record *old, record *fresh) {
    if (old->status == OUTCOME_SKIPPED) {
        return;
    }
    record_pool(fresh, old);
    totals earlier = {old->answer.weight, old->answer.value, old->status != OUTCOME_OVER_BUDGET};
    totals latest = {fresh->answer.weight, fresh->answer.value,
                     fresh->status != OUTCOME_OVER_BUDGET};
    bool earlier_is_worse = outcome_ran_to_end(fresh->status)
                                ? old->answer.has_answer && checker_is_worse(earlier, latest)
                                : outcome_is_wrong(old->status);
    if (earlier_is_worse) {
        fresh->answer = old->answer;
        fresh->status = old->status;
    } else if ((fresh->disturbed || fresh->machine_limited) && !fresh->answer.has_answer) {
        fresh->answer = old->answer; /* for the next try */
    }
}

/* Once for each cell. Another program's solve has no start and end that Valgrind could see. */
static bool count_instructions(runner *self, const cell *entry, record *fresh, GError **error) {
    if (!entry->spec.counts_instructions || !entry->solver->entry_point ||
        fresh->status != OUTCOME_OK || entry->record->counters.instructions != RECORD_UNKNOWN) {
        return true;
    }
    json_auto_t *request = round_request(self, entry, fresh);
    return instructions_count(self->program, entry->solver->entry_point, request, fresh, error);
}

bool runner_run_round(runner *self, cell *entry, GError **error) {
    g_auto(round_result) round = {0};
    if (!runner_measure(self, entry, &round, error) ||
        !count_instructions(self, entry, round.fresh, error) ||
        !records_check_version(self->work->records, round.fresh, error) ||
        (round.fresh->answer.has_answer && !referee_judge(self, entry, &round, error))) {
        return false;
    }
    const problem_kind *kind = entry->contest->posed.kind;
    if (round.fresh->status == OUTCOME_OUT_OF_MEMORY &&
        !(kind->has_no_answer && kind->has_no_answer(round.fresh))) {
        explain_refusal(entry, round.fresh);
    }
    pool_rounds(entry->record, round.fresh);
    round.fresh->finished_rounds = entry->record->finished_rounds + 1;
    record_absorb(entry->record, g_steal_pointer(&round.fresh));
    referee_settle(entry->contest);
    g_free(self->chosen);
    self->chosen = g_steal_pointer(&round.chosen);
    return true;
}

bool runner_run_watched(runner *self, cell *entry, GError **error) {
    const knap_solver *ours = entry->solver->solver;
    self->watched = ours && ours != knap_ilp_solver() ? entry : NULL;
    self->shown = watch_start(entry->contest->posed.body);
    bool ran = runner_run_round(self, entry, error);
    watch_end(&self->shown);
    self->watched = NULL;
    return ran;
}

bool runner_run_burst(runner *self, cell *entry, int64_t repetitions, GError **error) {
    int64_t begun = self->burst.of == entry;
    self->burst.of = entry;
    self->burst.repetitions = repetitions;
    entry->record->finished_rounds -= begun;
    bool ran = runner_run_round(self, entry, error);
    entry->record->finished_rounds += ran ? 0 : begun;
    return ran;
}

bool runner_has_bursts(const runner *self) {
    return !self->burst.unknown;
}

void runner_end_round(runner *self) {
    child *worker = g_steal_pointer(&self->burst.worker);
    if (worker && self->burst.of->spec.shared_worker) {
        g_hash_table_insert(self->shared_workers, sharing_key(self->burst.of), worker);
    } else {
        child_stop(worker);
    }
    self->burst.of = NULL;
}
