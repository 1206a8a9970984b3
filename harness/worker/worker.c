#include "worker.h"

#include "checker.h"
#include "clock_check.h"
#include "engine.h"
#include "harness/base/interrupts.h"
#include "harness/base/process.h"
#include "harness/plan/contender.h"
#include "harness/plan/graph_problem.h"
#include "harness/plan/machine.h"
#include "harness/plan/step_problem.h"
#include "harness/stats/values.h"
#include "heap.h"
#include "repeat.h"
#include "touch.h"
#include "yardstick.h"

#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

typedef struct session {
    engine *solver;
    solving current;
    unsigned char *worst; /* every repetition's answer is checked, and the worst one is judged */
    totals worst_totals;
    GArray *cpu_seconds, *round_trips; /* of an outside solver's samples */
} session;

static double run_timed(void *context) {
    session *round = context;
    return round->solver->solve(round->solver, &round->current, false);
}

static void note_outside_times(session *round) {
    if (!isnan(round->current.cpu_seconds)) {
        g_array_append_val(round->cpu_seconds, round->current.cpu_seconds);
        g_array_append_val(round->round_trips, round->current.round_trip_seconds);
    }
}

static bool check_answer(void *context) {
    session *round = context;
    const solving *current = &round->current;
    size_t count = current->posed.items;
    if (current->result->status != OUTCOME_OK) {
        return false;
    }
    if (memcmp(current->chosen, round->worst, count) != 0) {
        totals answer = current->posed.kind->evaluate(current->posed.body, current->chosen, NULL);
        if (checker_is_worse(answer, round->worst_totals)) {
            memcpy(round->worst, current->chosen, count);
            round->worst_totals = answer;
        }
    }
    note_outside_times(round);
    return true;
}

static void keep_sample(void *context, double seconds, double cpu_seconds) {
    session *round = context;
    record *result = round->current.result;
    if (result->samples->len < round->cpu_seconds->len) {
        cpu_seconds = VALUES(round->cpu_seconds)[result->samples->len];
    }
    /* To the clock's nanoseconds, so that a sample reads back from the file as it was. */
    sample each = {rint(seconds * 1e9) / 1e9, rint(cpu_seconds * 1e9) / 1e9,
                   result->finished_rounds};
    g_array_append_val(result->samples, each);
}

static void sum_up(session *round, process_usage before, process_usage after) {
    record *result = round->current.result;
    if (result->status == OUTCOME_OK) {
        result->counters.page_faults =
            (after.page_faults - before.page_faults) / result->samples->len;
        result->counters.system_seconds =
            (after.system_seconds - before.system_seconds) / result->samples->len;
    }
    if (round->round_trips->len > 0) {
        clock_check(result, VALUES(round->round_trips));
    }
}

static bool has_touched_pages(const record *result) {
    return g_str_equal(result->spec.pages, "touched");
}

/* The first solve measures memory and warms up. With no repetitions, it is also the one sample. */
static void measure(session *round, pid_t pid, int64_t repetitions, double round_seconds) {
    solving *current = &round->current;
    record *result = current->result;
    int64_t baseline = process_reset_peak(pid);
    process_usage before = round->solver->usage();
    double seconds = round->solver->solve(round->solver, current, true);
    process_usage after = round->solver->usage();
    int64_t own_peak = process_peak_rss(pid, baseline);
    result->counters.peak_rss = MAX(result->counters.peak_rss, own_peak);
    if (has_touched_pages(result)) {
        /* The baseline holds what the solver was lent, so the growth is no measure of its need. */
        result->counters.fresh_bytes = result->counters.peak_rss;
        result->counters.peak_rss = RECORD_UNKNOWN;
    }
    memcpy(round->worst, current->chosen, current->posed.items);
    round->worst_totals = current->posed.kind->evaluate(current->posed.body, round->worst, NULL);
    if (result->status != OUTCOME_OK) {
        return;
    }
    static bool has_solved;
    result->counters.cold_seconds = has_solved ? NAN : seconds;
    has_solved = true;
    if (repetitions == 0) {
        note_outside_times(round);
        keep_sample(round, seconds, after.cpu_seconds - before.cpu_seconds);
    } else {
        seconds = isnan(current->round_trip_seconds) ? seconds : current->round_trip_seconds;
        if (round_seconds > 0 && seconds * (double)repetitions > round_seconds) {
            repetitions = MAX((int64_t)(round_seconds / seconds), 1);
        }
        before = round->solver->usage();
        repeat(&(repeated){run_timed, check_answer, keep_sample, round}, (int)repetitions);
        after = round->solver->usage();
    }
    sum_up(round, before, after);
}

