#include "descendants.h"

#include "process.h"

#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static GHashTable *kept; /* of pids */

typedef struct kinship {
    pid_t pid, parent;
} kinship;

/* Not every kernel lists a process's children, so all the parents are read. */
static GArray *all_kinships(void) {
    GArray *all = g_array_new(false, false, sizeof(kinship));
    g_autoptr(GDir) folder = g_dir_open("/proc", 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        kinship each = {(pid_t)g_ascii_strtoll(name, NULL, 10), 0};
        if (each.pid > 0 && (each.parent = process_parent(each.pid)) > 0) {
            g_array_append_val(all, each);
        }
    }
    return all;
}

/* Parents come before their children. */
static GArray *descendants(bool with_kept) {
    g_autoptr(GArray) all = all_kinships();
    GArray *found = g_array_new(false, false, sizeof(pid_t));
    for (size_t next = 0; next <= found->len; next++) {
        pid_t parent = next == 0 ? getpid() : g_array_index(found, pid_t, next - 1);
        for (size_t i = 0; i < all->len; i++) {
            kinship each = g_array_index(all, kinship, i);
            if (each.parent == parent &&
                (with_kept || !g_hash_table_contains(kept, GINT_TO_POINTER(each.pid)))) {
                g_array_append_val(found, each.pid);
            }
        }
    }
    return found;
}

static bool has_children(void) {
    siginfo_t news;
    return waitid(P_ALL, 0, &news, WEXITED | WNOHANG | WNOWAIT) == 0;
}

void descendants_adopt_orphans(void) {
    if (kept) {
        return;
    }
    kept = g_hash_table_new(NULL, NULL);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    /* A shell can hand down children of its own, as in `2> >(tee log)`. */
    const GArray *inherited = has_children() ? descendants_list() : NULL;
    for (size_t i = 0; inherited && i < inherited->len; i++) {
        descendants_keep(g_array_index(inherited, pid_t, i));
    }
}

const GArray *descendants_list(void) {
    static GArray *members;
    static long newest_then;
    /* The file ends in the newest pid. While that stands, no process has been added. */
    g_autofree char *load = file_text("/proc/loadavg");
    long newest = load && strrchr(load, ' ') ? strtol(strrchr(load, ' '), NULL, 10) : 0;
    if (!members || newest == 0 || newest != newest_then) {
        g_clear_pointer(&members, g_array_unref);
        members = descendants(true);
        newest_then = newest;
    }
    return members;
}

void descendants_keep(pid_t pid) {
    g_hash_table_add(kept, GINT_TO_POINTER(pid));
}

void descendants_release(pid_t pid) {
    g_hash_table_remove(kept, GINT_TO_POINTER(pid));
}

/* A stray may start another before it dies, so this goes on until none is left to kill. */
void descendants_end_strays(void) {
    for (bool killed = true; killed && has_children();) {
        g_autoptr(GArray) strays = descendants(false);
        killed = false;
        for (size_t i = 0; i < strays->len; i++) {
            pid_t stray = g_array_index(strays, pid_t, i);
            killed |= kill(stray, SIGKILL) == 0 && waitpid(stray, NULL, 0) == stray;
        }
    }
}
