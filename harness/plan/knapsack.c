/* The 0/1 knapsack as a kind of problem. Its body is a `problem`. */
#include "problem_kind.h"

#include <float.h>
#include <math.h>

/* The nominal machine of run/pace.h. */
#define SECONDS_PER_BYTE_MOVED 7e-11
#define CACHE_BYTES 2e6
#define CACHED_SHARE 0.3 /* of that time, for rows that stay in the cache */
#define SECONDS_PER_ITEM 1e-7

any_problem knapsack_problem(problem *made) {
    return (any_problem){&knapsack_kind, made, made ? made->whole.count : 0};
}

static json_t *serialise(const void *body, bool for_outside_solver) {
    const problem *made = body;
    json_t *weights = json_array();
    json_t *values = json_array();
    json_t *memory = json_array();
    for (size_t i = 0; i < made->whole.count; i++) {
        json_array_append_new(weights, json_integer(made->whole.weights[i]));
        json_array_append_new(values, json_integer(made->whole.values[i]));
        json_array_append_new(memory,
                              for_outside_solver ? json_real(made->source->memory[i]) : NULL);
    }
    return json_pack("{so so sI so}", "weights", weights, "values", values, "capacity",
                     (json_int_t)made->whole.capacity, "memory", memory);
}

static int64_t *integers_at(const json_t *load, const char *key) {
    const json_t *list = json_object_get(load, key);
    int64_t *integers = g_new(int64_t, json_array_size(list) + 1);
    for (size_t i = 0; i < json_array_size(list); i++) {
        integers[i] = json_integer_value(json_array_get(list, i));
    }
    return integers;
}

static any_problem parse(const json_t *load) {
    problem made = {.whole = {json_array_size(json_object_get(load, "weights")),
                              integers_at(load, "weights"), integers_at(load, "values"),
                              json_integer_value(json_object_get(load, "capacity"))}};
    return knapsack_problem(g_memdup2(&made, sizeof made));
}

static void describe(const void *body, cell_spec *spec) {
    const problem *made = body;
    const knap_problem *whole = &made->whole;
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    for (size_t i = 0; i <= whole->count; i++) {
        bool last = i == whole->count;
        int64_t pair[] = {GINT64_TO_LE(last ? whole->capacity : whole->weights[i]),
                          GINT64_TO_LE(last ? 0 : whole->values[i])};
        g_checksum_update(sum, (const guchar *)pair, sizeof pair);
    }
    spec->problem_digest = interned("%.16s", g_checksum_get_string(sum));
    spec->items = (int64_t)whole->count;
    spec->capacity = whole->capacity;
    spec->budget = made->budget;
    spec->known_optimum = made->optimum.value == NO_OPTIMUM ? RECORD_UNKNOWN : made->optimum.value;
    spec->known_set = made->optimum.has_set;
    spec->scale = spec->scale ? spec->scale : interned("%.15g", made->scale);
}

static totals evaluate(const void *body, const unsigned char *chosen, record *round) {
    const problem *made = body;
    __int128 weight = 0;
    __int128 value = 0;
    for (size_t i = 0; i < made->whole.count; i++) {
        weight += chosen[i] ? made->whole.weights[i] : 0;
        value += chosen[i] ? made->whole.values[i] : 0;
    }
    if (round) {
        cell_answer *answer = &round->answer;
        size_t random = problem_random_recomputed(made, chosen);
        answer->random_recomputed = random ? (int64_t)random : RECORD_UNKNOWN;
        answer->real_excess = problem_real_excess(made, chosen);
    }
    return (totals){(int64_t)MIN(weight, INT64_MAX), (int64_t)CLAMP(value, INT64_MIN, INT64_MAX),
                    weight <= made->whole.capacity};
}

static need forecast(const void *body, const contender *solver, int64_t threads) {
    const knap_problem *whole = &((const problem *)body)->whole;
    knap_options options = KNAP_OPTIONS_INIT;
    options.threads = (int)threads;
    size_t bytes = knap_memory_needed(solver->solver, whole, &options);
    double items = (double)whole->count;
    if (bytes == 0 || knap_solver_precision(solver->solver) >= 1) {
        return (need){bytes, items * SECONDS_PER_ITEM, (double)bytes, 0};
    }
    double row = 4 * (double)whole->capacity;
    double moved = 0;
    double touched = (double)bytes;
    if (knap_solver_precision(solver->solver) > 0) {
        /* The float32 passes, in rows read or written. A whole table takes 3 for each item, to
         * clear and copy, and 7 to update, with two temporaries. Rolling rows take 5 to update,
         * which halving nearly doubles, and 12 and a temporary at each depth, to split. */
        bool is_whole_table = (double)bytes > (items + 1) * row * 1.001 && items > 4;
        double updated = items * items / (items + 2);
        double depth = log2(items + 1);
        moved = row * (is_whole_table ? 3 * items + 7 * updated : 9 * updated + 12 * depth);
        touched += row * (is_whole_table ? 2 * updated - 2 : depth - 1);
    } else {
        /* One integer row or two, updated in place where it matters. More threads may only wait for
         * memory. */
        row = fmax((double)bytes / 2, fmin((double)bytes, row));
        moved = 0.8 * items * row;
    }
    double seconds = moved * SECONDS_PER_BYTE_MOVED * (row < CACHE_BYTES ? CACHED_SHARE : 1);
    return (need){bytes, seconds + items * SECONDS_PER_ITEM, touched, 0};
}

static const char *reference(bool second) {
    const knap_solver *solver = knap_default_solver();
    for (size_t i = 0;
         second && (solver == knap_default_solver() || knap_solver_precision(solver) > 0); i++) {
        solver = knap_solver_at(i);
    }
    return knap_solver_name(solver);
}

static any_problem unrounded(const void *body) {
    const problem *made = body;
    g_autofree char *budget = g_strdup_printf("%.17g", made->budget);
    return knapsack_problem(problem_make(made->source, budget, "exact", NULL));
}

static knap_status solve(const void *body, const contender *ours, const knap_options *options,
                         unsigned char *chosen, knap_result *solved, record *round G_GNUC_UNUSED) {
    return knap_solve(ours->solver, &((const problem *)body)->whole, options, chosen, solved);
}

/* No cell of a float32 table is worth more than the best set, so all are exact if that is. */
static bool is_exact_here(const void *body, const contender *solver, int64_t value) {
    const knap_problem *whole = &((const problem *)body)->whole;
    uint64_t bits = UINT64_C(1) << 62;
    for (size_t i = 0; i < whole->count; i++) {
        bits |= (uint64_t)MAX(whole->values[i], 0);
    }
    bool is_float_table = solver->traits.follows_capacity || solver->traits.rounds_sizes;
    return is_float_table && value >> __builtin_ctzll(bits) < INT64_C(1) << FLT_MANT_DIG;
}

const problem_kind knapsack_kind = {
    .name = KNAPSACK_KIND,
    .serialise = serialise,
    .parse = parse,
    .describe = describe,
    .evaluate = evaluate,
    .forecast = forecast,
    .reference = reference,
    .free = (GDestroyNotify)problem_free,
    .solve = solve,
    .is_exact_here = is_exact_here,
    .unrounded = unrounded,
};
