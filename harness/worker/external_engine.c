/* Runs an outside program as a solver. docs/external-solvers.md has the protocol. */
#include "checker.h"
#include "clock_check.h"
#include "engine.h"
#include "harness/base/child.h"
#include "harness/base/descendants.h"
#include "solver_sources.h"

#include <math.h>

/* The stack that each of its threads maps, which is no part of what it asks for. */
#define STACK_BYTES (INT64_C(8) << 20)

enum {
    /* A reply may take this much, and this much more for each item. */
    REPLY_BYTES = 1 << 20,
    REPLY_BYTES_PER_ITEM = 32,
    MOST_TEXT = 2000 /* bytes of a message or a version */
};

typedef struct external_engine {
    engine base;
    char **command;
    child *program;
    solving *current;
    bool probing;
    process_memory baseline, peak; /* of the program and all that it started */
} external_engine;

void record_child_fault(record *result, const GError *fault) {
    static const outcome outcomes[] = {[CHILD_BROKEN] = OUTCOME_CRASHED,
                                       [CHILD_LATE] = OUTCOME_TIMEOUT,
                                       [CHILD_OUT_OF_MEMORY] = OUTCOME_OUT_OF_MEMORY,
                                       [CHILD_KILLED] = OUTCOME_CRASHED,
                                       [CHILD_SUSPENDED] = OUTCOME_SKIPPED};
    record_fail(result, outcomes[fault->code], "%s", fault->message);
    result->disturbed = fault->code == CHILD_KILLED || fault->code == CHILD_SUSPENDED;
}

static process_memory descendants_memory(const GArray *members) {
    process_memory sum = {0};
    for (size_t i = 0; i < members->len; i++) {
        process_add_memory(g_array_index(members, pid_t, i), &sum);
    }
    return sum;
}

static process_usage usage(void) {
    process_usage sum = {0};
    const GArray *members = descendants_list();
    for (size_t i = 0; i < members->len; i++) {
        process_add_usage(g_array_index(members, pid_t, i), &sum);
    }
    return sum;
}

/* The kernel keeps the peak and the limit of one process. Those of several are sampled. */
static bool watch_memory(void *context) {
    external_engine *self = context;
    record *result = self->current->result;
    bool counts_pages = self->probing && g_str_equal(result->spec.pages, "huge");
    const GArray *members = descendants_list();
    bool has_children = members->len > 1;
    process_memory now =
        has_children || counts_pages ? descendants_memory(members) : self->baseline;
    int64_t held = now.share - self->baseline.share;
    if (has_children) {
        result->counters.peak_rss = MAX(result->counters.peak_rss, held);
    }
    if (counts_pages && now.anonymous > self->peak.anonymous) {
        self->peak = now;
        result->counters.huge_page_share = huge_page_share(self->baseline, now);
    }
    return !has_children || held <= result->memory_limit;
}

static const char *text_in(const json_t *reply, const char *key) {
    const char *text = json_string_value(json_object_get(reply, key));
    return text ? interned("%.*s", MOST_TEXT, text) : NULL;
}

static void reject(external_engine *self, const char *why) {
    g_autoptr(GError) fault = NULL;
    child_reject(self->program, why, &fault);
    record_child_fault(self->current->result, fault);
}

static json_t *ask(external_engine *self, const json_t *request, double seconds, bool watched) {
    g_autoptr(GError) fault = NULL;
    child_terms terms = {seconds, REPLY_BYTES + REPLY_BYTES_PER_ITEM * self->current->posed.items,
                         watched ? watch_memory : NULL, .context = self};
    json_t *reply = child_ask(self->program, request, terms, &fault);
    if (!reply) {
        record_child_fault(self->current->result, fault);
    }
    return reply;
}

/* Whether the reply says "ok". */
static bool read_status(external_engine *self, const json_t *reply, record *result) {
    outcome status = OUTCOME_OK;
    if (!outcome_parse(json_string_value(json_object_get(reply, "status")), &status) ||
        outcome_is_wrong(status)) {
        reject(self, "its reply has no valid \"status\"");
        return false;
    }
    if (status != OUTCOME_OK) {
        const char *message = text_in(reply, "message");
        record_fail(result, status, "%s", message ? message : "it gave no reason");
        note_count(reply, "bytes_refused", &result->counters.bytes_refused);
    }
    return status == OUTCOME_OK;
}

