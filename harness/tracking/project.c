#include "project.h"

#include "harness/base/interrupts.h"
#include "harness/base/process.h"
#include "harness/base/tool.h"
#include "harness/paper/rows.h"
#include "harness/plan/machine.h"
#include "harness/plan/python_solver.h"
#include "harness/run/worker_copy.h"
#include "signals.h"
#include "store.h"

#include <stdio.h>
#include <string.h>

#define USUAL_VERSIONS "${CC:-cc} --version | head -n 1; \"${KNAPBENCH_PYTHON:-python3}\" --version"
#define EXAMPLE "{\"build\": \"make\", \"solvers\": {\"mine\": \"./solver\"}}"

static const schema acceptance_schema = {
    (const schema_field[]){
        {SCHEMA_KEY(acceptance, commit, SCHEMA_TEXT), .required = true},
        {SCHEMA_KEY(acceptance, reason, SCHEMA_TEXT), .required = true},
        {SCHEMA_KEY(acceptance, cell, SCHEMA_TEXT)},
        {SCHEMA_KEY(acceptance, signal, SCHEMA_TEXT), .choices = signal_names},
        {0},
    },
    sizeof(acceptance), NULL};

static const schema project_schema = {
    (const schema_field[]){
        {SCHEMA_KEY(project, build, SCHEMA_TEXT)},
        {SCHEMA_KEY(project, solvers, SCHEMA_RAW_OBJECT)},
        {SCHEMA_KEY(project, worker, SCHEMA_TEXT)},
        {SCHEMA_KEY(project, suite, SCHEMA_TEXT)},
        {SCHEMA_KEY(project, versions, SCHEMA_TEXT)},
        {SCHEMA_KEY(project, link, SCHEMA_TEXT)},
        {SCHEMA_KEY(project, accepted, SCHEMA_OBJECT), .nested = &acceptance_schema, .list = true,
         .may_be_empty = true},
        {0},
    },
    sizeof(project), NULL};

void project_free(project *self) {
    if (self) {
        g_free(self->root);
        revision_free(self->source);
        g_ptr_array_unref(self->solver_names);
        json_decref(self->document);
        g_ptr_array_unref(self->owned);
        g_free(self);
    }
}

static bool check_keys(project *self, GError **error) {
    const char *name = NULL;
    json_t *text = NULL;
    json_object_foreach(self->solvers, name, text) {
        if (!*name || strpbrk(name, "/,:=") || json_string_length(text) == 0) {
            return fail(error,
                        "\"solvers\": '%s' must be a name without / , : or =, and its value a "
                        "command or py:FILE:FUNCTION",
                        name);
        }
        g_ptr_array_add(self->solver_names, (char *)name);
    }
    g_ptr_array_add(self->solver_names, NULL);
    return !self->link || g_regex_match_simple("^https?://", self->link, 0, 0) ||
           fail(error, "\"link\" must start with https:// or http://");
}

/* Takes `root` and `source`. */
static project *read_from(char *root, revision *source, GError **error) {
    g_autofree char *path = g_build_filename(source ? source->folder : root, PROJECT_FILE, NULL);
    bool exists = g_file_test(path, G_FILE_TEST_EXISTS);
    json_t *document = exists ? schema_load(path, error) : json_object();
    g_autoptr(project) self = g_new0(project, 1);
    GPtrArray *owned = g_ptr_array_new_with_free_func(g_free);
    bool was_read =
        document && schema_read(&project_schema, document, SCHEMA_STRICT, self, owned, error);
    self->root = root;
    self->source = source;
    self->solver_names = g_ptr_array_new();
    self->document = document;
    self->owned = owned;
    if (was_read && check_keys(self, error)) {
        return g_steal_pointer(&self);
    }
    if (document) {
        g_prefix_error(error, "%s: ", path);
    }
    return NULL;
}

project *project_read(const char *folder, GError **error) {
    char *root = TOOL_OUTPUT(folder, NULL, "git", "rev-parse", "--show-toplevel");
    return read_from(root ? root : g_strdup(folder ? folder : "."), NULL, error);
}

static char *commit_with_file(const char *root, const char *name) {
    char *commit = name ? git_resolve(root, name, NULL) : NULL;
    if (commit &&
        !TOOL_RUN(root, NULL, "git", "cat-file", "-e", interned("%s:" PROJECT_FILE, commit))) {
        g_clear_pointer(&commit, g_free);
    }
    return commit;
}

/* A bisection changes the working tree, and an old commit has no file. The commit at which the
 * bisection began, or else the newest branch, then stands in. NULL for the working tree. */
static char *stand_in(const char *root) {
    g_autofree char *file = g_build_filename(root, PROJECT_FILE, NULL);
    g_autofree char *git_folder = TOOL_OUTPUT(root, NULL, "git", "rev-parse", "--absolute-git-dir");
    g_autofree char *marker = g_build_filename(git_folder, "BISECT_START", NULL);
    g_autofree char *start = file_text(marker);
    if (g_file_test(file, G_FILE_TEST_EXISTS)) {
        g_autofree char *edits = TOOL_OUTPUT(root, NULL, "git", "--no-optional-locks", "status",
                                             "--porcelain", "--ignored", "--", PROJECT_FILE);
        return edits && *edits ? NULL : commit_with_file(root, start);
    }
    char *commit = commit_with_file(root, start);
    g_auto(GStrv) tips = TOOL_LINES(root, "git", "for-each-ref", "--sort=-committerdate",
                                    "--format=%(objectname)", "refs/heads", "refs/remotes");
    for (char **tip = tips; !commit && *tip; tip++) {
        commit = commit_with_file(root, *tip);
    }
    return commit;
}

