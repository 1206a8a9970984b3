/* Reads our results.json, and Google Benchmark JSON from any other program. */
#include "benchmarks.h"
#include "findings.h"
#include "generators/instance.h"
#include "harness/base/escape.h"
#include "journal.h"
#include "json_stream.h"
#include "results.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>
#include <zlib.h>

/* A benchmark that prints while its results go to standard output leaves its text around them. */
static void explain_syntax(const char *text, const json_error_t *fault, GError **error) {
    const size_t most_quoted = 60;
    const char *first = text + strspn(text, " \t\r\n");
    bool before = *first != '{' && strstr(first, "\"benchmarks\"");
    if (!before && json_error_code(fault) != json_error_end_of_input_expected) {
        fail(error, "line %d, column %d: %s; the file is cut short or is not JSON", fault->line,
             fault->column, fault->text);
        return;
    }
    const char *stray = before ? first : text + fault->position;
    while (stray > first && stray[-1] != '\n') {
        stray--;
    }
    g_autofree char *line =
        g_utf8_make_valid(stray, (gssize)MIN(strcspn(stray, "\r\n"), most_quoted));
    g_autofree char *shown = printable(line);
    fail(error,
         "line %d: there is text outside the JSON, %s it: '%s'. Remove it, or write the file with "
         "--benchmark_out",
         fault->line, before ? "before" : "after", shown);
}

static json_t *load_json(const char *file, json_entry_taker *take, void *context, GError **error) {
    gzFile stream = gzopen(file, "rbe");
    if (!stream) {
        fail(error, "%s", g_strerror(errno));
        return NULL;
    }
    GStatBuf facts = {0};
    g_stat(file, &facts);
    g_autoptr(GString) text = g_string_sized_new((gsize)MIN(facts.st_size, RESULTS_MOST_BYTES));
    char block[1 << 16];
    int length = 0;
    while (text->len <= RESULTS_MOST_BYTES && (length = gzread(stream, block, sizeof block)) > 0) {
        g_string_append_len(text, block, length);
    }
    if (gzclose(stream) != Z_OK || length < 0) {
        fail(error, "it cannot be read to its end");
        return NULL;
    }
    if (text->len > RESULTS_MOST_BYTES) {
        fail(error, "it is past the limit of %d MiB", RESULTS_MOST_BYTES >> 20);
        return NULL;
    }
    if (!text_decode(text, error)) {
        return NULL;
    }
    /* Google Benchmark writes these bare words, which JSON does not have. */
    g_string_replace(text, "\": NaN", "\": null", 0);
    g_string_replace(text, "\": -NaN", "\": null", 0);
    g_string_replace(text, "\": Infinity", "\": null", 0);
    g_string_replace(text, "\": -Infinity", "\": null", 0);
    json_error_t fault;
    json_t *document = json_stream_object(text->str, text->len, take, context);
    if (!document && !(document = json_loadb(text->str, text->len, 0, &fault))) {
        explain_syntax(text->str, &fault, error);
    }
    return document;
}

