#include "plan.h"

#include "generators/suggest.h"
#include "harness/base/escape.h"
#include "harness/records/ledger.h"
#include "harness/records/results.h"
#include "machine.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* Where the user names neither solvers nor repetitions, no solve and no round takes much longer. */
#define BRIEF_SECONDS 0.5

static const method standard_method = {.repetitions = 1000,
                                       .rounds = 10,
                                       .threads = 1,
                                       .pages = "default",
                                       .memory_limit = RECORD_UNKNOWN,
                                       .time_limit = 600};

static void cell_free(void *data) {
    record_free(((cell *)data)->record);
    g_free(data);
}

static void contest_free(void *data) {
    contest *rivals = data;
    any_problem_clear(&rivals->posed);
    g_ptr_array_unref(rivals->cells);
    g_free(rivals);
}

void plan_free(plan *work) {
    if (work) {
        g_ptr_array_unref(work->records);
        g_ptr_array_unref(work->cells);
        g_ptr_array_unref(work->contests);
        g_ptr_array_unref(work->instances);
        g_ptr_array_unref(work->offered_groups);
        g_ptr_array_unref(work->contenders);
        g_hash_table_unref(work->contests_by_name);
        json_decref(work->context);
        g_free(work);
    }
}

static bool read_isa_mask(knap_isa *isa, GError **error) {
    const char *wanted = g_getenv("KNAPBENCH_ISA");
    const char *names[KNAP_ISA_AVX512 + 2] = {0};
    for (*isa = KNAP_ISA_BEST; *isa <= KNAP_ISA_AVX512; ++*isa) {
        names[*isa] = knap_isa_name(*isa);
        if (!wanted || !*wanted || strcmp(wanted, names[*isa]) == 0) {
            return true;
        }
    }
    return fail_unknown(error, "KNAPBENCH_ISA", wanted, names);
}

plan *plan_new(const plan_options *options, GError **error) {
    GPtrArray *contenders = contenders_new(options->externals, error);
    if (!contenders) {
        return NULL;
    }
    const char *name = NULL;
    json_t *text = NULL;
    json_object_foreach(options->own_solvers, name, text) {
        contenders_add_own(contenders, name, json_string_value(text), options->checkout);
    }
    g_autoptr(plan) work = g_new0(plan, 1);
    work->contenders = contenders;
    work->cells = g_ptr_array_new_with_free_func(cell_free);
    work->contests = g_ptr_array_new_with_free_func(contest_free);
    work->instances = g_ptr_array_new_with_free_func((GDestroyNotify)instance_free);
    work->offered_groups = g_ptr_array_new_with_free_func(g_free);
    work->contests_by_name = g_hash_table_new(NULL, NULL);
    work->records = g_ptr_array_new();
    work->context = json_pack("{s{}}", LEDGER_KEY);
    work->options = *options;
    work->spare_memory = options->machine_memory ? machine_spare_of(options->machine_memory)
                                                 : machine_spare_memory();
    return read_isa_mask(&work->max_isa, error) ? g_steal_pointer(&work) : NULL;
}

const char *const page_kinds[] = {"default", "small", "huge", "touched", NULL};

#define FIRST_SET(field)                                                                           \
    (user->field ? user->field : suite->field ? suite->field : standard_method.field)

/* The user's settings come before the suite's, and those before the standard ones. */
static record *describe(const plan *work, const plan_entry *entry, any_problem posed) {
    const method *user = &work->options.how;
    const method *suite = &entry->how;
    bool counted = user->repetitions > 0;
    bool may_stop = suite->stop_above > 0 && !counted && !user->rounds && !work->options.solvers;
    record *common = record_new();
    cell_spec *spec = &common->spec;
    *spec = (cell_spec){.group = intern(entry->group),
                        .role = intern(entry->role),
                        .kind = intern(posed.kind->name),
                        .label = intern(entry->label),
                        .problem_class = intern(entry->problem_class),
                        .known_optimum = RECORD_UNKNOWN,
                        .divisor = entry->divisor,
                        .seed = entry->seed,
                        .operations = RECORD_UNKNOWN,
                        .scale = intern(work->options.scale ? work->options.scale : entry->scale),
                        .threads = FIRST_SET(threads),
                        .pages = intern(FIRST_SET(pages)),
                        .max_isa = work->max_isa ? knap_isa_name(work->max_isa) : NULL,
                        .round_seconds =
                            counted || suite->round_seconds == 0 ? NAN : suite->round_seconds,
                        .once = user->once || (suite->once && !counted),
                        .shared_worker = suite->shared_worker && !counted,
                        .audit = suite->audit,
                        .stop_below = may_stop ? suite->stop_below : NAN,
                        .stop_above = may_stop ? suite->stop_above : NAN,
                        .counts_instructions = user->instructions,
                        .fresh_memory = suite->fresh_memory,
                        .probe_memory = suite->probe_memory,
                        .asked_memory_limit = FIRST_SET(memory_limit),
                        .time_limit = FIRST_SET(time_limit)};
    spec->planned_repetitions = user->once   ? 1
                                : spec->once ? MAX(suite->rounds, 1)
                                             : FIRST_SET(repetitions);
    spec->planned_rounds = MIN(FIRST_SET(rounds), spec->planned_repetitions);
    posed.kind->describe(posed.body, spec);
    int64_t total = work->options.machine_memory ? work->options.machine_memory : machine_memory();
    /* The default is a share of the total, so that it is the same from run to run. */
    int64_t wanted = spec->asked_memory_limit > 0 ? spec->asked_memory_limit : total / 4 * 3;
    common->memory_limit = MIN(wanted, work->spare_memory);
    common->finished_rounds = 0;
    record_fail(common, OUTCOME_SKIPPED, "not run yet");
    return common;
}

