#include "pace.h"

#include "generators/families.h"
#include "harness/base/process.h"
#include "harness/plan/machine.h"
#include "harness/records/timings.h"
#include "harness/worker/heap.h"
#include "harness/worker/touch.h"
#include "runner.h"

#include <math.h>

/* Rows of 48 MB, which no cache holds several of. */
#define PILOT_ITEMS 6
#define PILOT_CAPACITY 12000000
/* Google Benchmark's bookkeeping, the check and the sample's way to the journal. */
#define SECONDS_PER_REPETITION 3e-5
#define SECONDS_PER_REQUEST 6e-3      /* to a shared worker, with the reference's answer */
#define PYTORCH_SECONDS_PER_ITEM 4e-5 /* its loops over the items are in Python */
#define UNKNOWN_SOLVE_SECONDS 0.01    /* of a solver that is no heuristic and not libknap's */
/* A larger block goes back to the kernel when it is freed. */
#define JEMALLOC_KEEPS_BYTES (8 << 20)
/* Much of a cell's memory was used a moment ago by the cell before it; see touch.h. */
#define COLD_SHARE 0.4

typedef struct pace {
    double small, huge; /* seconds to touch a GB */
    double cold;        /* what memory that has lain free adds to those */
    bool huge_by_default;
    double start, pytorch_start;
    bool lacks_pytorch;
    GHashTable *factors; /* of `double`, by solver name: its time over the nominal one */
} pace;

static const pace nominal = {.small = 0.5, .huge = 0.1, .start = 0.03, .pytorch_start = 2};
static pace measured;

static bool is_touched(const cell *entry) {
    return g_str_equal(entry->spec.pages, "touched");
}

static double touch_cost(const pace *rates, const cell *entry) {
    bool huge = g_str_equal(entry->spec.pages, "default") ? rates->huge_by_default
                                                          : g_str_equal(entry->spec.pages, "huge");
    return is_touched(entry) ? 0 : huge ? rates->huge : rates->small;
}

static double solve_seconds(const pace *rates, const cell *entry) {
    const solver_traits *traits = &entry->record->traits;
    const double *factor =
        rates->factors ? g_hash_table_lookup(rates->factors, entry->spec.solver) : NULL;
    bool is_fresh = (entry->spec.fresh_memory && traits->follows_capacity) ||
                    entry->need.bytes > JEMALLOC_KEEPS_BYTES;
    bool is_known =
        entry->need.bytes > 0 || traits->is_heuristic || knap_find_solver(entry->spec.solver);
    return entry->need.seconds * (factor ? *factor : 1) + (is_known ? 0 : UNKNOWN_SOLVE_SECONDS) +
           (is_fresh ? entry->need.touched / 1e9 * touch_cost(rates, entry) : 0) +
           (traits->is_pytorch ? PYTORCH_SECONDS_PER_ITEM * (double)entry->spec.items : 0);
}

static double round_seconds(const pace *rates, const cell *entry, int64_t memory_limit) {
    const cell_spec *spec = &entry->spec;
    if (entry->solver->traits.is_pytorch && rates->lacks_pytorch) {
        return 0;
    }
    double start = spec->shared_worker                ? SECONDS_PER_REQUEST
                   : entry->solver->traits.is_pytorch ? rates->pytorch_start
                                                      : rates->start;
    if (memory_limit > 0 && entry->need.bytes > (size_t)memory_limit) {
        return start;
    }
    double solve = fmin(solve_seconds(rates, entry), spec->time_limit);
    double repetitions =
        spec->once ? 0 : (double)spec->planned_repetitions / (double)spec->planned_rounds;
    repetitions = fmin(
        repetitions, fmax(spec->round_seconds / solve, isnan(spec->round_seconds) ? INFINITY : 1));
    size_t warmed = touch_warm_up_bytes(entry->need.bytes, (size_t)memory_limit);
    double held = (double)MAX(entry->need.bytes, spec->probe_memory ? warmed : 0) / 1e9;
    double probes = held * rates->huge + 2 * TOUCH_PROBE_BYTES / 1e9 * touch_cost(rates, entry);
    return start + entry->need.load_seconds + held * rates->cold +
           (spec->probe_memory || is_touched(entry) ? probes : 0) + solve +
           repetitions * (solve + SECONDS_PER_REPETITION);
}

