#include "graph_problem.h"

#include "generators/quantity.h"
#include "harness/render/format.h"
#include "replay.h"

#include <inttypes.h>

/* On the nominal machine of run/pace.h. */
#define SECONDS_PER_OPERATION 3e-4

static any_problem posed_at(step_graph *graph, int64_t limit) {
    graph_problem made = {step_graph_share(graph), limit,
                          replay_plan(&graph->whole, NULL, NULL).peak};
    return (any_problem){&graph_kind, g_memdup2(&made, sizeof made), graph->whole.storage_count};
}

any_problem graph_problem_new(step_graph *graph, const char *peak, GError **error) {
    g_auto(any_problem) posed = posed_at(graph, KNAP_LEAST_PEAK);
    graph_problem *made = posed.body;
    number share;
    if (number_parse(peak, &share) && share.real >= 0 && share.real <= 1) {
        made->limit = number_floor_times(peak, made->full_peak);
    } else if (!g_str_equal(peak, LEAST_PEAK_WORD) && !bytes_parse(peak, &made->limit, NULL)) {
        fail(error, "the peak '%s' is not min, a size such as 6GiB, or a share such as 0.3", peak);
        return (any_problem){.kind = &graph_kind};
    }
    return (any_problem){&graph_kind, g_steal_pointer(&posed.body), posed.items};
}

const char *planner_fault(knap_status status, int64_t limit, const knap_graph_result *result) {
    switch (status) {
    case KNAP_OK:
        return NULL;
    case KNAP_OVER_LIMIT:
        return interned("no plan %s %s; the least peak %s %s (%" PRId64 " bytes)",
                        result->proven ? "fits" : "was found that fits",
                        format_bytes((double)limit).text, result->proven ? "is" : "found is",
                        format_bytes((double)result->peak).text, result->peak);
    case KNAP_INVALID:
        return interned("the exact planner takes graphs with at most %d storages to choose among",
                        KNAP_GRAPH_MOST_EXACT);
    case KNAP_TIMEOUT:
        return "the search reached its time limit, so the plan is only the best so far";
    default:
        return interned("the planner says '%s'", knap_status_name(status));
    }
}

static json_t *serialise(const void *body, bool for_outside_solver) {
    (void)for_outside_solver;
    const graph_problem *made = body;
    return json_pack("{sO sI}", "graph", made->graph->json, "limit", (json_int_t)made->limit);
}

static any_problem parse(const json_t *load) {
    g_autoptr(step_graph) graph = step_graph_from_json(json_object_get(load, "graph"), "", NULL);
    return posed_at(graph, json_integer_value(json_object_get(load, "limit")));
}

static int64_t capacity_of(const graph_problem *made) {
    return made->limit == KNAP_LEAST_PEAK ? made->full_peak : made->limit;
}

static void add_to_digest(GChecksum *sum, int64_t whole) {
    int64_t portable = GINT64_TO_LE(whole);
    g_checksum_update(sum, (const guchar *)&portable, sizeof portable);
}

static void describe(const void *body, cell_spec *spec) {
    const graph_problem *made = body;
    const knap_graph *whole = &made->graph->whole;
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    add_to_digest(sum, made->limit);
    add_to_digest(sum, (int64_t)whole->forward_count);
    for (size_t i = 0; i < whole->operation_count; i++) {
        add_to_digest(sum, whole->operations[i].cost);
        add_to_digest(sum, whole->operations[i].scratch);
        add_to_digest(sum, (int64_t)whole->operations[i].read_count);
        for (size_t read = 0; read < whole->operations[i].read_count; read++) {
            add_to_digest(sum, (int64_t)whole->operations[i].reads[read]);
        }
    }
    for (size_t i = 0; i < whole->storage_count; i++) {
        add_to_digest(sum, whole->storages[i].bytes);
        add_to_digest(sum, (int64_t)whole->storages[i].writer);
        add_to_digest(sum, whole->storages[i].rule);
    }
    spec->problem_digest = interned("%.16s", g_checksum_get_string(sum));
    spec->items = (int64_t)whole->storage_count;
    spec->operations = (int64_t)whole->operation_count;
    spec->capacity = capacity_of(made);
    spec->setting = made->limit == KNAP_LEAST_PEAK ? LEAST_PEAK_WORD : NULL;
    spec->scale = NULL;
}

static totals evaluate(const void *body, const unsigned char *chosen, record *round) {
    const graph_problem *made = body;
    replay step = replay_plan(&made->graph->whole, chosen, NULL);
    if (round) {
        round->answer.extra_work = replay_extra_work(step);
    }
    int64_t value = made->limit == KNAP_LEAST_PEAK ? MAX(made->full_peak - step.peak, 0)
                                                   : step.forward_cost - step.added_cost;
    /* A plan that breaks a rule fits nothing. */
    int64_t peak = step.keeps_rules ? step.peak : INT64_MAX;
    return (totals){peak, value, peak <= capacity_of(made)};
}

static need forecast(const void *body, const contender *solver, int64_t threads) {
    (void)solver;
    (void)threads;
    const graph_problem *made = body;
    return (need){.seconds = SECONDS_PER_OPERATION * (double)made->graph->whole.operation_count};
}

static const char *reference(bool second) {
    return second ? NULL : EXACT_PLANNER;
}

static void free_body(void *body) {
    graph_problem *made = body;
    if (made) {
        step_graph_free(made->graph);
        g_free(made);
    }
}

/* That no plan fits is a result, as a refusal is. */
static knap_status solve(const void *body, const contender *ours, const knap_options *options,
                         unsigned char *chosen, knap_result *solved, record *round) {
    const graph_problem *asked = body;
    knap_graph_result planned = KNAP_GRAPH_RESULT_INIT;
    knap_status status =
        ours->planner(&asked->graph->whole, asked->limit, options, chosen, &planned);
    solved->bound = INT64_MAX;
    solved->work = planned.work;
    solved->peak_bytes = planned.peak_bytes;
    if (status == KNAP_OVER_LIMIT || status == KNAP_INVALID) {
        bool is_over = status == KNAP_OVER_LIMIT;
        round->counters.least_peak = is_over ? planned.peak : RECORD_UNKNOWN;
        record_fail(round, is_over ? OUTCOME_OUT_OF_MEMORY : OUTCOME_SKIPPED, "%s",
                    planner_fault(status, asked->limit, &planned));
    }
    return status;
}

static bool has_no_answer(const record *round) {
    return round->counters.least_peak != RECORD_UNKNOWN;
}

const problem_kind graph_kind = {
    .name = GRAPH_KIND,
    .serialise = serialise,
    .parse = parse,
    .describe = describe,
    .evaluate = evaluate,
    .forecast = forecast,
    .reference = reference,
    .free = free_body,
    .solve = solve,
    .has_no_answer = has_no_answer,
};
