/* Prints the two tables of docs/core.md: what each rule buys, and `core` against plain halves.
 * Each ratio is of two times on one problem, taken in turns. Run nothing else meanwhile. */
#include "oracle.h"
#include "switches.h"

#include "core/core.h"
#include "generators/families.h"
#include "generators/problem.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    SEEDS = 5,
    /* A solve without a rule is stopped at this many times the time with it. */
    MOST_RATIO = 10
};

/* Short solves are repeated for this long, and the fastest counts. */
#define REPEATED_SECONDS 0.004

/* In place of a scale: the weights are tripled, one gets 2 more and the capacity 1. No set fills
 * it, and no bound shows that. */
static const char STUBBORN[] = "10000";

typedef struct problem_class {
    const char *family;
    int64_t items, capacity;
    const char *parameters, *scale;
} problem_class;

static const problem_class classes[] = {
    {"transformer", 0, -1, "{}", "exact"},
    {"moe", 300, -1, "{}", "exact"},
    {"paper", 50, -1, "{}", NULL},
    {"paper", 2000, 2920000000, "{}", NULL},
    {"paper", 200000, 2920000000, "{}", NULL},
    {"uncorrelated", 5000, -1, "{\"range\": 1e4}", NULL},
    {"weakly-correlated", 1000, -1, "{\"range\": 1e4}", NULL},
    {"strongly-correlated", 1000, -1, "{\"range\": 1e4}", NULL},
    {"inverse-strongly-correlated", 1000, -1, "{\"range\": 1e4}", NULL},
    {"almost-strongly-correlated", 1000, -1, "{\"range\": 1e4}", NULL},
    {"similar-weights", 5000, -1, "{\"range\": 1e4}", NULL},
    {"subset-sum", 1000, -1, "{\"range\": 1e4}", NULL},
    {"subset-sum", 1000, -1, "{\"range\": 1e10}", NULL},
    {"near-subset-sum", 200, -1, "{\"range\": 1e8}", NULL},
    {"spanner-strongly-correlated", 1000, -1, "{\"range\": 1e4}", NULL},
    {"spanner-uncorrelated", 5000, -1, "{\"range\": 1e4}", NULL},
    {"multiple-strongly-correlated", 1000, -1, "{\"range\": 1e4}", NULL},
    {"profit-ceiling", 1000, -1, "{\"range\": 1e4}", NULL},
    {"circle", 1000, -1, "{}", NULL},
    {"jooken", 800, 1000000, "{\"groups\": 6}", NULL},
    {"jooken", 800, 100000000, "{\"groups\": 10}", NULL},
    {"jooken", 800, 100000000, "{\"groups\": 6, \"epsilon\": 1e-4}", NULL},
    {"jooken", 600, 10000000000, "{\"groups\": 10}", NULL},
    {"subset-sum", 100, -1, "{}", STUBBORN}};
#define CLASS_COUNT G_N_ELEMENTS(classes)

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static double seconds_for(const knap_problem *whole, uint32_t rules_off, double limit,
                          knap_result *result) {
    g_autofree unsigned char *chosen = g_malloc(whole->count);
    knap_options options = KNAP_OPTIONS_INIT;
    options.time_limit = limit;
    switches.rules_off = rules_off;
    double least = INFINITY;
    for (const double end = now() + REPEATED_SECONDS; least == INFINITY || now() < end;) {
        const double start = now();
        knap_solve(&knap_core_solver, whole, &options, chosen, result);
        least = fmin(least, now() - start);
    }
    return least;
}

