#include "suite.h"

#include "collection.h"
#include "generators/suggest.h"
#include "harness/base/build.h"

#include <glib/gstdio.h>
#include <string.h>

/* Anything larger is an instance, and is not parsed twice to find that out. */
#define MOST_SUITE_BYTES (1 << 20)

char **suite_names(void) {
    g_autofree char *folder = data_path("suites");
    char **names = paths_matching(folder, "*.json");
    for (char **name = names; *name; name++) {
        g_autofree char *path = *name;
        *strrchr(path, '.') = '\0';
        *name = g_path_get_basename(path);
    }
    return names;
}

typedef struct suite {
    const char *description;
    bool fit;
    SCHEMA_LIST(suite_group) groups;
} suite;

static const schema suite_schema = {
    (const schema_field[]){
        {SCHEMA_KEY(suite, description, SCHEMA_TEXT)},
        {SCHEMA_KEY(suite, fit, SCHEMA_FLAG)},
        {SCHEMA_KEY(suite, groups, SCHEMA_OBJECT), .nested = &suite_group_schema, .list = true,
         .required = true},
        {0},
    },
    sizeof(suite), NULL};

/* It names a suite's keys and holds no instance. It need not be valid JSON, so that a mistyped
 * suite gets a suite's error. */
static bool is_suite_file(const char *path) {
    GStatBuf file;
    if (g_stat(path, &file) != 0 || !S_ISREG(file.st_mode) || file.st_size > MOST_SUITE_BYTES) {
        return false;
    }
    g_autofree char *text = text_read(path, NULL);
    if (!text || !g_regex_match_simple("(groups|solvers)[^\\w\\s]*\\s*:", text,
                                       G_REGEX_CASELESS | G_REGEX_RAW, 0)) {
        return false;
    }
    g_autoptr(GPtrArray) instances = instances_read(path, NULL);
    return !instances;
}

static void offer_group(plan *work, const char *name) {
    if (!g_ptr_array_find_with_equal_func(work->offered_groups, name, g_str_equal, NULL)) {
        g_ptr_array_add(work->offered_groups, g_strdup(name));
    }
}

/* Each group that was asked for must be in one of the suites. */
static bool check_groups(const plan *work, GError **error) {
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_ptr_array_extend(names, work->offered_groups, NULL, NULL);
    g_ptr_array_add(names, NULL);
    const char *const *offered = (const char *const *)names->pdata;
    for (char **wanted = work->options.groups; wanted && *wanted; wanted++) {
        if (!g_strv_contains(offered, *wanted)) {
            return fail_unknown(error, "group", *wanted, offered);
        }
    }
    return true;
}

bool plan_add_suite(plan *work, json_t *json, const char *folder, study published, GError **error) {
    g_autoptr(GPtrArray) owned = g_ptr_array_new_with_free_func(g_free);
    suite read;
    if (!schema_read(&suite_schema, json, SCHEMA_STRICT, &read, owned, error)) {
        return false;
    }
    if (read.fit) {
        json_object_del(json, "fit");
        return published.add_sized_groups(published, work, json_object_get(json, "groups"), folder,
                                          error) &&
               plan_add_suite(work, json, folder, published, error);
    }
    char **wanted = work->options.groups;
    for (suite_group *group = read.groups.at; group->common.group; group++) {
        offer_group(work, group->common.group);
        if ((!wanted || g_strv_contains((const char *const *)wanted, group->common.group)) &&
            (!suite_prepare_group(work, group, error) ||
             !published.add_group(published.context, work, group, folder, error))) {
            g_prefix_error(error, "groups[%td]: ", group - read.groups.at);
            return false;
        }
    }
    return true;
}

static bool add_suite(plan *work, const char *path, study published, GError **error) {
    json_auto_t *json = schema_load(path, error);
    g_autofree char *own_folder = g_path_get_dirname(path);
    const char *folder = work->options.instances ? work->options.instances : own_folder;
    if (json && !plan_add_suite(work, json, folder, published, error)) {
        g_prefix_error(error, "%s: ", path);
        return false;
    }
    return json != NULL;
}

