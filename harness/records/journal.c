#include "journal.h"

#include "ledger.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

/* Lines are found by this and not by their ends, so that a lost line break spoils no neighbour. It
 * cannot occur inside a JSON string. */
#define LINE_START "{\"name\":"

static char *journal_path(const char *folder) {
    return g_build_filename(folder, JOURNAL_FILE, NULL);
}

static uint32_t checksum(const json_t *value) {
    g_autofree char *text = json_dumps(value, JSON_COMPACT | JSON_SORT_KEYS);
    return text ? (uint32_t)crc32_z(0, (const Bytef *)text, strlen(text)) : 0;
}

bool journal_append(journal *log, const record *result, size_t first_sample, GError **error) {
    g_autofree char *path = journal_path(log->folder);
    json_auto_t *update = record_update_to_json(result, first_sample);
    const json_t *ledger = json_object_get(log->run->context, LEDGER_KEY);
    json_object_set(update, "made_of", json_object_get(ledger, result->spec.solver));
    json_object_set(update, RUN_ID_KEY, json_object_get(log->run->context, RUN_ID_KEY));
    json_object_set_new(update, "line", json_integer(++log->lines));
    json_object_set_new(update, "crc32", json_integer(checksum(update)));
    FILE *file = fopen(path, "ae");
    bool written = file && json_dumpf(update, file, JSON_COMPACT) == 0 && fputc('\n', file) != EOF;
    if (!file || fclose(file) != 0 || !written) {
        return fail(error, "cannot write %s: %s", path, g_strerror(errno));
    }
    return true;
}

typedef struct replay {
    const char *path;
    results *run;
    GHashTable *by_name;
    int64_t line;     /* the number of the last one read */
    size_t strangers; /* lines of another run */
} replay;

static void report_lost(replay *state, int64_t last, const char *how) {
    if (last > state->line + 1) {
        fprintf(stderr,
                "knapbench: %s: lines %" G_GINT64_FORMAT " to %" G_GINT64_FORMAT
                " are %s, so their rounds are lost; resuming measures them again\n",
                state->path, state->line + 1, last, how);
    } else {
        fprintf(stderr,
                "knapbench: %s: line %" G_GINT64_FORMAT
                " is %s, so its round is lost; resuming measures it again\n",
                state->path, last, how);
    }
    state->line = last;
}

/* Rounds after a lost one move up, so that the cell has that many left to run. */
static void absorb_round(const replay *state, record *result, record *update, bool numbered) {
    int64_t lost_before = MAX(result->lost_rounds, 0);
    int64_t lost =
        update->finished_rounds + MAX(update->lost_rounds, 0) - result->finished_rounds - 1;
    if (lost < lost_before) {
        /* A kill between writing results.json and dropping the journal leaves rounds in both. */
        record_free(update);
        return;
    }
    if (lost > lost_before && !numbered) {
        fprintf(stderr, "knapbench: %s: a round is missing before line %" G_GINT64_FORMAT "\n",
                state->path, state->line);
    }
    update->lost_rounds = lost > 0 ? lost : RECORD_UNKNOWN;
    update->finished_rounds = result->finished_rounds + 1;
    for (size_t i = 0; i < update->samples->len; i++) {
        g_array_index(update->samples, sample, i).round = result->finished_rounds;
    }
    record_absorb(result, update);
}

static void replay_line(replay *state, const char *text, size_t length) {
    json_auto_t *entry = json_loadb(text, length, JSON_DISABLE_EOF_CHECK, NULL);
    json_auto_t *stated = json_incref(json_object_get(entry, "crc32"));
    json_object_del(entry, "crc32");
    bool sound = entry && (!stated || json_integer_value(stated) == checksum(entry));
    if (sound && g_strcmp0(json_string_value(json_object_get(entry, RUN_ID_KEY)),
                           results_text(state->run, NULL, RUN_ID_KEY)) != 0) {
        state->strangers++;
        return;
    }
    g_autoptr(record) update = sound ? record_update_from_json(entry, NULL) : NULL;
    record *result = update ? g_hash_table_lookup(state->by_name, update->spec.name) : NULL;
    if (!result) {
        report_lost(state, state->line + 1, "damaged");
        return;
    }
    int64_t number = json_integer_value(json_object_get(entry, "line"));
    if (number > state->line + 1) {
        report_lost(state, number - 1, "missing");
    }
    state->line = number > 0 ? number : state->line + 1;
    json_object_set(json_object_get(state->run->context, LEDGER_KEY), result->spec.solver,
                    json_object_get(entry, "made_of"));
    absorb_round(state, result, g_steal_pointer(&update), number > 0);
}

bool journal_replay(const char *folder, results *run, GError **error) {
    g_autofree char *path = journal_path(folder);
    g_autofree char *text = NULL;
    gsize length = 0;
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        return true;
    }
    if (!g_file_get_contents(path, &text, &length, error)) {
        return false;
    }
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH(record, result, run->records) {
        g_hash_table_insert(by_name, (char *)result->spec.name, result);
    }
    replay state = {path, run, by_name, 0, 0};
    for (const char *at = text, *end = text + length; at < end;) {
        const char *next = memmem(at + 1, end - at - 1, LINE_START, strlen(LINE_START));
        next = next ? next : end;
        const char *line_end = memchr(at, '\n', next - at);
        next = line_end ? line_end + 1 : next;
        if (at + strspn(at, " \r\n") < next) {
            replay_line(&state, at, next - at);
        }
        at = next;
    }
    if (state.strangers) {
        fprintf(stderr, "knapbench: %s: %zu lines are of another run, and are not read\n", path,
                state.strangers);
    }
    return true;
}

bool journal_commit(const char *folder, const results *run, GError **error) {
    g_autofree char *file = g_build_filename(folder, RESULTS_FILE, NULL);
    g_autofree char *path = journal_path(folder);
    if (!results_write(run, file, error)) {
        return false;
    }
    return remove(path) == 0 || errno == ENOENT ||
           fail(error, "cannot remove %s: %s", path, g_strerror(errno));
}
