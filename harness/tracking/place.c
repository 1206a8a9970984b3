#include "place.h"

#include "harness/base/intern.h"
#include "harness/base/tool.h"

#include <string.h>

enum {
    KEY_LENGTH = 12,
    LEAST_HASH_LENGTH = 40
};

/* Enough to reach the last stored run where git is not at hand. */
#define MOST_ANCESTORS "--max-count=501"
#define TAGGED_COMMIT "%(if)%(*objectname)%(then)%(*objectname)%(else)%(objectname)%(end)"
/* The host and the path, without the user and the password that CI jobs put there. */
#define REMOTE                                                                                     \
    "^(?:(?:https?|ssh|git)://(?:[^/]*@)?([\\w.-]+)(?::\\d+)?/|[\\w.-]+@([\\w.-]+):/?)([\\w./"     \
    "~-]+?)(?:\\.git)?/?$"

bool is_hash(const char *commit) {
    size_t digits = strspn(commit, "0123456789abcdef");
    return digits >= LEAST_HASH_LENGTH && !commit[digits];
}

const char *commit_key(const char *commit) {
    return is_hash(commit) ? interned("%.*s", KEY_LENGTH, commit) : intern(commit);
}

/* A shallow clone's oldest commit still names the parent that it lacks. */
static const char *list_ancestors(const char *hash, const char *repository) {
    g_auto(GStrv) line =
        TOOL_LINES(repository, "git", "rev-list", "--first-parent", MOST_ANCESTORS, hash, "--");
    g_autoptr(GString) keys = g_string_new(NULL);
    const char *oldest = hash;
    for (size_t i = 1; line[0] && line[i]; i++) {
        oldest = line[i];
        g_string_append_printf(keys, " %s", commit_key(oldest));
    }
    g_auto(GStrv) header = TOOL_LINES(repository, "git", "cat-file", "commit", oldest);
    if (header[0] && header[1] && g_str_has_prefix(header[1], "parent ")) {
        g_string_append_printf(keys, " %s", commit_key(header[1] + strlen("parent ")));
    }
    return intern(keys->str);
}

place place_of_label(const char *label) {
    double now = (double)g_get_real_time() / G_USEC_PER_SEC;
    return (place){interned("%s", label), "", "", "", 0, (int64_t)now, now, "", false};
}

place place_of_commit(const char *hash, const char *repository) {
    place where = place_of_label(hash);
    where.ancestors = list_ancestors(hash, repository);
    where.link = repository_link(repository);
    g_autoptr(GHashTable) tags = repository_tags(repository);
    const char *own_tags = g_hash_table_lookup(tags, commit_key(hash));
    where.tags = own_tags ? own_tags : "";
    g_auto(GStrv) said = TOOL_LINES(repository, "git", "log", "-1", "--no-show-signature",
                                    "--format=%ct%n%s", hash, "--");
    if (said[0]) {
        where.committed = g_ascii_strtoll(said[0], NULL, 10);
        where.subject = said[1] ? intern(said[1]) : "";
    }
    g_autofree char *count =
        repository_is_whole(repository)
            ? TOOL_OUTPUT(repository, NULL, "git", "rev-list", "--count", hash, "--")
            : NULL;
    where.depth = count ? g_ascii_strtoll(count, NULL, 10) : 0;
    return where;
}

bool repository_is_whole(const char *repository) {
    g_autofree char *shallow =
        TOOL_OUTPUT(repository, NULL, "git", "rev-parse", "--is-shallow-repository");
    return g_strcmp0(shallow, "false") == 0;
}

GHashTable *repository_tags(const char *repository) {
    GHashTable *tags = g_hash_table_new(NULL, NULL);
    const char *format = "--format=" TAGGED_COMMIT " %(refname:lstrip=2)";
    g_auto(GStrv) lines = TOOL_LINES(repository, "git", "for-each-ref", format, "refs/tags");
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) parts = g_strsplit(*line, " ", 2);
        const char *others = g_hash_table_lookup(tags, commit_key(parts[0]));
        g_hash_table_insert(
            tags, (char *)commit_key(parts[0]),
            (char *)(others ? interned("%s %s", others, parts[1]) : intern(parts[1])));
    }
    return tags;
}

const char *repository_link(const char *repository) {
    g_autofree char *remote = TOOL_OUTPUT(repository, NULL, "git", "remote", "get-url", "origin");
    g_autoptr(GRegex) pattern = g_regex_new(REMOTE, 0, 0, NULL);
    g_autofree char *link =
        remote && g_regex_match(pattern, remote, 0, NULL)
            ? g_regex_replace(pattern, remote, -1, 0, "https://\\1\\2/\\3/commit/", 0, NULL)
            : NULL;
    return link ? intern(link) : "";
}
