#include "python_solver.h"

#include "generators/suggest.h"
#include "harness/base/build.h"
#include "harness/base/child.h"

#include <string.h>

#define GIVEN_NAME "^(?:(?<name>[^=:/,]+)=)?"
/* A path may hold ':' and '@', so the function is the last word that can be one. */
#define WHOLE_TEXT                                                                                 \
    GIVEN_NAME "(?:torch:(?<port>[\\w-]+)|py:(?<place>.+):(?<function>[\\w.]+))"                   \
               "(?:@(?<python>.+))?\\z"
#define IMPORT_SECONDS 120
#define MOST_REPLY (1 << 20)

bool names_python_solver(const char *text) {
    return g_regex_match_simple(GIVEN_NAME "(py|torch):", text, G_REGEX_RAW, 0);
}

/* NULL if the text leaves it out. */
static char *part_of(const GMatchInfo *match, const char *name) {
    g_autofree char *part = g_match_info_fetch_named(match, name);
    return part && *part ? g_steal_pointer(&part) : NULL;
}

/* A shell leaves a '~' in the middle of a word alone. Links stay, since they make a venv. */
static char *absolute(const char *path, const char *folder) {
    bool in_home = g_str_has_prefix(path, "~/");
    return g_canonicalize_filename(in_home ? path + 2 : path, in_home ? g_get_home_dir() : folder);
}

const char *default_python(void) {
    const char *python = g_getenv("KNAPBENCH_PYTHON");
    return python && *python ? python : "python3";
}

static char *interpreter(const char *named, const char *folder) {
    const char *python = named ? named : default_python();
    return strchr(python, '/') ? absolute(python, named ? folder : NULL) : g_strdup(python);
}

static const knap_solver *port_named(const char *name, GError **error) {
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    for (size_t i = 0; contender_ours_at(i); i++) {
        const knap_solver *ours = contender_ours_at(i);
        if (knap_solver_alias(ours) && g_str_equal(name, knap_solver_name(ours))) {
            return ours;
        }
        if (knap_solver_alias(ours)) {
            g_ptr_array_add(known, (char *)knap_solver_name(ours));
        }
    }
    g_ptr_array_add(known, NULL);
    fail_unknown(error, "solver of PyTorch's", name, (const char *const *)known->pdata);
    return NULL;
}

static bool read_pytorch(const char *port, const char *python, contender *entrant, GError **error) {
    const knap_solver *ours = port_named(port, error);
    if (!ours) {
        return false;
    }
    g_autofree char *script = data_path("pytorch/torch_solver.py");
    entrant->name = g_strconcat("torch:", knap_solver_name(ours), NULL);
    entrant->summary = g_strdup_printf("PyTorch's own %s, in Python", knap_solver_alias(ours));
    entrant->command =
        g_strdupv((char *[]){(char *)python, script, strchr(entrant->name, ':') + 1, NULL});
    entrant->solver = ours;
    entrant->traits = traits_by_name(entrant->name);
    entrant->loads_pytorch = true;
    entrant->recipe = json_object();
    return true;
}

static bool is_package(const char *folder) {
    g_autofree char *marker = g_build_filename(folder, "__init__.py", NULL);
    g_autofree char *name = g_path_get_basename(folder);
    return g_file_test(marker, G_FILE_TEST_EXISTS) && g_regex_match_simple("^\\w+\\z", name, 0, 0);
}

/* What to import, and from which folder. A file in a package is imported as a part of it, so that
 * its relative imports work. Not so in PyTorch's sources, which cannot be imported unbuilt. */
static char *place_of_file(const char *file, char **folder) {
    g_autofree char *root = g_path_get_dirname(file);
    *folder = g_strdup(root);
    while (is_package(root)) {
        g_autofree char *inner = root;
        root = g_path_get_dirname(inner);
    }
    const char *within = file + strlen(root) + (root[1] != '\0');
    if (!g_regex_match_simple("^(?!torch/)(\\w+/)+\\w+\\.py\\z", within, 0, 0)) {
        return g_strdup(file);
    }
    char *module = g_strdelimit(g_strndup(within, strlen(within) - strlen(".py")), "/", '.');
    g_free(*folder);
    *folder = g_steal_pointer(&root);
    return module;
}

/* A module that is installed, even as a link to the working tree, is the same at every commit. */
static bool check_own_code(const contender *entrant, const json_t *files, GError **error) {
    bool is_own = !entrant->folder || g_str_has_prefix(entrant->command[0], entrant->folder);
    for (size_t i = 0; i < json_array_size(files); i++) {
        const char *file = json_string_value(json_array_get(files, i));
        is_own = is_own || (file && g_str_has_prefix(file, entrant->folder));
    }
    return is_own || fail(error, "it imports nothing from the commit's checkout; name its file, as "
                                 "in py:src/package/solver.py:solve");
}

