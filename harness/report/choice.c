#include "choice.h"

static bool is_among(char **names, const char *name) {
    return !names || (name && g_strv_contains((const char *const *)names, name));
}

static bool is_chosen(const report_choice *choice, const record *result) {
    return is_among(choice->solvers, result->spec.solver) &&
           (is_among(choice->groups, result->spec.group) ||
            is_among(choice->groups, result->spec.role));
}

static void add_once(GPtrArray *names, const char *name) {
    if (name && !g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL)) {
        g_ptr_array_add(names, (char *)name);
    }
}

static char *joined(const GPtrArray *names) {
    GString *out = g_string_new(NULL);
    FOR_EACH(const char, name, names) {
        g_string_append_printf(out, "%s%s", out->len ? ", " : "", name);
    }
    return g_string_free(out, false);
}

static bool check_names(char **chosen, GPtrArray *present, const char *kind, GError **error) {
    for (char **name = chosen; name && *name; name++) {
        if (!g_ptr_array_find_with_equal_func(present, *name, g_str_equal, NULL)) {
            g_autofree char *list = joined(present);
            return fail(error, "--%s: the run has no %s '%s'; it has %s", kind, kind, *name, list);
        }
    }
    return true;
}

bool choice_check(const report_choice *choice, const results *run, GError **error) {
    g_autoptr(GPtrArray) solvers = g_ptr_array_new();
    g_autoptr(GPtrArray) groups = g_ptr_array_new();
    bool any = !choice->solvers && !choice->groups;
    FOR_EACH(const record, result, run->records) {
        add_once(solvers, result->spec.solver);
        add_once(groups, result->spec.group);
        add_once(groups, result->spec.role);
        any |= is_chosen(choice, result);
    }
    return check_names(choice->solvers, solvers, "solver", error) &&
           check_names(choice->groups, groups, "group", error) &&
           (any || fail(error, "none of the chosen solvers is in a chosen group"));
}

/* A cell that is still to be run is marked as skipped too, but is not finished. */
static bool was_never_run(const solver_records *solver) {
    bool never = solver->tried == 0;
    for (size_t i = 0; never && i < solver->records->len; i++) {
        never = record_finished(solver->records->pdata[i]);
    }
    return never;
}

/* One sentence for each reason; NULL if there are no records. */
static char *describe_unrun(const GPtrArray *unrun) {
    g_autoptr(GPtrArray) reasons = g_ptr_array_new();
    FOR_EACH(const record, result, unrun) {
        add_once(reasons, result->message ? result->message : "skipped");
    }
    enum {
        MOST_REASONS = 8
    }; /* a solver may give another for every problem */
    g_ptr_array_set_size(reasons, (int)MIN(reasons->len, MOST_REASONS));
    GString *out = g_string_new(NULL);
    FOR_EACH(const char, reason, reasons) {
        g_autoptr(GPtrArray) solvers = g_ptr_array_new();
        g_autoptr(GPtrArray) groups = g_ptr_array_new();
        FOR_EACH(const record, result, unrun) {
            if (g_str_equal(result->message ? result->message : "skipped", reason)) {
                add_once(solvers, result->spec.solver);
                add_once(groups, result->spec.group);
            }
        }
        g_autofree char *who = joined(solvers);
        g_autofree char *where = joined(groups);
        g_string_append_printf(out, "%s%s (in %s): %s", out->len ? ". " : "Not run: ", who, where,
                               reason);
    }
    return g_string_free(out, out->len == 0);
}

static char *describe_choice(const report_choice *choice) {
    if (!choice->solvers && !choice->groups) {
        return NULL;
    }
    g_autofree char *solvers = choice->solvers ? g_strjoinv(", ", choice->solvers) : NULL;
    g_autofree char *groups = choice->groups ? g_strjoinv(", ", choice->groups) : NULL;
    return g_strdup_printf("This report shows %s, in %s. Any verdicts are on the whole run.",
                           solvers ? solvers : "every solver", groups ? groups : "every group");
}

survey *survey_chosen(const results *run, const report_choice *choice) {
    survey *whole = survey_new(run);
    g_autoptr(GPtrArray) shown = g_ptr_array_new();
    g_autoptr(GPtrArray) unrun = g_ptr_array_new();
    FOR_EACH(record, result, run->records) {
        if (!is_chosen(choice, result)) {
            continue;
        }
        const solver_records *solver =
            group_find(survey_find(whole, role_of(result)), result->spec.solver);
        g_ptr_array_add(was_never_run(solver) ? unrun : shown, result);
    }
    survey *part = survey_of(run, shown);
    part->whole = whole;
    part->unrun_note = describe_unrun(unrun);
    if (json_object_get(run->context, NOT_INSTALLED_KEY)) {
        g_autofree char *others = part->unrun_note;
        part->unrun_note = g_strjoin(" ", NOT_INSTALLED_NOTE, others, NULL);
    }
    part->choice_note = describe_choice(choice);
    return part;
}