/* More solves of the loaded problem, with as little as possible around them. */
static void measure_again(session *round, int64_t repetitions) {
    GArray *samples = round->current.result->samples;
    g_array_set_size(samples, 0);
    g_array_set_size(round->cpu_seconds, 0);
    g_array_set_size(round->round_trips, 0);
    process_usage before = round->solver->usage();
    for (int64_t i = 0; i < repetitions; i++) {
        clock_t start = clock();
        double seconds = run_timed(round);
        double cpu_seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
        if (!check_answer(round)) {
            break;
        }
        keep_sample(round, seconds, cpu_seconds);
    }
    alarm(0);
    sum_up(round, before, round->solver->usage());
}

static json_t *describe_round(session *round) {
    const record *result = round->current.result;
    json_t *reply = record_update_to_json(result, 0);
    json_object_set_new(reply, "files", g_steal_pointer(&round->current.files));
    if (result->answer.has_answer) {
        json_object_set_new(reply, "saved",
                            indices_to_json(round->worst, round->current.posed.items, true));
    }
    return reply;
}

/* Takes the reference to `reply`. */
static void send_reply(json_t *reply, FILE *replies) {
    json_dumpf(reply, replies, JSON_COMPACT);
    json_decref(reply);
    fputc('\n', replies);
    fflush(replies);
}

/* NULL at the end of the input. */
static json_t *next_request(void) {
    g_autofree char *line = NULL;
    size_t room = 0;
    if (getline(&line, &room, stdin) <= 0) {
        return NULL;
    }
    json_t *request = json_loads(line, 0, NULL);
    return request ? request : json_null();
}

/* Returns the request that loads the next problem, if one comes. */
static json_t *serve_bursts(session *round, FILE *replies) {
    json_t *request = NULL;
    while ((request = next_request()) && !json_object_get(request, "load")) {
        measure_again(round, json_integer_value(json_object_get(request, "repetitions")));
        json_decref(request);
        send_reply(describe_round(round), replies);
    }
    return request;
}

/* A request that names no kind is from a revision that knows only the first. */
static any_problem parse_problem(const json_t *load) {
    static const problem_kind *const kinds[] = {&knapsack_kind, &graph_kind, &step_kind};
    size_t kind = G_N_ELEMENTS(kinds) - 1;
    while (kind > 0 &&
           g_strcmp0(json_string_value(json_object_get(load, "kind")), kinds[kind]->name) != 0) {
        kind--;
    }
    return kinds[kind]->parse(load);
}

