#include "suite_group.h"

#include "harness/base/build.h"
#include "step_problem.h"

#include <glob.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

#define MOST_SEEDS 100000
#define MOST_SECONDS 1e9
#define MOST_DIVISOR 1e9

#define OWN(member, holds) SCHEMA_KEY(suite_group, member, holds)
#define COMMON(name, member, holds)                                                                \
    .key = (name), .kind = (holds), .offset = offsetof(suite_group, common.member)
#define METHOD(member, holds) COMMON(#member, how.member, holds)

static const char *const roles[] = {"memory",    "timing", "speedup", "greedy-gap",
                                    "full-size", "models", "audit",   NULL};

const schema suite_group_schema = {
    (const schema_field[]){
        {COMMON("name", group, SCHEMA_TEXT), .required = true},
        {COMMON("role", role, SCHEMA_TEXT), .choices = roles},
        {COMMON("class", problem_class, SCHEMA_TEXT)},
        {OWN(why, SCHEMA_TEXT)},
        {OWN(solvers, SCHEMA_TEXT), .list = true},
        {OWN(models, SCHEMA_TEXT), .list = true},
        {OWN(files, SCHEMA_TEXT), .list = true},
        {OWN(graphs, SCHEMA_TEXT), .list = true},
        {OWN(steps, SCHEMA_TEXT), .list = true},
        {OWN(backends, SCHEMA_TEXT), .list = true},
        {OWN(paper_rows, SCHEMA_RAW)},
        {COMMON("divisor", divisor, SCHEMA_WHOLE), .least = 1, .most = MOST_DIVISOR},
        {OWN(family, SCHEMA_TEXT)},
        {OWN(items, SCHEMA_WHOLE), .list = true, .most = MAX_ITEMS},
        {OWN(capacities, SCHEMA_WHOLE), .list = true, .most = MAX_CAPACITY},
        {OWN(seeds, SCHEMA_WHOLE), .least = 1, .most = MOST_SEEDS},
        {OWN(parameters, SCHEMA_RAW_OBJECT)},
        {OWN(budgets, SCHEMA_NUMERAL), .list = true},
        {COMMON("scale", scale, SCHEMA_NUMERAL)},
        {OWN(pages, SCHEMA_TEXT), .list = true, .choices = page_kinds},
        {METHOD(repetitions, SCHEMA_WHOLE), .most = MOST_REPETITIONS},
        {METHOD(rounds, SCHEMA_WHOLE), .most = MOST_REPETITIONS},
        {METHOD(round_seconds, SCHEMA_REAL), .most = MOST_SECONDS},
        {METHOD(once, SCHEMA_FLAG)},
        {METHOD(shared_worker, SCHEMA_FLAG)},
        {METHOD(audit, SCHEMA_FLAG)},
        {METHOD(fresh_memory, SCHEMA_FLAG)},
        {METHOD(probe_memory, SCHEMA_FLAG)},
        {OWN(stop_outside, SCHEMA_REAL), .list = true, .least = 1e-9, .most = INFINITY},
        {METHOD(threads, SCHEMA_WHOLE), .most = MOST_THREADS},
        {METHOD(memory_limit, SCHEMA_BYTES), .least = 1, .most = INFINITY},
        {METHOD(time_limit, SCHEMA_REAL), .most = MOST_SECONDS},
        {0},
    },
    sizeof(suite_group),
    &(const suite_group){.common = {.divisor = 1, .seed = RECORD_UNKNOWN}, .seeds = 1}};

char **paths_matching(const char *folder, const char *pattern) {
    g_autoptr(GString) escaped = g_string_new(NULL);
    for (const char *each = folder; *each && *pattern != '/'; each++) {
        g_string_append_printf(escaped, strchr("*?[\\", *each) ? "\\%c" : "%c", *each);
    }
    g_autofree char *whole = g_build_filename(escaped->str, pattern, NULL);
    glob_t found = {0};
    char **paths =
        glob(whole, 0, NULL, &found) == 0 ? g_strdupv(found.gl_pathv) : g_new0(char *, 1);
    globfree(&found);
    return paths;
}

