#include "tool.h"

#include <string.h>

enum {
    MOST_QUOTED_BYTES = 3000
};

char *tool_output(const char *folder, const char *const *arguments, GError **error) {
    g_autofree char *output = NULL;
    g_autofree char *complaint = NULL;
    int status = 0;
    if (!g_spawn_sync(folder, (char **)arguments, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &output,
                      &complaint, &status, error)) {
        return NULL;
    }
    if (g_spawn_check_wait_status(status, NULL)) {
        return g_utf8_make_valid(g_strstrip(output), -1);
    }
    g_autofree char *both = g_strstrip(g_strconcat(output, complaint, NULL));
    size_t length = strlen(both);
    g_autofree char *end = g_utf8_make_valid(both + length - MIN(length, MOST_QUOTED_BYTES), -1);
    fail(error, "%s failed:\n%s", arguments[0], end);
    return NULL;
}

bool tool_run(const char *folder, const char *const *arguments, GError **error) {
    g_autofree char *output = tool_output(folder, arguments, error);
    return output != NULL;
}

char **tool_lines(const char *folder, const char *const *arguments) {
    g_autofree char *output = tool_output(folder, arguments, NULL);
    return g_strsplit(output ? output : "", "\n", 0);
}

char *git_resolve(const char *folder, const char *revision, GError **error) {
    g_autofree char *commit = g_strconcat(revision, "^{commit}", NULL);
    char *hash =
        TOOL_OUTPUT(folder, error, "git", "rev-parse", "--verify", "--end-of-options", commit);
    if (!hash) {
        g_prefix_error(error, "cannot find the commit '%s': ", revision);
    }
    return hash;
}
