#include "files.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

/* `partial` is a template for mkstemp(). False with errno set, and nothing left behind. */
static bool replace(const char *path, char *partial, file_printer *print, const void *subject) {
    int descriptor = g_mkstemp_full(partial, O_WRONLY | O_CLOEXEC, 0666);
    FILE *out = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    if (!out) {
        return false;
    }
    print(out, subject);
    bool whole = fflush(out) == 0 && !ferror(out) && fsync(descriptor) == 0;
    if (fclose(out) == 0 && whole && rename(partial, path) == 0) {
        return true;
    }
    int cause = errno;
    remove(partial);
    errno = cause;
    return false;
}

bool folder_make_writable(const char *folder, GError **error) {
    return (g_mkdir_with_parents(folder, 0777) == 0 && access(folder, W_OK) == 0) ||
           fail(error, "cannot write to the folder %s: %s", folder, g_strerror(errno));
}

bool file_write(const char *path, file_printer *print, const void *subject, GError **error) {
    g_autofree char *folder = g_path_get_dirname(path);
    if (!folder_make_writable(folder, error)) {
        return false;
    }
    g_autofree char *partial = g_build_filename(folder, ".partial-XXXXXX", NULL);
    /* An interrupt waits until the file is in place or gone. */
    sigset_t interrupts;
    sigset_t before;
    sigemptyset(&interrupts);
    sigaddset(&interrupts, SIGINT);
    sigaddset(&interrupts, SIGTERM);
    sigaddset(&interrupts, SIGHUP);
    sigprocmask(SIG_BLOCK, &interrupts, &before);
    bool written = replace(path, partial, print, subject) ||
                   fail(error, "cannot write %s: %s", path, g_strerror(errno));
    sigprocmask(SIG_SETMASK, &before, NULL);
    return written;
}

static void print_bytes(FILE *out, const void *bytes) {
    fwrite(((const GString *)bytes)->str, 1, ((const GString *)bytes)->len, out);
}

bool file_write_bytes(const char *path, const char *bytes, size_t length, GError **error) {
    return file_write(path, print_bytes, &(GString){(char *)bytes, length, 0}, error);
}

bool file_print(const char *folder, const char *name, const char *extension, file_printer *print,
                const void *subject, GError **error) {
    g_autofree char *path = g_strdup_printf("%s/%s.%s", folder, name, extension);
    return file_write(path, print, subject, error);
}

bool file_save(const char *folder, const char *name, const char *extension, const char *text,
               GError **error) {
    return file_print(folder, name, extension, print_bytes,
                      &(GString){(char *)text, strlen(text), 0}, error);
}

char *file_stem(size_t number, const char *name) {
    enum {
        LONGEST = 60
    };
    GString *stem = g_string_new(NULL);
    g_string_printf(stem, "%zu", number);
    bool in_word = false;
    for (const char *at = name; *at && stem->len < LONGEST; at++) {
        if (g_ascii_isalnum(*at)) {
            g_string_append_printf(stem, "%s%c", in_word ? "" : "-", g_ascii_tolower(*at));
        }
        in_word = g_ascii_isalnum(*at);
    }
    return g_string_free(stem, false);
}