static bool try_import(contender *entrant, GError **error) {
    child *program = child_start(entrant->command, entrant->folder, true, error);
    if (!program) {
        return false;
    }
    json_auto_t *request =
        json_pack("{ss s[] s[] si}", "request", "load", "weights", "values", "capacity", 0);
    json_auto_t *reply =
        child_ask(program, request,
                  (child_terms){.seconds = IMPORT_SECONDS, .most_bytes = MOST_REPLY}, error);
    child_stop(program);
    const char *problem = json_string_value(json_object_get(reply, "message"));
    entrant->traits.is_heuristic = json_number_value(json_object_get(reply, "precision")) >= 1;
    entrant->loads_pytorch = json_is_string(json_object_get(reply, "version"));
    /* A version manager's `python3` is a script, which takes ten times as long to start as the
     * program that it chooses. A project's solver starts for every round of every commit. */
    const char *chosen = json_string_value(json_object_get(reply, "python"));
    if (entrant->folder && chosen && *chosen && g_str_equal(entrant->command[0], "python3")) {
        g_free(entrant->command[0]);
        entrant->command[0] = g_strdup(chosen);
    }
    return reply && (!problem || fail(error, "%s", problem)) &&
           check_own_code(entrant, json_object_get(reply, "files"), error);
}

static bool read_function(const char *place, const char *function, const char *python,
                          contender *entrant, GError **error) {
    bool is_file = strchr(place, '/') || g_str_has_suffix(place, ".py");
    g_autofree char *file = is_file ? absolute(place, entrant->folder) : NULL;
    if (file && !g_file_test(file, G_FILE_TEST_IS_REGULAR)) {
        return fail(error, "there is no file %s", file);
    }
    g_autofree char *folder = file ? NULL : absolute(".", entrant->folder);
    g_autofree char *imported = file ? place_of_file(file, &folder) : g_strdup(place);
    g_autofree char *script = data_path("pytorch/function_solver.py");
    /* Without its folder, it has the same name in every checkout. */
    g_autofree char *base = g_path_get_basename(place);
    entrant->name = g_strdup_printf("py:%s:%s", base, function);
    const knap_solver *copied = knap_find_solver(function);
    entrant->traits.rounds_sizes = copied && g_strcmp0(knap_solver_alias(copied), function) == 0 &&
                                   traits_by_name(knap_solver_name(copied)).follows_capacity;
    entrant->summary = g_strdup_printf("%s of %s, in Python", function, base);
    entrant->command =
        g_strdupv((char *[]){(char *)python, script, (char *)function, imported, folder, NULL});
    entrant->recipe = json_pack("{ss ss s[s]}", *imported == '/' ? "file" : "module", imported,
                                "function", function, "path", folder);
    return entrant->recipe ? try_import(entrant, error)
                           : fail(error, "the name of its folder is not UTF-8");
}

/* What a script needs in order to import the same code from another folder. */
static void note_environment(json_t *recipe, const char *python) {
    if (!g_str_equal(python, "python3")) {
        g_autofree char *found = g_find_program_in_path(python);
        json_object_set_new(recipe, "python", json_string(found));
    }
    g_auto(GStrv) folders =
        g_strsplit(g_getenv("PYTHONPATH") ? g_getenv("PYTHONPATH") : "", ":", 0);
    for (char **each = folders; *each; each++) {
        g_autofree char *folder = g_canonicalize_filename(*each, NULL);
        if (!json_object_get(recipe, "path")) {
            json_object_set_new(recipe, "path", json_array());
        }
        json_array_append_new(json_object_get(recipe, "path"), json_string(folder));
    }
}

bool python_solver_read(const char *text, contender *entrant, GError **error) {
    g_autoptr(GRegex) pattern = g_regex_new(WHOLE_TEXT, 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_utf8_validate(text, -1, NULL) || !g_regex_match(pattern, text, 0, &match)) {
        return fail(error, "it must be py:FILE_OR_MODULE:FUNCTION or torch:SOLVER, in UTF-8, and "
                           "may end in @PYTHON");
    }
    g_autofree char *name = part_of(match, "name");
    g_autofree char *port = part_of(match, "port");
    g_autofree char *place = part_of(match, "place");
    g_autofree char *function = part_of(match, "function");
    g_autofree char *named_python = part_of(match, "python");
    g_autofree char *python = interpreter(named_python, entrant->folder);
    g_autofree char *found = g_find_program_in_path(python);
    /* Suites name torch:* whether or not it is there, and its cells are then skipped. */
    if (!found && (named_python || !port)) {
        return fail(error, "there is no program '%s'", python);
    }
    if (!(port ? read_pytorch(port, python, entrant, error)
               : read_function(place, function, python, entrant, error))) {
        return false;
    }
    note_environment(entrant->recipe, python);
    if (name) {
        g_free(entrant->name);
        entrant->name = g_steal_pointer(&name);
        entrant->traits.colour = 0;
    }
    return true;
}
