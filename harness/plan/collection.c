#include "collection.h"

#include "generators/optima.h"
#include "harness/base/escape.h"
#include "harness/records/folder.h"

#include <stdio.h>
#include <string.h>

#define OPTIMA_FILE "optima.csv"
#define UNMATCHED_CLASS "other"

enum {
    MOST_FILES = 1000000,
    MOST_DEPTH = 20 /* which also ends a loop of links */
};

/* Many problems, from microseconds to minutes: enough for a median, and brief. */
static const method collection_method = {.repetitions = 60, .rounds = 3, .round_seconds = 0.02};

typedef struct collection {
    const char *folder;
    char *name;
    char *optima_path; /* or NULL */
    optima *known;
    GRegex *wanted, *classes; /* or NULL */
    GPtrArray *files;         /* relative to the folder, sorted */
    size_t passed_over, with_optimum, unchecked;
    bool named_by_folder; /* every file has the same name, which so says nothing */
} collection;

static void collection_clear(collection *set) {
    g_free(set->name);
    g_free(set->optima_path);
    optima_free(set->known);
    g_clear_pointer(&set->wanted, g_regex_unref);
    g_clear_pointer(&set->classes, g_regex_unref);
    g_ptr_array_unref(set->files);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(collection, collection_clear)

static bool is_instance_name(const char *name) {
    /* An ending is letters alone: the dots in "eps_0.001_s_300" are part of the name. */
    const char *other = "^(readme|licen[cs]e|copying|optima\\.csv$)|"
                        "\\.(?!(jsonl?|[ct]sv|txt|kp|in|dat)$)[a-z]+$";
    return !g_regex_match_simple(other, name, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

static bool is_same_file(const char *one, const char *other) {
    g_autofree char *first = g_canonicalize_filename(one, NULL);
    g_autofree char *second = other ? g_canonicalize_filename(other, NULL) : NULL;
    return g_strcmp0(first, second) == 0;
}

/* Another tool's results.json does not make a folder one of our runs. */
static bool holds_a_run(const char *folder) {
    g_autoptr(results) run = folder_has_run(folder) ? results_read_own(folder, NULL) : NULL;
    return run != NULL;
}

/* Many tools write a results.json, so one is taken only if it holds instances. */
static bool is_instance_file(const collection *set, const char *name, const char *path) {
    if (g_str_equal(name, RESULTS_FILE)) {
        g_autoptr(GPtrArray) instances = instances_read(path, NULL);
        return instances != NULL;
    }
    return is_instance_name(name) && !is_same_file(path, set->optima_path);
}

// NOLINTNEXTLINE(misc-no-recursion): to MOST_DEPTH
static bool list_files(collection *set, const char *below, int depth, GError **error) {
    g_autofree char *here = g_build_filename(set->folder, below, NULL);
    if (depth > MOST_DEPTH) {
        return fail(error, "%s is over %d folders deep; is there a loop of links?", here,
                    MOST_DEPTH);
    }
    bool is_of_run = holds_a_run(here);
    g_autoptr(GDir) listing = g_dir_open(here, 0, error);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *relative = g_build_filename(below, name, NULL);
        g_autofree char *path = g_build_filename(here, name, NULL);
        if (*name == '.' || (is_of_run && folder_entry_is_of_run(here, name))) {
            continue;
        }
        if (g_file_test(path, G_FILE_TEST_IS_DIR)) {
            if (!list_files(set, relative, depth + 1, error)) {
                return false;
            }
        } else if (is_instance_file(set, name, path)) {
            g_ptr_array_add(set->files, g_steal_pointer(&relative));
        } else {
            set->passed_over++;
        }
        if (set->files->len + set->passed_over > MOST_FILES) {
            return fail(error, "%s has over %d files", set->folder, MOST_FILES);
        }
    }
    return listing != NULL;
}

/* So that n50 comes before n100. */
static int compare_paths(const void *left, const void *right) {
    return strverscmp(*(char *const *)left, *(char *const *)right);
}

static bool share_one_name(const GPtrArray *files) {
    const char *first = files->len > 1 ? strrchr(files->pdata[0], '/') : NULL;
    FOR_EACH(const char, file, files) {
        if (!first || !g_str_has_suffix(file, first)) {
            return false;
        }
    }
    return first != NULL;
}

static bool compile(const char *option, const char *pattern, GRegex **regex, GError **error) {
    *regex = pattern ? g_regex_new(pattern, 0, 0, error) : NULL;
    g_prefix_error(error, "--%s takes a regular expression: ", option);
    return !pattern || *regex;
}

/* In the folder, or else beside it. */
static char *find_optima(const char *folder) {
    const char *const places[] = {".", ".."};
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        g_autofree char *path = g_build_filename(folder, places[i], OPTIMA_FILE, NULL);
        if (g_file_test(path, G_FILE_TEST_EXISTS)) {
            return g_steal_pointer(&path);
        }
    }
    return NULL;
}

static bool collection_open(collection *set, const plan_options *options, GError **error) {
    g_autofree char *whole = g_canonicalize_filename(set->folder, NULL);
    set->name = g_filename_display_basename(whole);
    set->optima_path = options->optima ? g_strdup(options->optima) : find_optima(set->folder);
    if (!compile("match", options->match, &set->wanted, error) ||
        !compile("class", options->classes, &set->classes, error) ||
        (set->optima_path && !(set->known = optima_read(set->optima_path, error))) ||
        !list_files(set, "", 0, error)) {
        return false;
    }
    g_ptr_array_sort(set->files, compare_paths);
    set->named_by_folder = share_one_name(set->files);
    return true;
}

/* What the pattern's brackets hold, or all that it matches. Without one, the first subfolder. */
static char *class_of(const collection *set, const char *name) {
    if (!set->classes) {
        return strchr(name, '/') ? g_strndup(name, strcspn(name, "/")) : g_strdup(set->name);
    }
    g_autoptr(GMatchInfo) found = NULL;
    if (!g_regex_match(set->classes, name, 0, &found)) {
        return g_strdup(UNMATCHED_CLASS);
    }
    g_auto(GStrv) parts = g_match_info_fetch_all(found);
    return g_strjoinv(" ", parts + (parts[1] != NULL));
}

static char *without_ending(const char *file) {
    g_autoptr(GRegex) ending = g_regex_new("\\.[a-z][a-z0-9]*$", G_REGEX_CASELESS, 0, NULL);
    return g_regex_replace_literal(ending, file, -1, 0, "", 0, NULL);
}

/* `file` is valid UTF-8. */
static bool add_instance(plan *work, collection *set, const char *file, instance *source,
                         bool is_alone, GError **error) {
    g_autofree char *above = g_path_get_dirname(file);
    g_autofree char *name = !strchr(file, '/') ? g_strdup(source->name)
                            : is_alone && set->named_by_folder
                                ? g_strdup(above)
                                : g_build_filename(above, source->name, NULL);
    g_autofree char *last = g_path_get_basename(name);
    g_autofree char *file_name = g_path_get_basename(file);
    g_autofree char *stem = without_ending(file);
    g_autofree char *last_stem = without_ending(file_name);
    const char *const names[] = {
        name, is_alone ? file : name, last, is_alone ? file_name : NULL, stem, last_stem, NULL};
    if (set->known && !optima_apply(set->known, names, source, error)) {
        return false;
    }
    g_autofree char *problem_class = class_of(set, name);
    const char *const solvers[] = {knap_solver_name(knap_default_solver()), NULL};
    plan_entry entry = {.name = name,
                        .group = set->name,
                        .role = interned("%s/", set->name), /* not a role of the paper's */
                        .label = name,
                        .problem_class = problem_class,
                        .divisor = 1,
                        .seed = RECORD_UNKNOWN,
                        .solvers = solvers,
                        .how = collection_method};
    if (!plan_add_instance(work, &entry, source, error)) {
        return false;
    }
    /* The problem keeps a stated optimum only where it can be checked. */
    const cell *added = work->cells->pdata[work->cells->len - 1];
    bool is_checked = added->spec.known_optimum != RECORD_UNKNOWN;
    set->with_optimum += is_checked;
    set->unchecked += !is_checked && source->optimum.value != NO_OPTIMUM;
    return true;
}

static bool add_file(plan *work, collection *set, const char *file, GError **error) {
    g_autofree char *shown = g_filename_display_name(file);
    if (set->wanted && !g_regex_match(set->wanted, shown, 0, NULL)) {
        set->passed_over++;
        return true;
    }
    g_autofree char *path = g_build_filename(set->folder, file, NULL);
    g_autoptr(GError) fault = NULL;
    GPtrArray *instances =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) || fail(&fault, "%s: not a file", path)
            ? instances_read(path, &fault)
            : NULL;
    if (!instances) {
        return fail(error, "%s\nIf it is no instance, choose the files with --match",
                    fault->message);
    }
    size_t first = work->instances->len;
    g_ptr_array_extend_and_steal(work->instances, instances);
    for (size_t i = first; i < work->instances->len; i++) {
        if (!add_instance(work, set, shown, work->instances->pdata[i],
                          work->instances->len == first + 1, error)) {
            return false;
        }
    }
    return true;
}