/* A version manager's `python3` is slow to start, and would choose anew in each checkout. */
static void settle_python(const char *root) {
    g_autofree char *python =
        g_str_equal(default_python(), "python3")
            ? TOOL_OUTPUT(root, NULL, "python3", "-c", "import sys; print(sys.executable)")
            : NULL;
    if (python) {
        g_setenv("KNAPBENCH_PYTHON", python, true);
    }
}

project *project_open(const char *folder, GError **error) {
    g_autofree char *root = TOOL_OUTPUT(folder, error, "git", "rev-parse", "--show-toplevel");
    g_autofree char *commit = root ? stand_in(root) : NULL;
    revision *source = commit ? revision_check_out(root, commit, error) : NULL;
    g_autoptr(project) self =
        root && (source || !commit) ? read_from(g_strdup(root), source, error) : NULL;
    if (self && (json_object_size(self->solvers) > 0) == (self->worker != NULL)) {
        fail(error,
             "%s/" PROJECT_FILE
             " must be there, and have either \"solvers\" or \"worker\", as in " EXAMPLE,
             root);
        return NULL;
    }
    if (self && self->solvers) {
        settle_python(root);
    }
    return g_steal_pointer(&self);
}

plan *project_plan(const project *self, const revision *code, const char *suite,
                   plan_options options, GError **error) {
    const char *own = self->suite ? self->suite : "pair";
    g_autofree char *file =
        g_canonicalize_filename(own, self->source ? self->source->folder : self->root);
    char *sources[] = {suite ? (char *)suite : strpbrk(own, "/.") ? file : (char *)own, NULL};
    options.own_solvers = code ? code->solvers : self->solvers;
    options.checkout = code ? code->folder : NULL;
    if (!options.solvers && self->solvers) {
        options.solvers = (char **)self->solver_names->pdata;
    }
    return paper_plan(sources, &options, error);
}

/* `recipe` says how to build, and where the solvers then are. */
static revision *build_as(const project *self, const project *recipe, const char *commit,
                          const char *suite, plan_options options, plan **work, GError **error) {
    revision *code = revision_check_out(self->root, commit, error);
    *work = NULL;
    if (!code) {
        return NULL;
    }
    code->solvers = json_copy(self->solvers);
    json_object_update_existing(code->solvers, recipe->solvers);
    code->worker = recipe->worker ? g_canonicalize_filename(recipe->worker, code->folder) : NULL;
    if (recipe->build && !TOOL_RUN(code->folder, error, "sh", "-c", recipe->build)) {
        g_prefix_error(error, "`%s` in ", recipe->build);
    } else if (!code->worker || worker_probe(code->worker, error)) {
        *work = project_plan(self, code, suite, options, error);
    }
    return code;
}

static size_t cells_lost(const plan *work) {
    size_t lost = 0;
    for (guint i = 0; work && i < work->cells->len; i++) {
        lost += ((const cell *)work->cells->pdata[i])->solver->absence != NULL;
    }
    return work ? lost : SIZE_MAX;
}

static bool is_other_recipe(const project *self, const project *other) {
    bool is_like = self->worker ? other->worker != NULL : other->solvers != NULL;
    return is_like && (g_strcmp0(self->build, other->build) != 0 ||
                       g_strcmp0(self->worker, other->worker) != 0 ||
                       (self->solvers && !json_equal(self->solvers, other->solvers)));
}

/* Once a project has moved its files, only its older commits' own copies know where they were. */
revision *project_build(const project *self, const char *commit, const char *suite,
                        plan_options options, plan **work, GError **error) {
    g_autoptr(revision) code = build_as(self, self, commit, suite, options, work, error);
    g_autoptr(project) own = code && commit && cells_lost(*work) > 0 && !interrupts_pending()
                                 ? project_read(code->folder, NULL)
                                 : NULL;
    g_autoptr(plan) own_work = NULL;
    g_autoptr(revision) own_code =
        own && is_other_recipe(self, own)
            ? build_as(self, own, commit, suite, options, &own_work, NULL)
            : NULL;
    if (cells_lost(own_work) >= cells_lost(*work)) {
        return g_steal_pointer(&code);
    }
    fprintf(stderr, "%.10s does not build as today's " PROJECT_FILE " says, so its own is used.\n",
            commit);
    g_clear_error(error);
    plan_free(*work);
    *work = g_steal_pointer(&own_work);
    return g_steal_pointer(&own_code);
}

const char *project_store(const project *self) {
    g_autofree char *here = g_get_current_dir();
    bool is_here = json_object_size(self->document) == 0 || g_str_equal(here, self->root) ||
                   g_file_test(DEFAULT_STORE, G_FILE_TEST_EXISTS);
    g_autofree char *at_root = g_build_filename(self->root, DEFAULT_STORE, NULL);
    return intern(is_here ? DEFAULT_STORE : at_root);
}

json_t *project_describe_build(const project *self) {
    const char *asked =
        interned("(%s) 2>/dev/null; true", self->versions ? self->versions : USUAL_VERSIONS);
    g_auto(GStrv) lines = TOOL_LINES(NULL, "sh", "-c", asked);
    g_autofree char *versions = g_strjoinv("; ", lines);
    g_autofree char *variables = machine_variables("(C|CXX|CPP|LD|RUST)FLAGS=.");
    g_autofree char *solvers = self->solvers ? json_dumps(self->solvers, JSON_SORT_KEYS) : NULL;
    g_autofree char *flags =
        g_strjoin(" ", variables ? variables : "", self->build ? self->build : "", solvers, NULL);
    return json_pack("{ss ss}", "compiler", versions, "flags", interned("%s", g_strstrip(flags)));
}
