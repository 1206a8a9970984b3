#include "worker_copy.h"

#include "harness/base/tool.h"

#include <elf.h>
#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

/* A file in memory, which lasts while it is open or some process runs it. */
typedef struct copy {
    int file;
    char *path;
} copy;

static void copy_clear(copy *made) {
    if (made->file >= 0) {
        close(made->file);
    }
    g_free(made->path);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(copy, copy_clear)

/* Without a path on error. */
static copy copy_of(GBytes *program, GError **error) {
    gsize length = 0;
    const void *bytes = g_bytes_get_data(program, &length);
    copy made = {memfd_create("knapbench", MFD_CLOEXEC), NULL};
    if (made.file < 0 || write(made.file, bytes, length) != (ssize_t)length) {
        fail(error, "cannot copy the worker's program: %s", g_strerror(errno));
    } else {
        made.path = g_strdup_printf("/proc/%d/fd/%d", getpid(), made.file);
    }
    return made;
}

/* A worker with no requests exits at once. */
bool worker_probe(const char *program, GError **error) {
    return TOOL_RUN(NULL, error, program, "worker");
}

GBytes *worker_copy_read(const char *program) {
    char *bytes = NULL;
    gsize length = 0;
    g_file_get_contents(program, &bytes, &length, NULL);
    g_autoptr(GBytes) image = g_bytes_new_take(bytes, length);
    if (!bytes || !g_str_has_prefix(bytes, ELFMAG)) {
        return NULL;
    }
    g_auto(copy) probe = copy_of(image, NULL);
    return probe.path && worker_probe(probe.path, NULL) ? g_steal_pointer(&image) : NULL;
}

child *worker_copy_start(GBytes *program, const char *folder, GError **error) {
    g_auto(copy) made = copy_of(program, error);
    return made.path ? child_start((char *[]){made.path, "worker", NULL}, folder, true, error)
                     : NULL;
}
