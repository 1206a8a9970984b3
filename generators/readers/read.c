/* From a path to text, and from text to the reader of its layout. */
#include "document.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static bool fail_too_large(const char *origin, GError **error) {
    return fail(error, "%s: larger than the limit of %d MB", origin, MAX_FILE_BYTES / 1000000);
}

/* g_file_get_contents has no limit, and a pipe may never end. */
static bool load(FILE *stream, const char *origin, GString *bytes, GError **error) {
    struct stat facts;
    if (fstat(fileno(stream), &facts) == 0 && facts.st_size > MAX_FILE_BYTES) {
        return fail_too_large(origin, error);
    }
    char block[1 << 16];
    while (!feof(stream)) {
        size_t length = fread(block, 1, sizeof block, stream);
        if (ferror(stream)) {
            return fail(error, "%s: %s", origin, g_strerror(errno));
        }
        if (bytes->len + length > MAX_FILE_BYTES) {
            return fail_too_large(origin, error);
        }
        g_string_append_len(bytes, block, (gssize)length);
    }
    return true;
}

static void unify_line_ends(GString *text) {
    char *to = text->str;
    for (const char *from = text->str; *from; from++) {
        if (*from == '\r') {
            /* Python's csv module writes \r\r\n on Windows unless told otherwise. */
            from += from[1] == '\r' && from[2] == '\n';
            from += from[1] == '\n';
            *to++ = '\n';
        } else {
            *to++ = *from;
        }
    }
    g_string_truncate(text, (gsize)(to - text->str));
}

bool text_decode(GString *bytes, GError **error) {
    /* Excel's "Unicode Text" and PowerShell's > write UTF-16 with a byte-order mark. */
    if (g_str_has_prefix(bytes->str, "\xFF\xFE") || g_str_has_prefix(bytes->str, "\xFE\xFF")) {
        gsize length = 0;
        g_autofree char *text =
            g_convert(bytes->str, (gssize)bytes->len, "UTF-8", "UTF-16", NULL, &length, NULL);
        if (!text) {
            return fail(error, "not valid UTF-16; save it as UTF-8");
        }
        g_string_append_len(g_string_truncate(bytes, 0), text, (gssize)length);
    }
    if (strlen(bytes->str) != bytes->len) {
        return fail(error,
                    "not text; unpack an archive, and save a workbook or other text as UTF-8 "
                    "(in Excel, \"CSV UTF-8\")");
    }
    if (g_str_has_prefix(bytes->str, "\xEF\xBB\xBF")) {
        g_string_erase(bytes, 0, 3);
    }
    unify_line_ends(bytes);
    return true;
}

static bool decode(document *file, GString *bytes, GError **error) {
    if (!text_decode(bytes, error)) {
        g_prefix_error(error, "%s: ", file->origin);
        return false;
    }
    file->text = bytes->str;
    file->length = bytes->len;
    return file->text[strspn(file->text, " \t\n")] || fail_at(file, 0, error, "the file is empty");
}

bool read_any(document *file, GError **error) {
    const char *start = file->text + strspn(file->text, " \t\n");
    if (start[strspn(start, "[ \t\n")] == '{') {
        return read_json(file, error);
    }
    if (is_trace(file)) {
        return read_trace(file, error);
    }
    if (is_table(file)) {
        return read_table(file, error);
    }
    if (is_public(file)) {
        return read_public(file, error);
    }
    /* No layout fits. The likelier reader says why. */
    return *start == '[' || strstr(start, "\n{") ? read_json(file, error) : read_table(file, error);
}

/* A second "x" becomes "x-2", because results are filed by name. */
static void make_names_unique(GPtrArray *instances) {
    g_autoptr(GHashTable) uses = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < instances->len; i++) {
        instance *each = instances->pdata[i];
        gpointer first = NULL, count = NULL;
        if (g_hash_table_lookup_extended(uses, each->name, &first, &count)) {
            int use = GPOINTER_TO_INT(count);
            while (g_hash_table_contains(uses, each->name)) {
                g_free(each->name);
                each->name = g_strdup_printf("%s-%d", (char *)first, ++use);
            }
            g_hash_table_insert(uses, first, GINT_TO_POINTER(use));
        }
        g_hash_table_insert(uses, each->name, GINT_TO_POINTER(1));
    }
}

/* Only known extensions go: the dots in "eps_0.001_s_300" are part of the name. */
static char *name_of(const char *origin) {
    static const char *const extensions[] = {"json", "jsonl", "csv", "tsv", "txt",
                                             "md",   "log",   "kp",  "in",  NULL};
    char *name = g_path_get_basename(origin);
    char *dot = strrchr(name, '.');
    if (dot && dot != name) {
        g_autofree char *extension = g_ascii_strdown(dot + 1, -1);
        *dot = g_strv_contains(extensions, extension) ? '\0' : '.';
    }
    return name;
}

GPtrArray *instances_parse(const char *origin, GString *bytes, document_reader *reader,
                           GError **error) {
    g_autoptr(GPtrArray) instances = g_ptr_array_new_with_free_func((GDestroyNotify)instance_free);
    g_autofree char *name = name_of(origin);
    document file = {.origin = origin, .name = name, .text = "", .instances = instances};
    if (!decode(&file, bytes, error) || !reader(&file, error)) {
        return NULL;
    }
    make_names_unique(instances);
    return g_steal_pointer(&instances);
}

GPtrArray *instances_read(const char *path, GError **error) {
    bool piped = strcmp(path, "-") == 0;
    const char *origin = piped ? "stdin" : path;
    FILE *stream = piped ? stdin : fopen(path, "rbe");
    if (!stream) {
        fail(error, "%s: %s", origin, g_strerror(errno));
        return NULL;
    }
    g_autoptr(GString) bytes = g_string_new(NULL);
    bool loaded = load(stream, origin, bytes, error);
    if (!piped) {
        fclose(stream);
    }
    return loaded ? instances_parse(origin, bytes, read_any, error) : NULL;
}

char *text_read(const char *path, GError **error) {
    FILE *stream = fopen(path, "rbe");
    if (!stream) {
        fail(error, "%s: %s", path, g_strerror(errno));
        return NULL;
    }
    g_autoptr(GString) bytes = g_string_new(NULL);
    document file = {.origin = path};
    bool done = load(stream, path, bytes, error) && decode(&file, bytes, error);
    fclose(stream);
    return done ? g_strdup(file.text) : NULL;
}
