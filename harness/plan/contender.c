#include "contender.h"

#include "generators/suggest.h"
#include "harness/base/build.h"
#include "harness/base/each.h"
#include "harness/base/escape.h"
#include "harness/base/intern.h"
#include "harness/base/tool.h"
#include "knap_ilp.h"
#include "machine.h"
#include "python_solver.h"

#include <stdio.h>
#include <string.h>

static void contender_free(void *data) {
    contender *entrant = data;
    g_free(entrant->name);
    g_free(entrant->asked_as);
    json_decref(entrant->recipe);
    g_free(entrant->summary);
    g_free(entrant->invocation);
    g_strfreev(entrant->command);
    g_free(entrant);
}

static char *invocation_of(char **command) {
    g_autofree char *variables = machine_variables("(PYTHONPATH|PYTHONHOME|LD_LIBRARY_PATH)=.");
    g_autofree char *found = strchr(command[0], '/') ? NULL : g_find_program_in_path(command[0]);
    g_autofree char *arguments = g_strjoinv(" ", command + 1);
    g_autofree char *text =
        g_strjoin(" ", variables ? variables : "", found ? found : command[0], arguments, NULL);
    return g_utf8_make_valid(g_strstrip(text), -1);
}

static void add(GPtrArray *all, contender entrant) {
    entrant.invocation = entrant.command ? invocation_of(entrant.command) : NULL;
    g_ptr_array_add(all, g_memdup2(&entrant, sizeof entrant));
}

const knap_solver *contender_ours_at(size_t index) {
    bool follows_last = !knap_solver_at(index) && knap_solver_at(index - 1);
    return follows_last ? knap_ilp_solver() : knap_solver_at(index);
}

static void add_ours(GPtrArray *all, const knap_solver *solver) {
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    add(all, (contender){.name = g_strdup(knap_solver_name(solver)),
                         .summary = g_strdup(knap_solver_summary(solver)),
                         .kind = KNAPSACK_KIND,
                         .solver = solver,
                         .entry_point = "knap_solve",
                         .traits = traits_by_name(knap_solver_name(solver)),
                         .recipe = json_pack("{ss}", "program", program)});
}

static contender *add_python(GPtrArray *all, const char *text, GError **error) {
    contender entrant = {.kind = KNAPSACK_KIND, .asked_as = g_strdup(text)};
    if (!python_solver_read(text, &entrant, error)) {
        g_prefix_error(error, "solver '%s': ", text);
        contender_free(g_memdup2(&entrant, sizeof entrant));
        return NULL;
    }
    add(all, entrant);
    return all->pdata[all->len - 1];
}

static void add_planner(GPtrArray *all, const char *name, graph_planner *planner,
                        const char *entry_point, const char *summary) {
    add(all,
        (contender){.name = g_strdup(name),
                    .kind = GRAPH_KIND,
                    .summary = g_strdup(summary),
                    .planner = planner,
                    .entry_point = entry_point,
                    .traits = {.is_built_in = true, .is_heuristic = planner == knap_graph_plan}});
}

static void add_step_strategies(GPtrArray *all) {
    static const struct {
        const char *name, *summary;
        solver_traits traits;
    } strategies[] = {
        {"dp", "PyTorch's default solver, at a budget", {.is_pytorch = true, .colour = 1}},
        {"hirschberg",
         "the paper's solver in PyTorch, at a budget",
         {.is_pytorch = true, .colour = 2}},
        {"core", "knapbench.use_solver, at a budget", {.colour = 4}},
        {"checkpoint", "torch.utils.checkpoint around each layer", {.colour = 6}},
        {"fit", "knapbench.fit", {.plans_for_peak = true, .colour = 3}},
    };
    g_autofree char *script = data_path("pytorch/step_solver.py");
    for (size_t i = 0; i < G_N_ELEMENTS(strategies); i++) {
        char *command[] = {(char *)default_python(), script, (char *)strategies[i].name, NULL};
        add(all, (contender){.name = g_strconcat("step:", strategies[i].name, NULL),
                             .kind = STEP_KIND,
                             .summary = g_strconcat("A real training step with ",
                                                    strategies[i].summary, NULL),
                             .command = g_strdupv(command),
                             .traits = strategies[i].traits,
                             .loads_pytorch = true});
    }
}

static json_t *command_recipe(char **command) {
    json_t *words = json_array();
    for (char **word = command; *word; word++) {
        g_autofree char *found = word == command ? g_find_program_in_path(*word) : NULL;
        json_array_append_new(words, json_string(found ? found : *word));
    }
    json_t *variables = json_object();
    static const char *const names[] = {"PYTHONPATH", "PYTHONHOME", "LD_LIBRARY_PATH"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        json_object_set_new(variables, names[i], json_string(g_getenv(names[i])));
    }
    g_autofree char *folder = g_get_current_dir();
    return json_pack("{so so ss}", "command", words, "variables", variables, "folder", folder);
}

static bool read_command(const char *text, contender *entrant, GError **error) {
    entrant->summary = g_strdup(text);
    if (!g_shell_parse_argv(text, NULL, &entrant->command, error)) {
        return false;
    }
    const char *first = entrant->command[0];
    entrant->recipe = command_recipe(entrant->command);
    g_autofree char *path = entrant->folder && strchr(first, '/')
                                ? g_canonicalize_filename(first, entrant->folder)
                                : g_strdup(first);
    g_autofree char *program = g_find_program_in_path(path);
    return program || fail(error, "there is no program '%s'", first);
}