/* A list that is left out stands for one choice, `absent`. */
#define CHOICES(list) MAX((list).count, 1)
#define CHOICE(list, index, absent) ((list).count ? (list).at[index] : (absent))

typedef bool source_adder(plan *work, const plan_entry *entry, void *source, GError **error);

static bool add_knapsack(plan *work, const plan_entry *entry, void *source, GError **error) {
    return plan_add_instance(work, entry, source, error);
}

static bool add_graph(plan *work, const plan_entry *entry, void *source, GError **error) {
    return plan_add_graph(work, entry, source, error);
}

static bool add_step(plan *work, const plan_entry *entry, void *source, GError **error) {
    step_problem asked = *(step_problem *)source;
    const char *budget = work->options.budget ? work->options.budget : entry->budget;
    asked.setting = budget ? budget : "1";
    return plan_add(work, entry, step_problem_new(asked, error), error);
}

/* At each of the group's budgets and page sizes. */
static bool add_crossed(plan *work, const suite_group *from, plan_entry entry, source_adder *add,
                        void *source, GError **error) {
    const char *stem = entry.name;
    for (size_t i = 0; i < CHOICES(from->budgets) * CHOICES(from->pages); i++) {
        entry.budget = CHOICE(from->budgets, i / CHOICES(from->pages), NULL);
        entry.how.pages = CHOICE(from->pages, i % CHOICES(from->pages), NULL);
        g_autoptr(GString) name = g_string_new(NULL);
        g_string_printf(name, "%s:%s", entry.group, stem);
        if (entry.budget) {
            g_string_append_printf(name, "@%s", entry.budget);
        }
        if (entry.how.pages) {
            g_string_append_printf(name, "-%s", entry.how.pages);
        }
        entry.name = name->str;
        if (!add(work, &entry, source, error)) {
            return false;
        }
    }
    return true;
}

bool suite_add_instance(plan *work, const suite_group *from, plan_entry entry, instance *source,
                        GError **error) {
    if (source) {
        g_ptr_array_add(work->instances, source);
    }
    return source && add_crossed(work, from, entry, add_knapsack, source, error);
}

static bool add_steps(plan *work, const suite_group *from, GError **error) {
    size_t backends = CHOICES(from->backends);
    for (size_t i = 0; i < from->steps.count * backends; i++) {
        step_problem asked = {from->steps.at[i / backends],
                              CHOICE(from->backends, i % backends, "inductor"), NULL};
        g_autofree char *name = g_strjoin("-", asked.model, asked.backend, NULL);
        plan_entry entry = from->common;
        entry.name = name;
        entry.label = asked.model;
        if (!add_crossed(work, from, entry, add_step, &asked, error)) {
            return false;
        }
    }
    return true;
}

bool suite_add_generated(plan *work, const suite_group *from, family_request request,
                         GError **error) {
    for (request.seed = 1; request.seed <= (uint64_t)from->seeds; request.seed++) {
        instance *source = family_generate(&request, error);
        plan_entry entry = from->common;
        entry.problem_class = entry.problem_class ? entry.problem_class : request.family;
        g_autoptr(GString) name = g_string_new(entry.problem_class);
        if (request.items > 0) {
            g_string_append_printf(name, "-n%" PRId64, request.items);
        }
        if (request.capacity >= 0) {
            g_string_append_printf(name, "-W%" PRId64, request.capacity);
        }
        if (from->seeds > 1) {
            g_string_append_printf(name, "-seed%" PRIu64, request.seed);
        }
        entry.name = name->str;
        entry.label = request.family;
        entry.seed = (int64_t)request.seed;
        if (!suite_add_instance(work, from, entry, source, error)) {
            return false;
        }
    }
    return true;
}

