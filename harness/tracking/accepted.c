#include "accepted.h"

#include "harness/base/tool.h"

#include <math.h>
#include <string.h>

/* A creep's end is found only to within its noise, so this much of it may follow the commit. */
#define MOST_LEFT_OF_CREEP 0.02

enum {
    LEAST_DIGITS = 4
};

static bool is_start_of_hash(const char *name) {
    return strlen(name) >= LEAST_DIGITS && !name[strspn(name, "0123456789abcdef")];
}

/* The keys of the commits that descend from it, so that a merge stands for what it brought in. A
 * name that can move, such as a branch's, has none. */
static GHashTable *descendants_of(const history *past, const char *name, const char *repository) {
    GHashTable *keys = g_hash_table_new(NULL, NULL);
    g_autofree char *hash =
        past->tree->knows_head
            ? git_resolve(repository,
                          is_start_of_hash(name) ? name : interned("refs/tags/%s", name), NULL)
            : NULL;
    if (hash) {
        g_auto(GStrv) lines = TOOL_LINES(repository, "git", "rev-list", "--ancestry-path",
                                         interned("%s..HEAD", hash), "--");
        for (char **line = lines; *line; line++) {
            g_hash_table_add(keys, (char *)commit_key(*line));
        }
        g_hash_table_add(keys, (char *)commit_key(hash));
    }
    return keys;
}

/* Without git, the start of a hash, a label and a stored tag are still known. */
static bool names_commit(const history *past, const char *name, const char *key) {
    const char *tags = g_hash_table_lookup(past->tags, key);
    g_auto(GStrv) names = g_strsplit(tags ? tags : "", " ", 0);
    return g_str_equal(commit_key(name), key) ||
           g_strv_contains((const char *const *)names, name) ||
           (is_start_of_hash(name) && g_str_has_prefix(key, name));
}

/* How many of the step's commits follow the named one; -1 if that is not among them. */
static int64_t commits_after(const history *past, const trend_step *found, const char *name,
                             GHashTable *descendants) {
    const past_commit *start = found->last_before.last->run->commit;
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    for (const past_commit *each = found->first_after.last->run->commit; each && each != start;
         each = each->previous) {
        g_ptr_array_add(keys, (char *)each->key);
        g_ptr_array_extend(keys, each->skipped, NULL, NULL);
    }
    int64_t after = g_hash_table_contains(descendants, start->key) ? -1 : (int64_t)keys->len - 1;
    while (after >= 0 && !g_hash_table_contains(descendants, keys->pdata[after]) &&
           !names_commit(past, name, keys->pdata[after])) {
        after--;
    }
    return after;
}

/* What a creep adds after the accepted commit was not accepted. */
static bool reaches_end(const trend_step *found, int64_t after) {
    double span = (double)(found->first_after.last->run->commit->distance -
                           found->last_before.last->run->commit->distance);
    bool is_noisy = found->signal == SIGNAL_TIME || found->signal == SIGNAL_PEAK_RSS;
    return !found->is_creep || after == 0 ||
           (is_noisy && log(step_ratio(found)) * (double)after / span < MOST_LEFT_OF_CREEP);
}

bool accept_steps(history *past, const acceptance *entry, const char *repository) {
    g_autoptr(GHashTable) descendants = descendants_of(past, entry->commit, repository);
    bool is_used = false;
    FOR_EACH_VALUE(trend_step, found, past->steps) {
        if (found->standing == STANDING_NO_REGRESSION ||
            (entry->cell && !g_pattern_match_simple(entry->cell, found->series->name)) ||
            (entry->signal && !g_str_equal(entry->signal, signal_names[found->signal]))) {
            continue;
        }
        int64_t after = commits_after(past, found, entry->commit, descendants);
        is_used |= after >= 0;
        if (after >= 0 && found->standing == STANDING_OPEN && reaches_end(found, after)) {
            found->standing = STANDING_ACCEPTED;
            found->reason = intern(entry->reason);
        }
    }
    return is_used;
}
