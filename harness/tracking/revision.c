#include "revision.h"

#include "harness/base/tool.h"

#include <string.h>

#define GIT "git", "-c", "core.hooksPath=/dev/null"
#define SUBMODULE_ENTRY "160000 commit "

/* A file that was deleted is still listed. */
static const char copy_files[] =
    "git ls-files -z --cached --others --exclude-standard | "
    "tar -c --null --ignore-failed-read --files-from - | tar -x --touch -C \"$1\"";

/* Makes the folder a clone, since builds ask git for their version. */
static bool borrow_objects(const char *repository, const char *folder, GError **error) {
    return TOOL_RUN(NULL, error, GIT, "clone", "--quiet", "--shared", "--no-checkout", "--",
                    repository, folder);
}

/* Submodules come from the working tree's own, where those are checked out. */
static bool check_out(const char *repository, const char *commit, const char *folder,
                      GError **error) {
    /* A clone of a shallow repository borrows nothing, and so has only what branches reach. */
    if (!borrow_objects(repository, folder, error) ||
        !TOOL_RUN(folder, error, GIT, "fetch", "--quiet", "--update-shallow", repository, commit) ||
        !TOOL_RUN(folder, error, GIT, "checkout", "--quiet", "--detach", commit)) {
        return false;
    }
    g_auto(GStrv) entries =
        TOOL_LINES(folder, "git", "-c", "core.quotePath=false", "ls-tree", "-r", "-d", commit);
    for (char **entry = entries; *entry; entry++) {
        if (!g_str_has_prefix(*entry, SUBMODULE_ENTRY)) {
            continue;
        }
        g_auto(GStrv) parts = g_strsplit(*entry + strlen(SUBMODULE_ENTRY), "\t", 2);
        g_autofree char *inner = g_build_filename(repository, parts[1], NULL);
        g_autofree char *marker = g_build_filename(inner, ".git", NULL);
        g_autofree char *target = g_build_filename(folder, parts[1], NULL);
        if (g_file_test(marker, G_FILE_TEST_EXISTS) && !check_out(inner, parts[0], target, error)) {
            return false;
        }
    }
    return true;
}

revision *revision_check_out(const char *repository, const char *commit, GError **error) {
    g_autofree char *made = g_dir_make_tmp("knapbench-XXXXXX", error);
    if (!made) {
        return NULL;
    }
    /* In a hook these are set, and would turn the commands below on the user's own index. */
    g_auto(GStrv) variables = TOOL_LINES(NULL, "git", "rev-parse", "--local-env-vars");
    for (char **name = variables; *name; name++) {
        if (!g_str_has_prefix(*name, "GIT_CONFIG")) {
            g_unsetenv(*name);
        }
    }
    g_autoptr(revision) code = g_new(revision, 1);
    *code = (revision){.commit = g_strdup(commit), .folder = g_canonicalize_filename(made, NULL)};
    bool done = commit
                    ? check_out(repository, commit, code->folder, error)
                    : borrow_objects(repository, code->folder, error) &&
                          TOOL_RUN(repository, error, "sh", "-c", copy_files, "sh", code->folder);
    return done ? g_steal_pointer(&code) : NULL;
}

void revision_free(revision *code) {
    if (code) {
        TOOL_RUN(NULL, NULL, "rm", "-rf", "--", code->folder);
        g_free(code->commit);
        g_free(code->folder);
        g_free(code->worker);
        json_decref(code->solvers);
        g_free(code);
    }
}