/* Whether the contest can hold these cells without taking one of them for a different one. */
static bool has_room(const contest *rivals, GPtrArray *solvers, const record *common) {
    json_auto_t *settings = record_fields(common, ROLE_SETTINGS);
    FOR_EACH(const cell, entry, rivals->cells) {
        json_auto_t *taken = record_fields(entry->record, ROLE_SETTINGS);
        if (entry->spec.problem_digest != common->spec.problem_digest ||
            (g_ptr_array_find(solvers, entry->solver, NULL) && !json_equal(settings, taken))) {
            return false;
        }
    }
    return true;
}

/* Takes the problem, and sets the name in `common` that the contest goes by. */
static contest *contest_for(plan *work, const char *name, any_problem posed, GPtrArray *solvers,
                            record *common) {
    contest *rivals = NULL;
    common->spec.instance = intern(name);
    for (size_t copy = 2;
         (rivals = g_hash_table_lookup(work->contests_by_name, common->spec.instance)); copy++) {
        /* Files of the user's that repeat a problem still get an answer each. */
        if (strcmp(common->spec.group, PLAN_FILES_GROUP) != 0 &&
            has_room(rivals, solvers, common)) {
            any_problem_clear(&posed);
            return rivals;
        }
        common->spec.instance = interned("%s#%zu", name, copy);
    }
    rivals = g_memdup2(&(contest){.posed = posed, .cells = g_ptr_array_new()}, sizeof *rivals);
    g_ptr_array_add(work->contests, rivals);
    g_hash_table_insert(work->contests_by_name, (char *)common->spec.instance, rivals);
    return rivals;
}

static cell *find_cell(const contest *rivals, const contender *solver) {
    FOR_EACH(cell, entry, rivals->cells) {
        if (entry->solver == solver) {
            return entry;
        }
    }
    return NULL;
}

static void add_cell(plan *work, contest *rivals, const contender *solver, const record *common,
                     need forecast) {
    if (find_cell(rivals, solver)) {
        return;
    }
    record *result = record_copy(common);
    result->spec.solver = intern(solver->name);
    result->spec.name = interned("%s/%s", solver->name, common->spec.instance);
    result->traits = solver->traits;
    cell *entry =
        g_memdup2((&(cell){result->spec, result, solver, rivals, forecast, NULL}), sizeof *entry);
    g_ptr_array_add(work->cells, entry);
    g_ptr_array_add(work->records, result);
    g_ptr_array_add(rivals->cells, entry);
}

static void note_missing(const plan *work, const contender *solver) {
    json_auto_t *update = json_pack("{s{sb}}", NOT_INSTALLED_KEY, solver->name, true);
    json_object_update_recursive(work->context, update);
}

/* The named solvers and, unless the user named them, every external one. NULL on error. */
static GPtrArray *choose_solvers(const plan *work, const plan_entry *entry, const char *kind,
                                 GError **error) {
    char **named = work->options.solvers;
    g_autoptr(GPtrArray) solvers = g_ptr_array_new();
    for (const char *const *name = named ? (const char *const *)named : entry->solvers; *name;
         name++) {
        const contender *solver = contenders_choose(work->contenders, *name, error);
        if (!solver) {
            return NULL;
        }
        if (solver->kind && !g_str_equal(solver->kind, kind)) {
            fail(error, "the solver %s takes a %s, and %s is a %s", solver->name, solver->kind,
                 entry->name, kind);
            return NULL;
        }
        if (!named && work->omits_missing_solvers && contender_is_missing(solver)) {
            note_missing(work, solver);
        } else {
            g_ptr_array_add(solvers, (void *)solver);
        }
    }
    for (size_t i = 0; !named && i < work->contenders->len; i++) {
        contender *solver = work->contenders->pdata[i];
        if (solver->is_external) {
            g_ptr_array_add(solvers, solver);
        }
    }
    return g_steal_pointer(&solvers);
}

