#include "step_problem.h"

#include "graph_problem.h"
#include "harness/stats/summary.h"
#include "harness/stats/values.h"

#include <math.h>

/* On the nominal machine of run/pace.h. */
#define STEP_SECONDS 0.5
#define TRACING_SECONDS 10.0
#define INDUCTOR_SECONDS 40.0

static any_problem posed_as(step_problem asked) {
    step_problem made = {intern(asked.model), intern(asked.backend), intern(asked.setting)};
    return (any_problem){&step_kind, g_memdup2(&made, sizeof made), 0};
}

static double budget_of(const char *setting) {
    number budget;
    return number_parse(setting, &budget) && budget.real >= 0 && budget.real <= 1 ? budget.real
                                                                                  : NAN;
}

any_problem step_problem_new(step_problem asked, GError **error) {
    if (isnan(budget_of(asked.setting)) && !g_str_equal(asked.setting, LEAST_PEAK_WORD) &&
        !g_str_equal(asked.setting, "layers") && !g_str_equal(asked.setting, "twice")) {
        fail(error, "a step's budget is a share from 0 to 1, layers, twice or min, not '%s'",
             asked.setting);
        return (any_problem){.kind = &step_kind};
    }
    return posed_as(asked);
}

static json_t *serialise(const void *body, bool for_outside_solver) {
    (void)for_outside_solver;
    const step_problem *made = body;
    return json_pack("{ss ss ss}", "model", made->model, "backend", made->backend, "setting",
                     made->setting);
}

static any_problem parse(const json_t *load) {
    step_problem asked = {0};
    json_unpack((json_t *)load, "{ss ss ss}", "model", &asked.model, "backend", &asked.backend,
                "setting", &asked.setting);
    return posed_as(asked);
}

static void describe(const void *body, cell_spec *spec) {
    const step_problem *made = body;
    g_autofree char *all = g_strjoin("\n", made->model, made->backend, made->setting, NULL);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, all, -1);
    spec->problem_digest = interned("%.16s", digest);
    spec->items = spec->capacity = 0;
    spec->backend = made->backend;
    spec->setting = made->setting;
    spec->budget = budget_of(made->setting);
    spec->scale = NULL;
}

/* The set is empty, and the measured peak is what must fit. */
static totals evaluate(const void *body, const unsigned char *chosen, record *round) {
    (void)body;
    (void)chosen;
    return (totals){.fits = !round || round->counters.step_limit == RECORD_UNKNOWN ||
                            round->counters.step_peak <= round->counters.step_limit};
}

static need forecast(const void *body, const contender *solver, int64_t threads) {
    (void)solver;
    const step_problem *made = body;
    bool builds_kernels = g_str_equal(made->backend, "inductor");
    return (need){.seconds = STEP_SECONDS / (double)threads,
                  .load_seconds = builds_kernels ? INDUCTOR_SECONDS : TRACING_SECONDS};
}

static const char *reference(bool second) {
    (void)second;
    return NULL;
}

static void note_real(const json_t *reply, const char *key, double *real) {
    const json_t *value = json_object_get(reply, key);
    *real = json_is_number(value) ? json_number_value(value) : *real;
}

static void note_time_ratios(const json_t *ratios, record *result) {
    g_autoptr(GArray) logs = values_new();
    for (size_t i = 0; i < json_array_size(ratios); i++) {
        double each = log(json_number_value(json_array_get(ratios, i)));
        g_array_append_vals(logs, &each, isfinite(each));
    }
    ratio paired = ratio_of_logs(logs);
    result->counters.paired_ratio = paired.estimate;
    result->counters.paired_ratio_low = paired.low;
    result->counters.paired_ratio_high = paired.high;
}

static void note_loaded(const json_t *reply, record *result) {
    note_count(reply, "step_peak", &result->counters.step_peak);
    note_count(reply, "step_limit", &result->counters.step_limit);
    note_real(reply, "compile_seconds", &result->counters.compile_seconds);
    note_real(reply, "gradient_error", &result->counters.gradient_error);
    note_real(reply, "extra_work", &result->answer.extra_work);
    note_time_ratios(json_object_get(reply, "time_ratios"), result);
}

const problem_kind step_kind = {
    .name = STEP_KIND,
    .serialise = serialise,
    .parse = parse,
    .describe = describe,
    .evaluate = evaluate,
    .forecast = forecast,
    .reference = reference,
    .free = g_free,
    .note_loaded = note_loaded,
};