/* Returns the next request. */
static json_t *run_round(engine *solver, const json_t *request, record *result, FILE *replies) {
    const json_t *load = json_object_get(request, "load");
    g_auto(any_problem) posed = parse_problem(load);
    g_autofree unsigned char *chosen = g_malloc0(posed.items + 1);
    g_autofree unsigned char *worst = g_malloc0(posed.items + 1);
    g_autoptr(GArray) cpu_seconds = values_new();
    g_autoptr(GArray) round_trips = values_new();
    FILE *news = json_is_true(json_object_get(request, "watched")) ? replies : NULL;
    session round = {solver,      {posed, result, chosen, NAN, NAN, NULL, news},
                     worst,       {0},
                     cpu_seconds, round_trips};

    /* An outside solver inherits both. */
    prctl(PR_SET_THP_DISABLE, strcmp(result->spec.pages, "small") == 0, 0, 0, 0);
    g_setenv("KNAPBENCH_PAGES", result->spec.pages, true);
    if (result->spec.fresh_memory) {
        g_setenv("MALLOC_MMAP_THRESHOLD_", "16384", true); /* for glibc, under PyTorch */
    }
    pid_t pid = solver->load(solver, load, &round.current);
    if (pid != 0) {
        int64_t repetitions = json_integer_value(json_object_get(request, "repetitions"));
        double yardstick = repetitions > 0 ? yardstick_measure() : 0;
        size_t warm_bytes = (size_t)json_integer_value(json_object_get(request, "warm_bytes"));
        double touch_cost = NAN;
        bool probes = result->spec.probe_memory && !has_touched_pages(result);
        if (probes) {
            touch_warm_up(warm_bytes);
            touch_cost = touch_memory(TOUCH_PROBE_BYTES, result->spec.pages);
        }
        measure(&round, pid, repetitions,
                json_number_value(json_object_get(request, "round_seconds")));
        alarm(0);
        if (probes) {
            result->counters.touch_seconds_per_gb =
                (touch_cost + touch_memory(TOUCH_PROBE_BYTES, result->spec.pages)) / 2;
        }
        if (repetitions > 0) {
            result->counters.yardstick_seconds = (yardstick + yardstick_measure()) / 2;
        }
    }
    bool stays = json_is_true(json_object_get(request, "stay")) && result->status == OUTCOME_OK;
    json_t *reply = describe_round(&round);
    json_object_set_new(reply, "stays", stays ? json_true() : NULL);
    send_reply(reply, replies);
    return stays ? serve_bursts(&round, replies) : next_request();
}

static engine *engine_for(const json_t *request, const char *name, GError **error) {
    const json_t *words = json_object_get(request, "command");
    if (words) {
        g_autofree char **command = g_new0(char *, json_array_size(words) + 1);
        for (size_t i = 0; i < json_array_size(words); i++) {
            command[i] = (char *)json_string_value(json_array_get(words, i));
        }
        /* The solver, and what it started, must be ended even if the run is killed. */
        interrupts_catch();
        signal(SIGPIPE, SIG_IGN);
        return external_engine_new(command);
    }
    g_autoptr(GPtrArray) all = contenders_new(NULL, NULL);
    const contender *ours = contenders_find(all, name, error);
    return ours ? builtin_engine_new(ours) : NULL;
}

/* Puts the next request in the place of the one that it serves. */
static bool serve_request(json_t **pending, engine **solver, FILE *replies, GError **error) {
    json_auto_t *request = g_steal_pointer(pending);
    g_autoptr(record) result = record_from_json(json_object_get(request, "cell"), error);
    if (!result) {
        return false;
    }
    g_autoptr(GError) unknown = NULL;
    if (!*solver) {
        *solver = engine_for(request, result->spec.solver, &unknown);
    }
    if (unknown) {
        /* The other revision in `ab` may not have this solver. */
        record_fail(result, OUTCOME_SKIPPED, "%s", unknown->message);
    }
    if (*solver) {
        *pending = run_round(*solver, request, result, replies);
    } else {
        send_reply(record_update_to_json(result, 0), replies);
        *pending = next_request();
    }
    return true;
}

bool worker_serve(GError **error) {
    if (!heap_check(error)) {
        return false;
    }
    setpgid(0, 0);
    if (heap_is_measured()) {
        /* An outside solver starts under this, before it has a baseline to be limited above. */
        process_limit_growth(getpid(), machine_spare_memory());
    }
    /* Whatever a library prints must not end up among the replies. */
    FILE *replies = fdopen(dup(STDOUT_FILENO), "w");
    dup2(STDERR_FILENO, STDOUT_FILENO);

    engine *solver = NULL;
    bool served = true;
    for (json_t *request = next_request(); request;) {
        served = serve_request(&request, &solver, replies, error);
    }
    if (solver) {
        solver->free(solver);
    }
    fclose(replies);
    return served;
}
