#include "instructions.h"

#include "harness/base/child.h"
#include "harness/base/process.h"
#include "harness/worker/engine.h"

#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

enum {
    SLOWDOWN = 200, /* more than callgrind's */
    SOLVES = 2,
    MOST_REPLY = 128 << 20
};

/* jemalloc returns pages by the clock, and trims its cache by the bytes that have passed through
 * it. Either would land in some solves and not in others. */
#define STEADY_HEAP                                                                                \
    "MALLOC_CONF=dirty_decay_ms:-1,muzzy_decay_ms:-1,tcache_gc_incr_bytes:1099511627776"

bool instructions_check(GError **error) {
    g_autofree char *found = g_find_program_in_path("valgrind");
    return found || fail(error, "counting instructions needs Valgrind, and there is no `valgrind` "
                                "on the PATH; install it, or leave out --instructions");
}

static json_t *counting_request(const json_t *request, double time_limit) {
    json_t *copy = json_deep_copy(request);
    json_auto_t *terms = json_pack("{si sf}", "threads", 1, "time_limit", time_limit);
    json_object_update(json_object_get(copy, "load"), terms);
    json_object_update(json_object_get(copy, "cell"), terms);
    json_object_set_new(copy, "repetitions", json_integer(SOLVES - 1));
    return copy;
}

/* Callgrind writes FOLDER/count.N as the N-th solve returns. */
static bool run_worker(const char *program, const char *function, const json_t *request,
                       double time_limit, const char *folder, GError **error) {
    /* Under Valgrind, "self" would be Valgrind. */
    g_autofree char *path = g_str_equal(program, "/proc/self/exe")
                                ? g_strdup_printf("/proc/%d/exe", getpid())
                                : g_strdup(program);
    g_autoptr(GString) out = g_string_new(folder);
    g_string_replace(out, "%", "%%", 0);
    g_string_append(g_string_prepend(out, "--callgrind-out-file="), "/count");
    g_autofree char *start = g_strconcat("--zero-before=", function, NULL);
    g_autofree char *stop = g_strconcat("--dump-after=", function, NULL);
    child *worker =
        child_start((char *[]){"env", STEADY_HEAP, "valgrind", "--tool=callgrind", "--quiet",
                               "--vgdb=no", start, stop, out->str, path, "worker", NULL},
                    NULL, true, error);
    if (!worker) {
        return false;
    }
    json_auto_t *slowed = counting_request(request, time_limit);
    child_terms terms = {.seconds =
                             load_time_limit(time_limit) + SOLVES * hard_time_limit(time_limit),
                         .most_bytes = MOST_REPLY};
    json_auto_t *reply = child_ask(worker, slowed, terms, error);
    child_stop(worker);
    g_autoptr(record) counted = reply ? record_update_from_json(reply, error) : NULL;
    return counted && (counted->status == OUTCOME_OK || fail(error, "%s", counted->message));
}

static bool read_count(const char *folder, int64_t *count, GError **error) {
    g_autofree char *file = g_strdup_printf("%s/count.%d", folder, SOLVES);
    g_autofree char *total = proc_field(file, "summary");
    *count = total ? g_ascii_strtoll(total, NULL, 10) : 0;
    return *count > 0 ||
           fail(error, "it saw no call of the solver; the program must not be stripped");
}

static void remove_folder(const char *folder) {
    g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
    for (const char *name; files && (name = g_dir_read_name(files));) {
        g_autofree char *file = g_build_filename(folder, name, NULL);
        g_remove(file);
    }
    g_rmdir(folder);
}

bool instructions_count(const char *program, const char *function, const json_t *request,
                        record *result, GError **error) {
    g_autofree char *folder = g_dir_make_tmp("knapbench-count-XXXXXX", error);
    if (!folder) {
        return false;
    }
    bool counted =
        run_worker(program, function, request, SLOWDOWN * result->spec.time_limit, folder, error) &&
        read_count(folder, &result->counters.instructions, error);
    remove_folder(folder);
    if (!counted) {
        g_prefix_error(error,
                       "Valgrind could not count the instructions of %s: ", result->spec.name);
    }
    return counted;
}