static bool add_external(GPtrArray *all, const char *definition, GError **error) {
    g_auto(GStrv) parts = g_strsplit(definition, "=", 2);
    if (g_strv_length(parts) != 2 || !*parts[0] || strpbrk(parts[0], "/,") ||
        !g_utf8_validate(definition, -1, NULL)) {
        return fail(error, "it must be NAME=COMMAND in UTF-8, with no '/' or ',' in the name");
    }
    if (contenders_find(all, parts[0], NULL)) {
        return fail(error, "there is a solver named '%s' already", parts[0]);
    }
    contender entrant = {.name = g_strdup(parts[0]), .is_external = true};
    bool was_read = read_command(parts[1], &entrant, error);
    add(all, entrant);
    return was_read;
}

void contenders_add_own(GPtrArray *all, const char *name, const char *text, const char *checkout) {
    contender entrant = {.asked_as = g_strdup(name), .folder = intern(checkout)};
    g_autoptr(GError) error = NULL;
    if (!checkout) {
        entrant.absence = "it is not built";
    } else if (!(names_python_solver(text) ? python_solver_read : read_command)(text, &entrant,
                                                                                &error)) {
        entrant.absence = intern(error->message);
    }
    g_free(entrant.name);
    /* The referee finds our solvers by name. */
    entrant.name = g_strconcat(contenders_find(all, name, NULL) ? "own:" : "", name, NULL);
    add(all, entrant);
}

GPtrArray *contenders_new(char **externals, GError **error) {
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func(contender_free);
    for (size_t i = 0; contender_ours_at(i); i++) {
        add_ours(all, contender_ours_at(i));
    }
    for (size_t i = 0, ours = all->len; i < ours; i++) {
        const contender *port = all->pdata[i];
        g_autofree char *name = g_strconcat("torch:", port->name, NULL);
        if (knap_solver_alias(port->solver) && !add_python(all, name, error)) {
            return NULL;
        }
    }
    add_planner(all, PLANNER, knap_graph_plan, "knap_graph_plan",
                "For training graphs: annealing on the step's peak");
    add_planner(all, EXACT_PLANNER, knap_graph_plan_exactly, "knap_graph_plan_exactly",
                "For small training graphs: the best plan, by branch and bound");
    add_step_strategies(all);
    for (; externals && *externals; externals++) {
        if (!add_external(all, *externals, error)) {
            g_prefix_error(error, "--external '%s': ", *externals);
            return NULL;
        }
    }
    return g_steal_pointer(&all);
}

const contender *contenders_find(const GPtrArray *all, const char *name, GError **error) {
    g_autofree const char **names = g_new0(const char *, all->len + 1);
    for (size_t i = 0; i < all->len; i++) {
        const contender *entrant = all->pdata[i];
        if (strcmp(name, entrant->name) == 0 ||
            (!entrant->command && entrant->solver &&
             g_strcmp0(name, knap_solver_alias(entrant->solver)) == 0)) {
            return entrant;
        }
        names[i] = entrant->name;
    }
    fail_unknown(error, "solver", name, names);
    return NULL;
}

/* One of PyTorch's that nothing uses gives up its name to the same in another interpreter. */
static void settle_name(GPtrArray *all, contender *newest) {
    g_autofree char *wanted = g_strdup(newest->name);
    int copy = 1;
    for (contender *other;
         (other = (contender *)contenders_find(all, newest->name, NULL)) != newest;) {
        if (other->traits.is_pytorch && !other->is_chosen) {
            g_ptr_array_remove(all, other);
            continue;
        }
        g_free(newest->name);
        newest->name = g_strdup_printf("%s#%d", wanted, ++copy);
        newest->traits.colour = 0;
    }
    if (copy > 1) {
        g_autofree char *note =
            g_strdup_printf("%s is called %s here", newest->asked_as, newest->name);
        g_autofree char *shown = printable(note);
        fprintf(stderr, "%s; put NAME= before it to choose a name.\n", shown);
    }
}

const contender *contenders_choose(GPtrArray *all, const char *text, GError **error) {
    FOR_EACH(contender, each, all) {
        if (g_strcmp0(text, each->is_external ? each->name : each->asked_as) == 0) {
            each->is_chosen = true;
            return each;
        }
    }
    if (!names_python_solver(text)) {
        return contenders_find(all, text, error);
    }
    contender *newest = add_python(all, text, error);
    if (newest) {
        newest->is_chosen = true;
        settle_name(all, newest);
    }
    return newest;
}

bool contender_is_missing(const contender *solver) {
    static const char *asked; /* the last Python, since a plan asks for every problem */
    static bool lacks_pytorch;
    if (!solver->traits.is_pytorch || !g_str_equal(solver->kind, KNAPSACK_KIND)) {
        return false;
    }
    if (asked != intern(solver->command[0])) {
        asked = intern(solver->command[0]);
        g_autofree char *found =
            TOOL_OUTPUT(NULL, NULL, asked, "-c",
                        "import importlib.util as u; print(u.find_spec('torch').name)");
        lacks_pytorch = !found;
    }
    return lacks_pytorch;
}

const char **contenders_for_files(const GPtrArray *all) {
    GPtrArray *names = g_ptr_array_new();
    FOR_EACH(const contender, each, all) {
        if (knap_find_solver(each->name) && knap_solver_precision(each->solver) < 1) {
            g_ptr_array_add(names, each->name);
        }
    }
    g_ptr_array_add(names, NULL);
    return (const char **)g_ptr_array_free(names, false);
}