double pace_round_seconds(const cell *entry) {
    return round_seconds(measured.factors ? &measured : &nominal, entry,
                         entry->record->memory_limit);
}

double pace_seconds(const GPtrArray *cells) {
    double seconds = 0;
    FOR_EACH(const cell, entry, cells) {
        seconds += pace_round_seconds(entry) * (double)record_rounds_left(entry->record);
    }
    return seconds;
}

double nominal_seconds(const cell *entry) {
    return round_seconds(&nominal, entry, entry->spec.asked_memory_limit) *
           (double)entry->spec.planned_rounds;
}

static void measure_memory(void) {
    measured = nominal;
    measured.factors = g_hash_table_new(NULL, NULL);
    double first = touch_memory(2 * TOUCH_PROBE_BYTES, "huge");
    if (!isnan(first)) {
        measured.huge = touch_memory(TOUCH_PROBE_BYTES, "huge");
        measured.small = touch_memory(TOUCH_PROBE_BYTES, "small");
        measured.cold = COLD_SHARE * fmax(first - measured.huge, 0);
    }
    g_autofree char *mode = machine_page_mode();
    measured.huge_by_default = g_str_equal(mode, "always");
}

static void learn(const cell *entry, double whole_round) {
    double solve = median_seconds(entry->record);
    double *factor = g_new(double, 1);
    double computing = solve - entry->need.touched / 1e9 * measured.huge;
    *factor = isnan(solve) ? 1 : fmax(computing, solve / 4) / entry->need.seconds;
    g_hash_table_insert(measured.factors, (char *)entry->spec.solver, factor);
    if (entry->solver->traits.is_pytorch) {
        measured.lacks_pytorch = entry->record->status == OUTCOME_SKIPPED;
        double rest = pace_round_seconds(entry) - measured.pytorch_start;
        measured.pytorch_start = fmax(whole_round - rest, nominal.pytorch_start / 2);
    }
}

bool pace_pilot(const GPtrArray *contenders, GError **error) {
    if (!heap_is_measured()) {
        return true; /* a sanitizer's times say nothing of the machine */
    }
    if (!measured.factors) {
        measure_memory();
    }
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    FOR_EACH(const contender, solver, contenders) {
        bool is_shipped = !solver->command || g_str_has_prefix(solver->name, "torch:");
        if (is_shipped && traits_by_name(solver->name).follows_capacity &&
            !g_hash_table_contains(measured.factors, intern(solver->name))) {
            g_ptr_array_add(names, solver->name);
        }
    }
    g_ptr_array_add(names, NULL);
    plan_entry pilot = {.name = "pilot",
                        .group = "pilot",
                        .label = "pilot",
                        .solvers = (const char *const *)names->pdata,
                        .how = {.once = true, .probe_memory = true, .pages = "huge"}};
    g_autoptr(instance) source =
        family_generate(&(family_request){"paper", PILOT_ITEMS, PILOT_CAPACITY, 1, NULL}, error);
    g_autoptr(plan) work = source ? plan_new(&(plan_options){0}, error) : NULL;
    g_autoptr(runner) worker = work && plan_add_instance(work, &pilot, source, error)
                                   ? runner_new(work, NULL, error)
                                   : NULL;
    if (!worker) {
        return false;
    }
    FOR_EACH(cell, entry, work->cells) {
        double start = monotonic_seconds();
        g_auto(round_result) round = {0};
        if (!runner_measure(worker, entry, &round, error)) {
            return false;
        }
        record_absorb(entry->record, g_steal_pointer(&round.fresh));
        learn(entry, monotonic_seconds() - start);
    }
    return true;
}
