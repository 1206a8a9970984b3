#include "solver_sources.h"

#include "harness/base/descendants.h"
#include "harness/base/process.h"

#include <string.h>

#define IMPORT "^[ \\t]*(?:from +\\.*([\\w.]*) +)?import +\\(?([\\w., ]+)"
#define LIBRARY "r-xp \\S+ \\S+ \\S+ +(?!/usr/lib|/lib)(/.*)$"

static void add_file(GHashTable *found, const char *folder, const char *name);

/* "a.b" is a/b.py or a/b/__init__.py, and runs a/__init__.py first. */
static void add_module(GHashTable *found, const char *folder, const char *module) {
    g_autofree char *path = g_strdelimit(g_strdup(module), ".", '/');
    for (char *cut = path + strlen(path); cut && cut > path; cut = strrchr(path, '/')) {
        *cut = '\0';
        static const char *const endings[] = {".py", "/__init__.py", "/__main__.py"};
        for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
            g_autofree char *name = g_strconcat(path, endings[i], NULL);
            add_file(found, folder, name);
        }
    }
}

static void add_imports(GHashTable *found, const char *script) {
    g_autofree char *text = file_text(script);
    g_autofree char *folder = g_path_get_dirname(script);
    g_autoptr(GRegex) pattern = g_regex_new(IMPORT, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(pattern, text ? text : "", 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *package = g_match_info_fetch(match, 1);
        g_autofree char *list = g_match_info_fetch(match, 2);
        g_auto(GStrv) names = g_strsplit_set(list, ", ", 0);
        for (char **name = names; *name; name++) {
            g_autofree char *module = g_strconcat(package, *package ? "." : "", *name, NULL);
            add_module(found, folder, module);
            /* Inside a package, a module may be named from the package's parent. */
            add_module(found, folder, strchr(module, '.') ? strchr(module, '.') + 1 : "");
        }
    }
}

/* A relative name stays relative where `folder` is ".", as it does for the solver. */
static void add_file(GHashTable *found, const char *folder, const char *name) {
    bool as_given = g_path_is_absolute(name) || g_str_equal(folder, ".");
    g_autofree char *path = as_given ? g_strdup(name) : g_build_filename(folder, name, NULL);
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR) && g_utf8_validate(path, -1, NULL) &&
        g_hash_table_add(found, g_strdup(path)) && g_str_has_suffix(path, ".py")) {
        add_imports(found, path);
    }
}

static void add_word(GHashTable *found, const char *folder, const char *previous,
                     const char *word) {
    if (g_str_equal(previous, "-m")) {
        add_module(found, folder, word);
    }
    add_file(found, folder, *word == '-' && strchr(word, '=') ? strchr(word, '=') + 1 : word);
}

static void add_process(GHashTable *found, pid_t pid, bool libraries) {
    g_autofree char *exe = g_strdup_printf("/proc/%d/exe", pid);
    g_autofree char *cwd = g_strdup_printf("/proc/%d/cwd", pid);
    g_autofree char *cmdline = g_strdup_printf("/proc/%d/cmdline", pid);
    g_autofree char *maps = g_strdup_printf("/proc/%d/maps", pid);
    g_autofree char *program = g_file_read_link(exe, NULL);
    g_autofree char *folder = g_file_read_link(cwd, NULL);
    g_autofree char *words = NULL;
    gsize length = 0;
    if (!program || !folder || !g_file_get_contents(cmdline, &words, &length, NULL)) {
        return;
    }
    add_file(found, folder, program);
    for (const char *word = words, *previous = ""; word < words + length;
         previous = word, word += strlen(word) + 1) {
        add_word(found, folder, previous, word);
    }
    if (!libraries) {
        return;
    }
    g_autofree char *mapped = file_text(maps);
    g_autoptr(GRegex) pattern = g_regex_new(LIBRARY, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(pattern, mapped ? mapped : "", 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *library = g_match_info_fetch(match, 1);
        add_file(found, folder, library);
    }
}

json_t *solver_sources(char **command, bool libraries) {
    g_autoptr(GHashTable) found = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree char *program = g_find_program_in_path(command[0]);
    add_file(found, ".", program && !strchr(command[0], '/') ? program : command[0]);
    for (size_t i = 0; command[i]; i++) {
        add_word(found, ".", i > 0 ? command[i - 1] : "", command[i]);
    }
    const GArray *members = descendants_list();
    for (size_t i = 0; i < members->len; i++) {
        add_process(found, g_array_index(members, pid_t, i), libraries);
    }
    g_autofree char **paths = (char **)g_hash_table_get_keys_as_array(found, NULL);
    json_t *list = json_array();
    for (char **path = paths; *path; path++) {
        json_array_append_new(list, json_string(*path));
    }
    return list;
}