static const char *text_at(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

static bool read_own_benchmark(const json_t *entry, GHashTable *by_name, GError **error) {
    const char *name = text_at(entry, "name");
    if (!name) {
        return fail(error, "it has no \"name\"");
    }
    if (g_strcmp0(text_at(entry, "run_type"), "aggregate") == 0) {
        return true;
    }
    record *result = g_hash_table_lookup(by_name, name);
    return result ? benchmarks_read_sample(
                        entry, json_integer_value(json_object_get(entry, "round")), result, error)
                  : fail(error, "'%s' is not among the \"cells\"", name);
}

/* One of our own files, as far as it has been read. */
typedef struct reading {
    GPtrArray *records;
    GHashTable *by_name;
    size_t benchmarks;
    GError *fault; /* the first */
} reading;

static void reading_clear(reading *state) {
    g_ptr_array_unref(state->records);
    g_hash_table_unref(state->by_name);
    g_clear_error(&state->fault);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(reading, reading_clear)

static void read_cell(reading *state, const json_t *entry) {
    guint index = state->records->len;
    record *result = record_from_json(entry, &state->fault);
    if (result) {
        g_ptr_array_add(state->records, result);
        if (!g_hash_table_insert(state->by_name, (char *)result->spec.name, result)) {
            fail(&state->fault, "'%s' is there twice", result->spec.name);
        }
    }
    g_prefix_error(&state->fault, "cells[%u]: ", index);
}

/* Where a tool has put the keys in another order, the entries wait until the file has been read. */
static bool take_entry(void *context, const json_t *so_far, const char *key, json_t *entry) {
    reading *state = context;
    const json_t *format = json_object_get(json_object_get(so_far, "context"), "knapbench_format");
    bool is_cell = g_str_equal(key, "cells");
    bool is_sample = g_str_equal(key, "benchmarks") && state->records->len > 0;
    if (json_integer_value(format) != RESULTS_FORMAT || !(is_cell || is_sample)) {
        return false;
    }
    if (!state->fault && is_cell) {
        read_cell(state, entry);
    } else if (!state->fault && !read_own_benchmark(entry, state->by_name, &state->fault)) {
        g_prefix_error(&state->fault, "benchmarks[%zu]: ", state->benchmarks);
    }
    state->benchmarks += is_sample;
    return true;
}

static bool read_own(const json_t *document, reading *state, results *run, GError **error) {
    if (!json_is_array(json_object_get(document, "cells"))) {
        return fail(error, "it has no \"cells\"");
    }
    const char *const keys[] = {"cells", "benchmarks"};
    for (size_t k = 0; k < G_N_ELEMENTS(keys); k++) {
        const json_t *left = json_object_get(document, keys[k]);
        for (size_t i = 0; i < json_array_size(left) && !state->fault; i++) {
            if (!take_entry(state, document, keys[k], json_array_get(left, i))) {
                fail(&state->fault, "it has \"benchmarks\", but its \"cells\" are empty");
            }
        }
    }
    if (state->fault) {
        g_propagate_error(error, g_steal_pointer(&state->fault));
        return false;
    }
    g_ptr_array_extend_and_steal(run->records, g_ptr_array_ref(state->records));
    FOR_EACH(record, result, run->records) {
        result->traits = traits_stored(run->context, result->spec.solver);
    }
    const json_t *findings = json_object_get(document, "findings");
    for (size_t i = 0; i < json_array_size(findings); i++) {
        finding *found = finding_from_json(json_array_get(findings, i));
        found->traits = traits_stored(run->context, found->solver);
        g_ptr_array_add(run->findings, found);
    }
    return true;
}

static results *read_file(const char *file, bool own_only, GError **error) {
    g_auto(reading) state = {.records = g_ptr_array_new_with_free_func((GDestroyNotify)record_free),
                             .by_name = g_hash_table_new(g_str_hash, g_str_equal)};
    json_auto_t *document = load_json(file, take_entry, &state, error);
    if (!document) {
        return NULL;
    }
    json_t *context = json_object_get(document, "context");
    const json_t *benchmarks = json_object_get(document, "benchmarks");
    const json_t *format = json_object_get(context, "knapbench_format");
    if (format && json_integer_value(format) != RESULTS_FORMAT) {
        g_autofree char *found = json_dumps(format, JSON_ENCODE_ANY);
        fail(error, "it has results format %s, and this knapbench reads format %d; use a newer one",
             found, RESULTS_FORMAT);
        return NULL;
    }
    if (!json_is_array(benchmarks)) {
        fail(error, "it has no \"benchmarks\" list, so it is not a results file");
        return NULL;
    }
    if (own_only && !format) {
        fail(error, "knapbench did not write it: its context has no \"knapbench_format\"");
        return NULL;
    }
    g_autoptr(results) run =
        results_new(json_is_object(context) ? json_incref(context) : json_object());
    bool read = format ? read_own(document, &state, run, error)
                       : benchmarks_read_foreign(benchmarks, run, error);
    return read ? g_steal_pointer(&run) : NULL;
}

static results *read_path(const char *path, bool own_only, GError **error) {
    bool folder = g_file_test(path, G_FILE_TEST_IS_DIR);
    g_autofree char *plain = folder ? g_build_filename(path, RESULTS_FILE, NULL) : g_strdup(path);
    g_autofree char *packed = g_strconcat(plain, ".gz", NULL);
    bool is_packed = folder && !g_file_test(plain, G_FILE_TEST_EXISTS) &&
                     g_file_test(packed, G_FILE_TEST_EXISTS);
    const char *file = is_packed ? packed : plain;
    g_autoptr(results) run = read_file(file, own_only, error);
    if (!run) {
        g_prefix_error(error, "%s: ", file);
        return NULL;
    }
    return !folder || journal_replay(path, run, error) ? g_steal_pointer(&run) : NULL;
}

results *results_read(const char *path, GError **error) {
    return read_path(path, false, error);
}

results *results_read_own(const char *path, GError **error) {
    return read_path(path, true, error);
}