static pid_t load(engine *base, const json_t *request, solving *current) {
    external_engine *self = (external_engine *)base;
    record *result = current->result;
    g_autoptr(GError) error = NULL;
    self->current = current;
    if (self->program) {
        /* The last problem's limit must not refuse this one's text. */
        process_limit_growth(child_pid(self->program),
                             (INT64_C(1) << 30) +
                                 json_integer_value(json_object_get(request, "touched_bytes")));
    } else if (!(self->program = child_start(self->command, NULL, false, &error))) {
        bool is_pytorch = traits_by_name(result->spec.solver).is_pytorch;
        record_fail(result, OUTCOME_SKIPPED, "%s%s", error->message,
                    is_pytorch ? "; run `make -f Makefile.repro TORCH=1`, or set KNAPBENCH_PYTHON"
                               : "");
        return 0;
    }
    json_auto_t *reply = ask(self, request, load_time_limit(result->spec.time_limit), false);
    result->solver_version = text_in(reply, "version");
    /* One that says it cannot run leaves no results to keep apart. */
    json_t *declared = json_object_get(reply, "files");
    bool loaded = reply && read_status(self, reply, result);
    if (result->status != OUTCOME_SKIPPED) {
        current->files = solver_sources(self->command, !declared);
        json_array_extend(current->files, declared);
    }
    if (!loaded) {
        return 0;
    }
    result->precision = CLAMP(json_number_value(json_object_get(reply, "precision")), 0, 1);
    pid_t pid = child_pid(self->program);
    process_limit_growth(pid, result->memory_limit + result->spec.threads * STACK_BYTES);
    if (current->posed.kind->note_loaded) {
        current->posed.kind->note_loaded(reply, result);
    }
    note_count(reply, "threads", &result->spec.threads);
    self->peak = self->baseline = descendants_memory(descendants_list());
    return pid;
}

static double solve(engine *base, solving *current, bool probe) {
    external_engine *self = (external_engine *)base;
    record *result = current->result;
    self->probing = probe;
    json_auto_t *request = json_pack("{ss}", "request", "solve");
    double cpu_before = usage().cpu_seconds;
    double start = monotonic_seconds();
    json_auto_t *reply = ask(self, request, hard_time_limit(result->spec.time_limit), true);
    current->round_trip_seconds = monotonic_seconds() - start;
    result->answer.has_answer = false;
    if (!reply || !read_status(self, reply, result)) {
        return 0;
    }
    current->cpu_seconds = MAX(usage().cpu_seconds - cpu_before, 0);
    const json_t *seconds = json_object_get(reply, "seconds");
    if (!json_is_number(seconds) || json_number_value(seconds) < 0) {
        reject(self, "\"seconds\" in its reply is not a time");
    } else if (!indices_from_json(json_object_get(reply, "saved"), current->chosen,
                                  current->posed.items)) {
        reject(self, "\"saved\" in its reply is not a list of distinct item numbers");
    } else if (believed_seconds(json_number_value(seconds), current->round_trip_seconds,
                                result->spec.items) > result->spec.time_limit) {
        record_fail(result, OUTCOME_TIMEOUT, "it answered after the time limit of %g s",
                    result->spec.time_limit);
    } else {
        result->answer.has_answer = true;
        note_count(reply, "work", &result->counters.work);
        return MIN(json_number_value(seconds), 1e9);
    }
    return 0;
}

static void free_engine(engine *base) {
    external_engine *self = (external_engine *)base;
    child_stop(self->program);
    g_strfreev(self->command);
    g_free(self);
}

engine *external_engine_new(char **command) {
    external_engine *self = g_new0(external_engine, 1);
    self->base = (engine){load, solve, usage, free_engine};
    self->command = g_strdupv(command);
    return &self->base;
}