bool plan_add_collection(plan *work, const char *folder, GError **error) {
    g_auto(collection) set = {folder, .files = g_ptr_array_new_with_free_func(g_free)};
    size_t before = work->instances->len;
    if (!collection_open(&set, &work->options, error)) {
        return false;
    }
    FOR_EACH(const char, file, set.files) {
        if (!add_file(work, &set, file, error)) {
            return false;
        }
    }
    size_t count = work->instances->len - before;
    if (count == 0) {
        return fail(error, "%s has no instance files%s", folder,
                    set.wanted ? " that --match takes" : "");
    }
    if (work->options.optima && set.with_optimum + set.unchecked == 0) {
        return fail(error, "%s has no whole optimum for any instance in %s, such as '%s'",
                    set.optima_path, folder,
                    ((cell *)work->cells->pdata[work->cells->len - 1])->spec.label);
    }
    g_autofree char *shown = printable(folder);
    fprintf(stderr, "%s: %zu instances, %zu with a known optimum; %zu other files are left out\n",
            shown, count, set.with_optimum, set.passed_over);
    if (set.unchecked) {
        fprintf(stderr,
                "%s: %zu stated optima are not checked: the runtimes are not whole, or --budget or "
                "--scale may have changed the problem\n",
                shown, set.unchecked);
    }
    return true;
}
