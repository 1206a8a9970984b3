#include "files.h"

#include <errno.h>
#include <fcntl.h>

bool file_print(const char *folder, const char *name, const char *extension, file_printer *print,
                const void *subject, GError **error) {
    if (g_mkdir_with_parents(folder, 0777) != 0) {
        return fail(error, "cannot make the folder %s: %s", folder, g_strerror(errno));
    }
    g_autofree char *path = g_strdup_printf("%s/%s.%s", folder, name, extension);
    g_autofree char *partial = g_strconcat(path, ".XXXXXX", NULL);
    int descriptor = g_mkstemp_full(partial, O_WRONLY | O_CLOEXEC, 0666);
    FILE *out = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    if (!out) {
        return fail(error, "cannot write %s: %s", path, g_strerror(errno));
    }
    print(out, subject);
    bool whole = !ferror(out);
    if (fclose(out) != 0 || !whole || rename(partial, path) != 0) {
        fail(error, "cannot write %s: %s", path, g_strerror(errno));
        remove(partial);
        return false;
    }
    return true;
}

static void print_text(FILE *out, const void *text) {
    fputs(text, out);
}

bool file_save(const char *folder, const char *name, const char *extension, const char *text,
               GError **error) {
    return file_print(folder, name, extension, print_text, text, error);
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
