#include "filing.h"

#include "harness/base/escape.h"
#include "harness/base/tool.h"

#include <stdio.h>
#include <string.h>

#define SOURCE_KEY "solver_commit"
#define ONLY_A_REVISION "^[0-9a-f]{7,}$|^(HEAD|refs/|origin/)|[~^]|@\\{"

static char *checked_out_commit(const char *folder) {
    g_autofree char *commit = git_resolve(folder, "HEAD", NULL);
    g_autofree char *edits = TOOL_OUTPUT(folder, NULL, "git", "--no-optional-locks", "status",
                                         "--porcelain", "--untracked-files=no");
    return commit && edits ? g_strconcat(commit, *edits ? "-dirty" : "", NULL) : NULL;
}

/* The last file that its command names is its script or, failing that, its program. */
static char *source_commit(const contender *solver) {
    char *commit = NULL;
    for (guint i = g_strv_length(solver->command);
         !commit && i-- > (solver->is_external ? 0 : 2);) {
        const char *path = solver->command[i];
        g_autofree char *folder =
            g_file_test(path, G_FILE_TEST_IS_DIR) ? g_strdup(path) : g_path_get_dirname(path);
        commit = g_file_test(path, G_FILE_TEST_EXISTS) ? checked_out_commit(folder) : NULL;
    }
    return commit;
}

void filing_note_source(plan *work) {
    FOR_EACH(const contender, solver, work->contenders) {
        bool is_users = solver->is_external || (solver->is_chosen && !solver->traits.is_pytorch);
        g_autofree char *commit = is_users ? source_commit(solver) : NULL;
        if (commit && !json_object_get(work->context, SOURCE_KEY)) {
            json_object_set_new(work->context, SOURCE_KEY, json_string(commit));
        }
    }
}

/* In a project with solvers of its own, the commit of knapbench itself says nothing. */
static const char *measured_commit(const results *run, const project *owner, GError **error) {
    const char *commit = results_text(run, NULL, SOURCE_KEY);
    g_autofree char *known =
        owner->solvers ? git_resolve(owner->root, run->build.commit, NULL) : NULL;
    commit = commit ? commit : owner->solvers && !known ? "" : run->build.commit;
    if (!*commit || g_str_equal(commit, "unknown")) {
        fail(error,
             "the run does not say which commit it measured; name one with --commit or --label");
        return NULL;
    }
    if (g_str_has_suffix(commit, "-dirty")) {
        fail(error, "the run measured uncommitted changes; to store it all the same, use --commit "
                    "or --label");
        return NULL;
    }
    return commit;
}

bool filing_locate(const results *run, const project *owner, filing under, place *where,
                   GError **error) {
    if (under.label) {
        *where = place_of_label(under.label);
        return true;
    }
    const char *commit = under.commit ? under.commit : measured_commit(run, owner, error);
    if (!commit) {
        return false;
    }
    g_autofree char *hash = git_resolve(under.repository, commit, NULL);
    g_autofree char *shown = printable(commit);
    if (!hash && under.commit && g_regex_match_simple(ONLY_A_REVISION, shown, 0, 0)) {
        return fail(error,
                    "git cannot find the commit '%s'; fetch it, name its --repository, or file the "
                    "run with --label",
                    shown);
    }
    if (!hash) {
        fprintf(stderr,
                "knapbench: git cannot find the commit '%s', so it is kept as a label and ordered "
                "by today's date. If that is meant, say --label.\n",
                shown);
    }
    *where = hash ? place_of_commit(hash, under.repository) : place_of_label(commit);
    return true;
}