static bool add_family(plan *work, const suite_group *from, GError **error) {
    size_t widths = CHOICES(from->capacities);
    for (size_t i = 0; i < CHOICES(from->items) * widths; i++) {
        family_request request = {from->family, CHOICE(from->items, i / widths, 0),
                                  CHOICE(from->capacities, i % widths, -1), 0, from->parameters};
        if (!suite_add_generated(work, from, request, error)) {
            return false;
        }
    }
    return true;
}

static bool add_graph_file(plan *work, const suite_group *from, const char *path, GError **error) {
    g_autoptr(step_graph) graph = step_graph_read(path, error);
    plan_entry entry = from->common;
    entry.name = entry.label = graph ? graph->name : NULL;
    return graph && add_crossed(work, from, entry, add_graph, graph, error);
}

static bool add_file(plan *work, const suite_group *from, const char *path, GError **error) {
    if (is_graph_file(path)) {
        return add_graph_file(work, from, path, error);
    }
    g_autoptr(GPtrArray) instances = instances_read(path, error);
    for (size_t i = 0; instances && i < instances->len; i++) {
        instance *source = g_steal_pointer(&instances->pdata[i]);
        plan_entry entry = from->common;
        entry.name = entry.label = source->name;
        if (!suite_add_instance(work, from, entry, source, error)) {
            return false;
        }
    }
    return instances != NULL;
}

static bool add_files(plan *work, const suite_group *from, const char *const *patterns,
                      const char *folder, const char *ending, GError **error) {
    for (; *patterns; patterns++) {
        g_autofree char *pattern = g_strconcat(*patterns, ending, NULL);
        g_auto(GStrv) paths = paths_matching(folder, pattern);
        if (!*paths) {
            return fail(error, "nothing in %s matches '%s'%s", folder, pattern,
                        *ending ? "" : "; name the folder with --instances");
        }
        for (char **path = paths; *path; path++) {
            if (!add_file(work, from, *path, error)) {
                return false;
            }
        }
    }
    return true;
}

bool suite_prepare_group(const plan *work, suite_group *from, GError **error) {
    from->common.solvers = from->solvers.at;
    if (!from->solvers.at && !work->options.solvers) {
        return fail(error, "\"solvers\" is missing, and --solver names none");
    }
    /* The user's one value replaces the list, which would otherwise name cells falsely. */
    from->budgets.count = work->options.budget ? 0 : from->budgets.count;
    from->pages.count = work->options.how.pages ? 0 : from->pages.count;
    if (!!from->family + !!from->paper_rows + !!from->models.at + !!from->files.at +
            !!from->graphs.at + !!from->steps.at !=
        1) {
        return fail(error, "it needs exactly one of \"family\", \"paper_rows\", \"models\", "
                           "\"files\", \"graphs\" and \"steps\"");
    }
    if (from->stop_outside.at) {
        const double *range = from->stop_outside.at;
        if (from->stop_outside.count != 2 || range[0] > range[1] || from->solvers.count != 2) {
            return fail(error, "\"stop_outside\" needs two \"solvers\", and two ratios in order");
        }
        from->common.how.stop_below = range[0];
        from->common.how.stop_above = range[1];
    }
    if (from->backends.at && !from->steps.at) {
        return fail(error, "\"backends\" needs \"steps\"");
    }
    const char *unused = from->items.at                         ? "items"
                         : from->capacities.at                  ? "capacities"
                         : from->parameters                     ? "parameters"
                         : from->seeds > 1 && !from->paper_rows ? "seeds"
                                                                : NULL;
    return from->family || !unused || fail(error, "\"%s\" needs a \"family\"", unused);
}

bool suite_add_group(plan *work, const suite_group *from, const char *folder, GError **error) {
    g_autofree char *models = data_path("models");
    g_autofree char *graphs = data_path("graphs");
    return from->graphs.at   ? add_files(work, from, from->graphs.at, graphs, ".json", error)
           : from->steps.at  ? add_steps(work, from, error)
           : from->models.at ? add_files(work, from, from->models.at, models, ".json", error)
           : from->files.at  ? add_files(work, from, from->files.at, folder, "", error)
                             : add_family(work, from, error);
}
