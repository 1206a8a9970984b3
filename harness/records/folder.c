#include "folder.h"

#include "harness/base/files.h"
#include "journal.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

static bool fail_in_use(const char *folder, GError **error) {
    return fail(error, "another knapbench is writing to %s; wait for it, or choose another folder",
                folder);
}

/* Where the file system has no locks, as on some clusters, the file names its owner instead. Only
 * an owner on this host can be seen to be alive. */
static bool claim_by_name(const char *folder, const char *path, GError **error) {
    g_autofree char *owner = NULL;
    char *host = NULL;
    g_file_get_contents(path, &owner, NULL, NULL);
    pid_t pid = owner ? (pid_t)g_ascii_strtoll(owner, &host, 10) : 0;
    if (pid > 0 && pid != getpid() && g_str_equal(g_strstrip(host), g_get_host_name()) &&
        kill(pid, 0) == 0) {
        return fail_in_use(folder, error);
    }
    fprintf(stderr,
            "knapbench: the file system of %s has no locks. Going on; see that no run on another "
            "host writes there.\n",
            folder);
    g_autofree char *self = g_strdup_printf("%d %s\n", getpid(), g_get_host_name());
    return file_write_bytes(path, self, strlen(self), error);
}

bool folder_claim(const char *folder, GError **error) {
    g_autofree char *path = g_build_filename(folder, ".lock", NULL);
    int lock = g_mkdir_with_parents(folder, 0777) == 0
                   ? open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666)
                   : -1;
    if (lock < 0) {
        return fail(error, "cannot write to the folder %s: %s", folder, g_strerror(errno));
    }
    if (flock(lock, LOCK_EX | LOCK_NB) == 0) {
        return true;
    }
    int cause = errno;
    close(lock);
    return cause == EWOULDBLOCK ? fail_in_use(folder, error) : claim_by_name(folder, path, error);
}

bool folder_check(const char *folder, GError **error) {
    g_autofree char *lock = g_build_filename(folder, ".lock", NULL);
    if (g_file_test(lock, G_FILE_TEST_EXISTS)) {
        return folder_claim(folder, error);
    }
    g_autofree char *nearest = g_canonicalize_filename(folder, NULL);
    while (!g_file_test(nearest, G_FILE_TEST_EXISTS)) {
        g_autofree char *missing = nearest;
        nearest = g_path_get_dirname(missing);
    }
    g_autofree char *probe = g_build_filename(nearest, ".knapbench-XXXXXX", NULL);
    return (g_mkdtemp(probe) && g_rmdir(probe) == 0) ||
           fail(error, "cannot write to the folder %s: %s", folder, g_strerror(errno));
}

bool folder_has_run(const char *folder) {
    g_autofree char *plain = g_build_filename(folder, RESULTS_FILE, NULL);
    g_autofree char *packed = g_strconcat(plain, ".gz", NULL);
    return g_file_test(plain, G_FILE_TEST_EXISTS) || g_file_test(packed, G_FILE_TEST_EXISTS);
}

/* Without the page, which comes first, folders of the other names are not a report's. */
static const char *const report[] = {"report.html", "tables", "figures", "findings", NULL};

bool folder_entry_is_of_run(const char *folder, const char *name) {
    static const char *const stored[] = {RESULTS_FILE, RESULTS_FILE ".gz", JOURNAL_FILE, NULL};
    g_autofree char *page = g_build_filename(folder, report[0], NULL);
    return g_strv_contains(stored, name) ||
           (g_strv_contains(report, name) && g_file_test(page, G_FILE_TEST_EXISTS));
}

char *folder_set_aside(const char *folder, const results *run, GError **error) {
    g_autofree char *whole = g_canonicalize_filename(folder, NULL);
    g_autofree char *aside = NULL;
    for (int number = 1; !aside || g_file_test(aside, G_FILE_TEST_EXISTS); number++) {
        g_free(aside);
        aside = g_strdup_printf("%s.%d", whole, number);
    }
    if (!folder_claim(aside, error) || !journal_commit(aside, run, error)) {
        return NULL;
    }
    for (size_t i = 0; report[i]; i++) {
        g_autofree char *from = g_build_filename(folder, report[i], NULL);
        g_autofree char *to = g_build_filename(aside, report[i], NULL);
        bool moved = g_rename(from, to) == 0;
        if (!moved && errno != ENOENT) {
            fail(error, "cannot move %s to %s: %s", from, aside, g_strerror(errno));
            return NULL;
        }
        if (!moved && i == 0) {
            break;
        }
    }
    return g_steal_pointer(&aside);
}

static bool differ(const results *run, const results *other, const char *section, const char *key) {
    return g_strcmp0(results_text(run, section, key), results_text(other, section, key)) != 0;
}

bool results_check_same_run(const results *run, const results *other, bool any_machine,
                            GError **error) {
    bool same_cells = run->records->len == other->records->len;
    for (size_t i = 0; same_cells && i < run->records->len; i++) {
        same_cells = g_str_equal(((record *)run->records->pdata[i])->spec.name,
                                 ((record *)other->records->pdata[i])->spec.name);
    }
    if (!same_cells || differ(run, other, NULL, "plan")) {
        return fail(error, "with other settings, solvers or instances");
    }
    if (!json_equal(json_object_get(run->context, "paper"),
                    json_object_get(other->context, "paper"))) {
        return fail(error, "with other claims in paper.json");
    }
    if (!g_str_equal(run->build.digest, other->build.digest)) {
        return fail(error, "by another build of knapbench");
    }
    return any_machine || !differ(run, other, NULL, "fingerprint") ||
           fail(error, "on another machine, with other cores allowed, or with other settings of "
                       "the allocator or of OpenMP in the environment");
}

bool results_check_finished(const results *run, GError **error) {
    size_t unfinished = 0;
    FOR_EACH(const record, result, run->records) {
        unfinished += !record_finished(result);
    }
    return unfinished == 0 ||
           fail(error, "the run is unfinished: %zu of its %u cells have rounds left. %s",
                unfinished, run->records->len,
                results_text(run, NULL, "shard") ? "It is one shard, so merge the shards first"
                                                 : "The command that began it resumes it");
}