static bool check_no_groups(const plan *work, const char *path, GError **error) {
    return !work->options.groups ||
           fail(error, "--group chooses among a suite's groups, and %s is not a suite", path);
}

static plan_entry entry_for_file(const char *name, const char *const *solvers) {
    return (plan_entry){.name = name,
                        .group = PLAN_FILES_GROUP,
                        .label = name,
                        .divisor = 1,
                        .seed = RECORD_UNKNOWN,
                        .solvers = solvers,
                        .by_default = true};
}

static bool add_graph_file(plan *work, const char *path, GError **error) {
    g_autoptr(step_graph) graph =
        check_no_groups(work, path, error) ? step_graph_read(path, error) : NULL;
    if (!graph) {
        return false;
    }
    plan_entry entry = entry_for_file(graph->name, (const char *const[]){PLANNER, NULL});
    entry.role = "graphs";
    entry.how = (method){.repetitions = 6, .rounds = 6}; /* a solve takes seconds */
    return plan_add_graph(work, &entry, graph, error);
}

bool plan_add_file(plan *work, const char *path, const char *const *solvers, GError **error) {
    GPtrArray *instances = check_no_groups(work, path, error) ? instances_read(path, error) : NULL;
    if (!instances) {
        return false;
    }
    size_t first = work->instances->len;
    g_ptr_array_extend_and_steal(work->instances, instances);
    for (size_t i = first; i < work->instances->len; i++) {
        const instance *source = work->instances->pdata[i];
        plan_entry entry = entry_for_file(source->name, solvers);
        if (!plan_add_instance(work, &entry, source, error)) {
            return false;
        }
    }
    return true;
}

/* A bare name is a suite's before it is a folder's, since results are often named after theirs. */
static bool is_collection(const char *source) {
    g_auto(GStrv) names = suite_names();
    return g_file_test(source, G_FILE_TEST_IS_DIR) &&
           !g_strv_contains((const char *const *)names, source);
}

static bool add_source(plan *work, const char *source, study published, GError **error) {
    if (is_collection(source)) {
        return check_no_groups(work, source, error) && plan_add_collection(work, source, error);
    }
    if (work->options.match || work->options.classes || work->options.optima) {
        return fail(error, "--match, --class and --optima are for a folder, and %s is not one",
                    source);
    }
    g_autofree const char **solvers = contenders_for_files(work->contenders);
    bool is_file = strcmp(source, "-") == 0 || (g_file_test(source, G_FILE_TEST_EXISTS) &&
                                                !g_file_test(source, G_FILE_TEST_IS_DIR));
    if (is_file || strpbrk(source, "/.")) {
        return is_graph_file(source)   ? add_graph_file(work, source, error)
               : is_suite_file(source) ? add_suite(work, source, published, error)
                                       : plan_add_file(work, source, solvers, error);
    }
    g_auto(GStrv) names = suite_names();
    if (!g_strv_contains((const char *const *)names, source)) {
        return fail_unknown(error, "suite or file", source, (const char *const *)names);
    }
    g_autofree char *name = g_strconcat("suites/", source, ".json", NULL);
    g_autofree char *path = data_path(name);
    work->omits_missing_solvers = !work->options.strict;
    bool added = add_suite(work, path, published, error);
    work->omits_missing_solvers = false;
    return added;
}

plan *plan_from_sources(char **sources, const plan_options *options, study published,
                        GError **error) {
    g_autoptr(plan) work = plan_new(options, error);
    for (char **source = sources; work && *source; source++) {
        if (!add_source(work, *source, published, error)) {
            return NULL;
        }
        g_autofree char *name =
            g_filename_display_basename(sources[1] ? PLAN_FILES_GROUP : *source);
        json_object_set_new(work->context, "suite", json_string(name));
    }
    return work && check_groups(work, error) ? g_steal_pointer(&work) : NULL;
}
