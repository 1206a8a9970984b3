#include "lineage.h"

#include "harness/base/each.h"
#include "harness/base/intern.h"
#include "harness/base/tool.h"

#include <string.h>

#define UNSET SIZE_MAX

static void free_commit(gpointer commit) {
    g_ptr_array_unref(((past_commit *)commit)->skipped);
    g_free(commit);
}

lineage *lineage_new(void) {
    lineage *tree = g_new(lineage, 1);
    *tree = (lineage){g_ptr_array_new_with_free_func(free_commit), g_ptr_array_new(),
                      g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL), false};
    return tree;
}

void lineage_free(lineage *tree) {
    g_ptr_array_unref(tree->commits);
    g_ptr_array_unref(tree->tips);
    g_hash_table_unref(tree->by_key);
    g_hash_table_unref(tree->first_parents);
    g_free(tree);
}

static char **listed_ancestors(const place *where) {
    return g_strsplit(where->ancestors + (*where->ancestors == ' '), " ", 0);
}

past_commit *lineage_add(lineage *tree, place where) {
    const char *key = commit_key(where.commit);
    g_auto(GStrv) ancestors = listed_ancestors(&where);
    const char *child = key;
    for (size_t i = 0; ancestors[i] && (i == 0 || !where.lists_all_parents); i++) {
        const char *parent = intern(ancestors[i]);
        g_hash_table_insert(tree->first_parents, (char *)child, (char *)parent);
        child = parent;
    }
    past_commit *commit = g_hash_table_lookup(tree->by_key, key);
    if (!commit) {
        commit = g_new(past_commit, 1);
        *commit = (past_commit){where, key, NULL, g_ptr_array_new(), UNSET, 0, UNSET};
        g_ptr_array_add(tree->commits, commit);
        g_hash_table_insert(tree->by_key, (char *)key, commit);
    }
    commit->where = where.added < commit->where.added ? where : commit->where;
    return commit;
}

/* Returns the key of HEAD, or NULL. */
static const char *ask_git(lineage *tree, const char *repository) {
    g_autofree char *head = git_resolve(repository, "HEAD", NULL);
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_strv_builder_add_many(command, "git", "rev-list", "--first-parent", "--parents",
                            "--ignore-missing", head, NULL);
    FOR_EACH(const past_commit, commit, tree->commits) {
        if (is_hash(commit->where.commit)) {
            g_strv_builder_add(command, commit->where.commit);
        }
    }
    g_auto(GStrv) words = g_strv_builder_end(command);
    g_auto(GStrv) lines = tool_lines(repository, (const char *const *)words);
    bool is_whole = repository_is_whole(repository);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) hashes = g_strsplit(*line, " ", 3);
        if (hashes[1] || is_whole) {
            g_hash_table_insert(tree->first_parents, (char *)commit_key(hashes[0]),
                                (char *)commit_key(hashes[1] ? hashes[1] : ""));
        }
    }
    return head ? commit_key(head) : NULL;
}

/* The key of the first stored commit from `key` back, "" at a root, or NULL where the line is lost.
 */
static const char *walk_back(const lineage *tree, const char *key, GPtrArray *skipped) {
    /* The count guards against a damaged store, whose commits could form a ring. */
    while (key && *key && !g_hash_table_contains(tree->by_key, key) &&
           skipped->len <= g_hash_table_size(tree->first_parents)) {
        g_ptr_array_add(skipped, (char *)key);
        key = g_hash_table_lookup(tree->first_parents, key);
    }
    return key;
}

static bool descends_from(const past_commit *commit, const past_commit *ancestor) {
    while (commit && commit != ancestor) {
        commit = commit->previous;
    }
    return commit != NULL;
}

static int by_date(gconstpointer left, gconstpointer right) {
    const place *a = &(*(past_commit *const *)left)->where;
    const place *b = &(*(past_commit *const *)right)->where;
    int order = ORDER(a->committed, b->committed);
    return order ? order : ORDER(a->added, b->added);
}

/* For a label, or a commit whose line is lost: its nearest listed ancestor, else the deepest commit
 * that the list does not rule out, else the last before it by date. */
static past_commit *guess_previous(const lineage *tree, const past_commit *commit) {
    g_auto(GStrv) ancestors = listed_ancestors(&commit->where);
    for (char **key = ancestors; *key; key++) {
        past_commit *listed = g_hash_table_lookup(tree->by_key, intern(*key));
        if (listed && !descends_from(listed, commit)) {
            return listed;
        }
    }
    int64_t unlisted_depth = commit->where.depth - g_strv_length(ancestors);
    past_commit *best = NULL;
    for (guint i = tree->commits->len; i-- > 0;) {
        past_commit *other = tree->commits->pdata[i];
        bool by_depth = commit->where.depth > 0 && other->where.depth > 0;
        bool is_better = by_depth ? other->where.depth < unlisted_depth &&
                                        (!best || other->where.depth > best->where.depth)
                                  : !best && by_date(&other, &commit) < 0;
        best = is_better && !descends_from(other, commit) ? other : best;
    }
    return best;
}

static void find_previous(lineage *tree) {
    g_autoptr(GPtrArray) lost = g_ptr_array_new();
    FOR_EACH(past_commit, commit, tree->commits) {
        const char *key =
            walk_back(tree, g_hash_table_lookup(tree->first_parents, commit->key), commit->skipped);
        past_commit *previous = g_hash_table_lookup(tree->by_key, key);
        commit->previous = descends_from(previous, commit) ? NULL : previous;
        if (!key) {
            g_ptr_array_add(lost, commit);
        }
    }
    FOR_EACH(past_commit, commit, lost) {
        commit->previous = guess_previous(tree, commit);
        g_ptr_array_set_size(commit->skipped, 0);
    }
}

static void number_commits(lineage *tree) {
    size_t count = 0;
    g_autoptr(GPtrArray) waiting = g_ptr_array_new();
    FOR_EACH(past_commit, commit, tree->commits) {
        for (past_commit *each = commit; each && each->position == UNSET; each = each->previous) {
            g_ptr_array_add(waiting, each);
        }
        while (waiting->len > 0) {
            past_commit *next = g_ptr_array_steal_index(waiting, waiting->len - 1);
            next->position = count++;
            next->distance = next->previous ? next->previous->distance + 1 + next->skipped->len : 0;
        }
    }
}

static int by_position(gconstpointer left, gconstpointer right) {
    return ORDER((*(past_commit *const *)left)->position, (*(past_commit *const *)right)->position);
}

static void add_line(lineage *tree, past_commit *tip) {
    for (past_commit *each = tip; each && each->line == UNSET; each = each->previous) {
        each->line = tree->tips->len;
    }
    g_ptr_array_add(tree->tips, tip);
}

void lineage_link(lineage *tree, const char *repository) {
    const char *head_key = ask_git(tree, repository);
    g_ptr_array_sort(tree->commits, by_date);
    find_previous(tree);
    number_commits(tree);
    g_ptr_array_sort(tree->commits, by_position);

    g_autoptr(GPtrArray) unstored = g_ptr_array_new();
    past_commit *head = g_hash_table_lookup(tree->by_key, walk_back(tree, head_key, unstored));
    tree->knows_head = head;
    if (head) {
        add_line(tree, head);
    }
    for (guint i = tree->commits->len; i-- > 0;) {
        if (((past_commit *)tree->commits->pdata[i])->line == UNSET) {
            add_line(tree, tree->commits->pdata[i]);
        }
    }
}