/* Adds the logarithm of each rule's ratio. */
static void measure_rules(const problem_class *kind, uint64_t seed, double *logs) {
    json_auto_t *parameters = json_loads(kind->parameters, 0, NULL);
    const family_request request = {kind->family, kind->items, kind->capacity, seed, parameters};
    g_autoptr(instance) source = family_generate(&request, NULL);
    g_autoptr(problem) made = problem_make(source, NULL, kind->scale, NULL);
    knap_problem whole = made->whole;
    g_autofree int64_t *tripled = g_new(int64_t, whole.count);
    if (kind->scale == STUBBORN) {
        for (size_t i = 0; i < whole.count; i++) {
            tripled[i] = 3 * whole.weights[i] + (i == 0 ? 2 : 0);
        }
        whole = (knap_problem){whole.count, tripled, tripled, 3 * whole.capacity + 1};
    }
    knap_result result = KNAP_RESULT_INIT;
    memset(switches.asked, 0, sizeof switches.asked);
    seconds_for(&whole, 0, 0, &result);
    const switchboard reached = switches;
    for (size_t rule = 0; rule < CORE_RULE_COUNT; rule++) {
        if (reached.asked[rule]) {
            const double with = seconds_for(&whole, 0, DBL_MAX, &result);
            const double without = seconds_for(&whole, 1U << rule, MOST_RATIO * with, &result);
            logs[rule] += log(fmin(without / with, MOST_RATIO)) / SEEDS;
        }
    }
}

static void print_class(size_t index, double logarithm) {
    const problem_class *kind = &classes[index];
    printf(" %.2f, `%s` (class %zu) |", exp(logarithm), kind->family, index + 1);
}

static void print_rules(void) {
    static double logs[CLASS_COUNT][CORE_RULE_COUNT];
    for (size_t i = 0; i < CLASS_COUNT * SEEDS; i++) {
        measure_rules(&classes[i / SEEDS], 1 + i % SEEDS, logs[i / SEEDS]);
    }
    printf("Time without a rule over time with it, up to %d\n\n", MOST_RATIO);
    puts("| Rule | All classes | At best | At worst |\n|---|---|---|---|");
    for (size_t rule = 0; rule < CORE_RULE_COUNT; rule++) {
        size_t best = 0, worst = 0;
        double sum = 0;
        for (size_t i = 0; i < CLASS_COUNT; i++) {
            sum += logs[i][rule];
            best = logs[i][rule] > logs[best][rule] ? i : best;
            worst = logs[i][rule] < logs[worst][rule] ? i : worst;
        }
        printf("| `%s` | %.2f |", rule_names[rule], exp(sum / (double)G_N_ELEMENTS(classes)));
        print_class(best, logs[best][rule]);
        print_class(worst, logs[worst][rule]);
        puts("");
    }
}

/* False if the two disagree. */
static bool print_halves(int bits, int noise, guint32 seed) {
    enum {
        COUNT = 50
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    knap_point items[COUNT];
    int64_t weights[COUNT], values[COUNT];
    knap_problem whole = {COUNT, weights, values, 0};
    for (size_t i = 0; i < COUNT; i++) {
        weights[i] =
            (int64_t)(((uint64_t)g_rand_int(random) << 32 | g_rand_int(random)) >> (64 - bits)) + 1;
        values[i] = weights[i] + g_rand_int_range(random, 0, noise + 1);
        items[i] = (knap_point){weights[i], values[i]};
        whole.capacity += weights[i] / 2;
    }
    size_t bytes = 0;
    const double start = now();
    const int64_t optimum = optimum_by_halves(items, COUNT, whole.capacity, &bytes);
    const double seconds = now() - start;
    knap_result result = KNAP_RESULT_INIT;
    const double ours = seconds_for(&whole, 0, 0, &result);
    printf("| %d | %d | %.2f s, %.0f MB | %.2f s, %.0f MB |\n", bits, noise, ours,
           (double)result.peak_bytes / 1e6, seconds, (double)bytes / 1e6);
    return result.value == optimum && result.bound == optimum;
}

int main(void) {
    print_rules();
    puts("\n| Bits in 50 weights | Noise in the values | `core` | Plain halves "
         "|\n|---|---|---|---|");
    bool agree = true;
    for (guint32 seed = 1; seed <= 6; seed++) {
        agree &= seed <= 3 ? print_halves(56, 0, seed) : print_halves(40, 100, seed);
    }
    return agree ? EXIT_SUCCESS : EXIT_FAILURE;
}
