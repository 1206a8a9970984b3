#include "store.h"

#include "harness/base/lenient.h"
#include "harness/records/timings.h"
#include "time_change.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SAMPLES_FOLDER "samples"

static void digest_json(GChecksum *digest, const json_t *value) {
    char *text = json_dumps(value, JSON_COMPACT | JSON_SORT_KEYS);
    g_checksum_update(digest, (const guchar *)text, -1);
    free(text);
}

/* COMMIT-DIGEST, so that adding a run twice stores it once. */
static char *run_name(const results *run, const char *commit) {
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(digest, (const guchar *)commit, -1);
    digest_json(digest, run->context);
    FOR_EACH(const record, cell, run->records) {
        json_auto_t *fields = record_to_json(cell);
        digest_json(digest, fields);
        g_checksum_update(digest, (const guchar *)cell->samples->data,
                          (gssize)(cell->samples->len * sizeof(sample)));
    }
    g_autofree char *prefix = g_strndup(commit, 12);
    g_strcanon(prefix, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_');
    return g_strdup_printf("%s-%.16s", prefix, g_checksum_get_string(digest));
}

bool store_check(const char *store, GError **error) {
    return g_file_test(store, G_FILE_TEST_EXISTS) ||
           fail(error, "there is no history in %s; `knapbench track` starts one", store);
}

/* Returns the path of the run's file. */
static char *file_under(const char *store, results *run, place where) {
    json_object_del(run->context, "history");
    g_autofree char *name = run_name(run, where.commit);
    json_object_set_new(run->context, "history",
                        json_pack("{si ss ss ss ss sI sI sf ss}", "format", STORE_FORMAT, "commit",
                                  where.commit, "subject", where.subject, "tags", where.tags,
                                  "link", where.link, "depth", (json_int_t)where.depth, "committed",
                                  (json_int_t)where.committed, "added", where.added, "ancestors",
                                  where.ancestors));
    return g_strconcat(store, G_DIR_SEPARATOR_S, name, ".json", NULL);
}

char *store_add(const char *store, results *run, place where, bool *fresh, GError **error) {
    g_autofree char *file = file_under(store, run, where);
    *fresh = !g_file_test(file, G_FILE_TEST_EXISTS);
    return !*fresh || results_write(run, file, error) ? g_steal_pointer(&file) : NULL;
}

static bool save_samples(const char *file, const char *side, const results *run, GError **error) {
    g_autofree char *store = g_path_get_dirname(file);
    g_autofree char *name = g_path_get_basename(file);
    *strrchr(name, '.') = '\0';
    g_autofree char *path =
        g_strdup_printf("%s/" SAMPLES_FOLDER "/%s.%s.json.gz", store, name, side);
    return results_write(run, path, error);
}

static record *with_median_only(const record *cell) {
    record *brief = record_copy(cell);
    g_autoptr(GArray) cpu_seconds = values_new();
    FOR_EACH_VALUE(const sample, each, cell->samples) {
        g_array_append_val(cpu_seconds, each->cpu_seconds);
    }
    sample median = {median_seconds(cell), values_median(VALUES(cpu_seconds), cpu_seconds->len), 0};
    g_array_append_vals(g_array_set_size(brief->samples, 0), &median, is_timed(cell));
    return brief;
}

char *store_add_tracked(const char *store, results *run, const results *reference, place where,
                        tracked how, GError **error) {
    g_autofree char *file = file_under(store, run, where);
    if (reference &&
        !(save_samples(file, "old", reference, error) && save_samples(file, "new", run, error))) {
        return NULL;
    }
    g_autoptr(results) brief = results_new(json_incref(run->context));
    json_t *ratios = json_object();
    for (guint i = 0; reference && i < run->records->len; i++) {
        const record *old = reference->records->pdata[i];
        const record *new = run->records->pdata[i];
        g_ptr_array_add(brief->records, with_median_only(new));
        shift change = time_change_paired(old, new);
        if (is_timed(old) && is_timed(new) && isfinite(change.error)) {
            json_object_set_new(ratios, new->spec.name,
                                json_pack("{sf sf sf}", "ratio", exp(change.estimate), "error",
                                          change.error, "freedom", change.freedom));
        }
    }
    json_object_update_new(json_object_get(brief->context, "history"),
                           json_pack("{ss* sb ss* so}", "reference", how.reference,
                                     "replaces_reference", how.replaces_reference, "unbuilt",
                                     how.unbuilt, "ratios", ratios));
    return results_write(brief, file, error) ? g_steal_pointer(&file) : NULL;
}

static int by_text(gconstpointer left, gconstpointer right) {
    return strcmp(*(char *const *)left, *(char *const *)right);
}

GPtrArray *store_files(const char *store, GError **error) {
    if (!g_file_test(store, G_FILE_TEST_EXISTS)) {
        return g_ptr_array_new();
    }
    g_autoptr(GDir) folder = g_dir_open(store, 0, error);
    if (!folder) {
        return NULL;
    }
    GPtrArray *files = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; (name = g_dir_read_name(folder));) {
        if (name[0] != '.' && g_str_has_suffix(name, ".json")) {
            g_ptr_array_add(files, g_build_filename(store, name, NULL));
        }
    }
    g_ptr_array_sort(files, by_text);
    return files;
}

results *store_read(const char *file, place *where, tracked *how, GError **error) {
    g_autoptr(results) run = results_read_own(file, error);
    if (!run) {
        return NULL;
    }
    json_t *history = json_object_get(run->context, "history");
    json_int_t format = json_integer_value(json_object_get(history, "format"));
    if (format > STORE_FORMAT) {
        fail(error,
             "%s has history format %lld, and this knapbench reads up to %d; use a newer one", file,
             format, STORE_FORMAT);
        return NULL;
    }
    if (format < 1 || json_unpack_ex(history, NULL, JSON_VALIDATE_ONLY, "{ss sI sF}", "commit",
                                     "committed", "added") != 0) {
        fail(error,
             "%s was not stored by `knapbench history add` or `track`; move it out of the store",
             file);
        return NULL;
    }
    *where = (place){READ_TEXT(history, commit),
                     READ_TEXT(history, subject),
                     READ_TEXT(history, tags),
                     READ_TEXT(history, link),
                     READ_COUNT(history, depth),
                     READ_COUNT(history, committed),
                     json_number_value(json_object_get(history, "added")),
                     READ_TEXT(history, ancestors),
                     .lists_all_parents = format == 1};
    *how = (tracked){intern(json_string_value(json_object_get(history, "reference"))),
                     json_is_true(json_object_get(history, "replaces_reference")),
                     intern(json_string_value(json_object_get(history, "unbuilt")))};
    return g_steal_pointer(&run);
}

shift store_change(const results *stored, const record *cell) {
    json_t *ratios = json_object_get(json_object_get(stored->context, "history"), "ratios");
    shift change = {0};
    bool is_known =
        json_unpack(json_object_get(ratios, cell->spec.name), "{sF sF sF}", "ratio",
                    &change.estimate, "error", &change.error, "freedom", &change.freedom) == 0 &&
        change.estimate > 0 && change.freedom > 0;
    change.estimate = log(change.estimate);
    return is_known ? change : (shift){NAN, NAN, NAN};
}