bool plan_add(plan *work, const plan_entry *entry, any_problem posed, GError **error) {
    const plan_options *user = &work->options;
    g_autoptr(GPtrArray) solvers =
        posed.body ? choose_solvers(work, entry, posed.kind->name, error) : NULL;
    if (!solvers || solvers->len == 0) {
        any_problem_clear(&posed);
        return solvers != NULL;
    }
    g_autoptr(record) common = describe(work, entry, posed);
    bool brief =
        entry->by_default && !user->solvers && !user->how.repetitions && !common->spec.once;
    common->spec.round_seconds = brief ? BRIEF_SECONDS : common->spec.round_seconds;
    contest *rivals = contest_for(work, entry->name, posed, solvers, common);
    FOR_EACH(const contender, solver, solvers) {
        need forecast = posed.kind->forecast(rivals->posed.body, solver, common->spec.threads);
        if (!brief || forecast.seconds <= BRIEF_SECONDS || forecast.bytes == 0) {
            add_cell(work, rivals, solver, common, forecast);
            continue;
        }
        g_autofree char *shown = printable(common->spec.instance);
        fprintf(
            stderr,
            "%s is left out for %s: at this capacity one solve would take about %.2g s. Name it "
            "with --solver to run it, or lower the capacity with --scale.\n",
            solver->name, shown, forecast.seconds);
    }
    if (!isnan(common->spec.stop_above) && solvers->len > 1) {
        find_cell(rivals, solvers->pdata[1])->baseline = find_cell(rivals, solvers->pdata[0]);
    }
    return true;
}

bool plan_add_instance(plan *work, const plan_entry *entry, const instance *source,
                       GError **error) {
    const plan_options *user = &work->options;
    problem *made = problem_make(source, user->budget ? user->budget : entry->budget,
                                 user->scale ? user->scale : entry->scale, error);
    return plan_add(work, entry, knapsack_problem(made), error);
}

bool plan_add_graph(plan *work, const plan_entry *entry, step_graph *graph, GError **error) {
    const char *peak = work->options.budget ? work->options.budget : entry->budget;
    return plan_add(work, entry, graph_problem_new(graph, peak ? peak : LEAST_PEAK_WORD, error),
                    error);
}

void plan_keep_cells(plan *work, GPtrArray *names) {
    for (guint i = work->cells->len; i-- > 0;) {
        cell *entry = work->cells->pdata[i];
        entry->baseline = NULL;
        if (!g_ptr_array_find(names, entry->spec.name, NULL)) {
            g_ptr_array_remove(entry->contest->cells, entry);
            g_ptr_array_remove_index(work->records, i);
            g_ptr_array_remove_index(work->cells, i);
        }
    }
}

char *plan_digest(const plan *work) {
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    FOR_EACH(const cell, entry, work->cells) {
        json_auto_t *identity = record_fields(&(record){.spec = entry->spec}, ROLE_IDENTITY);
        json_object_set_new(identity, "summary", json_string(entry->solver->summary));
        g_autofree char *text = json_dumps(identity, JSON_COMPACT);
        g_checksum_update(sum, (const guchar *)text, -1);
    }
    return g_strndup(g_checksum_get_string(sum), 16);
}

/* What is left is shared among the rounds that are left, which makes up for a lost round. */
int64_t cell_round_repetitions(const cell *entry) {
    const cell_spec *spec = &entry->spec;
    int64_t most = (spec->planned_repetitions + spec->planned_rounds - 1) / spec->planned_rounds;
    int64_t rounds = spec->planned_rounds - entry->record->finished_rounds;
    int64_t left = spec->planned_repetitions - entry->record->samples->len;
    return spec->once ? 0 : rounds > 0 ? CLAMP((left + rounds - 1) / rounds, 1, most) : most;
}

cell cell_aside(const cell *origin, const contender *solver, contest *rivals) {
    cell aside = {
        .spec = origin->spec, .record = record_new(), .solver = solver, .contest = rivals};
    aside.spec.solver = intern(solver->name);
    aside.spec.once = aside.spec.shared_worker = true;
    aside.spec.audit = aside.spec.probe_memory = false;
    aside.spec.threads = 1;
    rivals->posed.kind->describe(rivals->posed.body, &aside.spec);
    record_take(aside.record, origin->record, ROLE_PROGRESS);
    aside.record->traits = origin->record->traits;
    aside.record->status = OUTCOME_SKIPPED;
    return aside;
}

GPtrArray *contests_cells(const GPtrArray *contests) {
    GPtrArray *cells = g_ptr_array_new();
    for (size_t i = 0; i < contests->len; i++) {
        g_ptr_array_extend(cells, ((const contest *)contests->pdata[i])->cells, NULL, NULL);
    }
    return cells;
}
