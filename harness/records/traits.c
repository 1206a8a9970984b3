#include "traits.h"

#include "harness/base/intern.h"
#include "knap_ilp.h"

#include <glib.h>
#include <string.h>

#define PYTORCH_PREFIX "torch:"

/* A table solver takes at least a bit for each unit of capacity. The weights have no common
 * factor and do not all fit, so that it can take no short cut. */
static bool needs_a_table(const knap_solver *solver) {
    const int64_t weights[] = {400001, 500002, 600004};
    const int64_t values[] = {4, 5, 6};
    knap_problem problem = {G_N_ELEMENTS(weights), weights, values, 1000000};
    return knap_memory_needed(solver, &problem, NULL) >= (size_t)problem.capacity / 8;
}

/* Fixed, so that a solver looks the same in every run's figures. */
static int colour_of(const char *solver) {
    static const char *const coloured[SOLVER_COLOURS] = {"dp",   "hirschberg", "hirschberg-simd",
                                                         "core", "greedy",     "ilp"};
    for (size_t i = 0; i < G_N_ELEMENTS(coloured); i++) {
        if (g_str_equal(solver, coloured[i])) {
            return (int)i + 1;
        }
    }
    return 0;
}

/* The solver of ours that it is, or that is a port of it; NULL if there is none. */
static const knap_solver *counterpart(const char *solver) {
    bool is_pytorch = g_str_has_prefix(solver, PYTORCH_PREFIX);
    const char *name = is_pytorch ? solver + strlen(PYTORCH_PREFIX) : solver;
    const knap_solver *ilp = knap_ilp_solver();
    const knap_solver *ours =
        g_str_equal(name, knap_solver_name(ilp)) ? ilp : knap_find_solver(name);
    return ours && (!is_pytorch || knap_solver_alias(ours)) ? ours : NULL;
}

double precision_by_name(const char *solver) {
    const knap_solver *ours = counterpart(solver);
    return ours ? knap_solver_precision(ours) : 0;
}

solver_traits traits_by_name(const char *solver) {
    const knap_solver *ours = counterpart(solver);
    if (!ours) {
        return (solver_traits){0};
    }
    bool is_pytorch = g_str_has_prefix(solver, PYTORCH_PREFIX);
    bool has_table = needs_a_table(ours);
    return (solver_traits){
        .follows_capacity = has_table,
        .is_built_in = !is_pytorch,
        .is_pytorch = is_pytorch,
        .rounds_sizes = is_pytorch && has_table,
        .is_heuristic = knap_solver_precision(ours) >= 1,
        .is_default = !is_pytorch && ours == knap_default_solver(),
        .pytorch_function = intern(knap_solver_alias(ours)),
        .colour = colour_of(knap_solver_name(ours)),
    };
}

#define FLAG(name)                                                                                 \
    { #name, offsetof(solver_traits, name) }
static const struct {
    const char *key;
    size_t offset;
} flags[] = {FLAG(follows_capacity), FLAG(is_built_in), FLAG(is_pytorch),    FLAG(rounds_sizes),
             FLAG(is_heuristic),     FLAG(is_default),  FLAG(plans_for_peak)};

json_t *traits_to_json(solver_traits traits) {
    json_t *stored =
        json_pack("{ss* si}", "pytorch_function", traits.pytorch_function, "colour", traits.colour);
    for (size_t i = 0; i < G_N_ELEMENTS(flags); i++) {
        json_object_set_new(stored, flags[i].key,
                            json_boolean(G_STRUCT_MEMBER(bool, &traits, flags[i].offset)));
    }
    return stored;
}

void traits_store(json_t *context, const char *solver, solver_traits traits) {
    json_auto_t *update = json_pack("{s{so}}", "solvers", solver, traits_to_json(traits));
    json_object_update_recursive(context, update);
}

solver_traits traits_stored(const json_t *context, const char *solver) {
    json_t *stored = json_object_get(json_object_get(context, "solvers"), solver);
    solver_traits traits = traits_by_name(solver);
    for (size_t i = 0; i < G_N_ELEMENTS(flags); i++) {
        const json_t *flag = json_object_get(stored, flags[i].key);
        if (json_is_boolean(flag)) {
            G_STRUCT_MEMBER(bool, &traits, flags[i].offset) = json_is_true(flag);
        }
    }
    json_unpack(stored, "{s?s s?i}", "pytorch_function", &traits.pytorch_function, "colour",
                &traits.colour);
    /* The name goes into Python programs, so a file may give nothing but a name. */
    bool is_name =
        traits.pytorch_function && g_regex_match_simple("^\\w+\\z", traits.pytorch_function, 0, 0);
    traits.pytorch_function = is_name ? intern(traits.pytorch_function) : NULL;
    return traits;
}
