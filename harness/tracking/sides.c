#include "sides.h"

#include "harness/base/tool.h"
#include "harness/plan/python_solver.h"
#include "harness/run/worker_copy.h"

#include <stdio.h>
#include <string.h>

#define AS_SOLVER "solver:"
#define AS_REVISION "rev:"

typedef struct meaning {
    const char *name; /* without a prefix */
    bool as_solver, as_code;
    GError *not_solver; /* why not, with the nearest name */
} meaning;

static void meaning_clear(meaning *one) {
    g_clear_error(&one->not_solver);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(meaning, meaning_clear)

void ab_side_clear(ab_side *one) {
    g_free(one->commit);
    revision_free(one->built);
    g_free(one->program);
    g_free(one->solvers[0]);
}

void sides_complete(ab_side *const sides[2]) {
    if (sides[1]->text) {
        return;
    }
    const char *first_good = "git merge-base --octopus $(git for-each-ref --format='%(objectname)' "
                             "'refs/bisect/good-*')";
    g_autofree char *good = sides[0]->text ? NULL : TOOL_OUTPUT(NULL, NULL, "sh", "-c", first_good);
    sides[0]->text = sides[0]->text ? sides[0]->text : good ? intern(good) : "HEAD";
    sides[1]->text = good ? "HEAD" : WORKING_TREE;
}

static meaning read_side(const char *text, const GPtrArray *contenders) {
    if (g_str_has_prefix(text, AS_SOLVER)) {
        return (meaning){text + strlen(AS_SOLVER), .as_solver = true};
    }
    if (g_str_has_prefix(text, AS_REVISION)) {
        return (meaning){text + strlen(AS_REVISION), .as_code = true};
    }
    if (names_python_solver(text)) {
        return (meaning){text, .as_solver = true};
    }
    meaning one = {.name = text};
    one.as_solver = contenders_find(contenders, text, &one.not_solver);
    g_autofree char *commit = one.as_solver ? git_resolve(NULL, text, NULL) : NULL;
    one.as_code = !one.as_solver || commit;
    return one;
}

/* A name that is both is of the other side's kind, and a revision if that is open too. */
static bool is_solver(const meaning *one, const meaning *other) {
    bool solver = one->as_solver && (!one->as_code || !other->as_code);
    if (one->as_solver && one->as_code) {
        fprintf(stderr,
                "'%s' is both a solver and a revision, and is taken as the %s. For the other, "
                "write %s%s.\n",
                one->name, solver ? "solver" : "revision", solver ? AS_REVISION : AS_SOLVER,
                one->name);
    }
    return solver;
}

static bool find_code(ab_side *side, const meaning *one, GError **error) {
    g_autoptr(GError) cause = NULL;
    bool is_found = true;
    if (strchr(one->name, '/') && g_file_test(one->name, G_FILE_TEST_IS_REGULAR) &&
        g_file_test(one->name, G_FILE_TEST_IS_EXECUTABLE)) {
        side->program = g_canonicalize_filename(one->name, NULL);
        is_found = worker_probe(side->program, &cause);
    } else {
        side->is_revision = true;
        is_found = g_str_equal(one->name, WORKING_TREE) ||
                   (side->commit = git_resolve(NULL, one->name, &cause));
    }
    if (!is_found && one->not_solver) {
        return fail(error, "'%s' is no revision, knapbench program or solver.\n  %s\n  %s",
                    one->name, cause->message, one->not_solver->message);
    }
    return is_found || fail(error, "%s", cause->message);
}

/* Against a solver, a revision runs the one that --solver names, or else its own of that name. */
static bool choose_for_code(ab_side *side, const char *rival, const GPtrArray *contenders,
                            char **named, GError **error) {
    const contender *same = contenders_find(contenders, rival, NULL);
    if (named ? g_strv_length(named) != 1 : !same || same->command) {
        return fail(error, "name with --solver the one solver of %s to compare with %s", side->text,
                    rival);
    }
    side->solvers[0] = g_strdup(named ? named[0] : rival);
    return true;
}

bool sides_find(ab_side *const sides[2], const plan_options *options, GError **error) {
    g_autoptr(GPtrArray) contenders = contenders_new(options->externals, error);
    if (!contenders) {
        return false;
    }
    g_auto(meaning) old = read_side(sides[0]->text, contenders);
    g_auto(meaning) new = read_side(sides[1]->text, contenders);
    const meaning *meanings[] = {&old, &new};
    for (int i = 0; i < 2; i++) {
        if (is_solver(meanings[i], meanings[1 - i])) {
            sides[i]->solvers[0] = g_strdup(meanings[i]->name);
        } else if (!find_code(sides[i], meanings[i], error)) {
            return false;
        }
    }
    for (int i = 0; i < 2; i++) {
        if (!sides[i]->solvers[0] && sides[1 - i]->solvers[0]) {
            return choose_for_code(sides[i], sides[1 - i]->solvers[0], contenders, options->solvers,
                                   error);
        }
    }
    return !sides[0]->solvers[0] || !options->solvers ||
           fail(error, "both sides are solvers already, so --solver has nothing to choose");
}

static bool have_one_name(const cell *old, const cell *new) {
    return g_str_equal(old->solver->name, new->solver->name);
}

void sides_pair_cells(plan *const plans[2]) {
    for (guint i = 0; i < plans[0]->cells->len; i++) {
        cell *pair[] = {plans[0]->cells->pdata[i], plans[1]->cells->pdata[i]};
        for (int side = 0; side < 2; side++) {
            cell_spec *spec = &pair[side]->spec;
            spec->name = have_one_name(pair[0], pair[1]) ? spec->name : spec->instance;
            pair[side]->record->spec = *spec;
        }
    }
}

void sides_drop_unlike_counts(plan *const plans[2]) {
    for (guint i = 0; i < plans[0]->cells->len; i++) {
        const cell *old = plans[0]->cells->pdata[i];
        const cell *new = plans[1]->cells->pdata[i];
        if (!have_one_name(old, new)) {
            old->record->counters.work = new->record->counters.work = RECORD_UNKNOWN;
        }
    }
}
