#include "tidy.h"

#include "columns.h"
#include "harness/base/build.h"
#include "source.h"
#include "sql_functions.h"

#include <math.h>
#include <string.h>

enum {
    LONGEST_TEXT = 1 << 24 /* bytes that an expression may make */
};

typedef struct insertion {
    sqlite3_stmt *statement;
    GStrv columns;
} insertion;

static void insertion_free(void *data) {
    sqlite3_finalize(((insertion *)data)->statement);
    g_strfreev(((insertion *)data)->columns);
    g_free(data);
}

/* For our own SQL, which fails only when memory runs out. */
static void execute(tidy *store, const char *sql) {
    if (sqlite3_exec(store->database, sql, NULL, NULL, NULL) != SQLITE_OK) {
        g_error("%s: %s", sql, sqlite3_errmsg(store->database));
    }
}

void tidy_create(tidy *store, const char *name, const char *columns) {
    insertion *how = g_new(insertion, 1);
    how->columns = g_strsplit(columns, " ", -1);
    g_autoptr(GString) create = g_string_new(NULL);
    g_autoptr(GString) insert = g_string_new(NULL);
    g_string_printf(create, "CREATE TABLE %s", name);
    g_string_printf(insert, "INSERT INTO %s VALUES", name);
    for (char **column = how->columns; *column; column++) {
        char before = column == how->columns ? '(' : ',';
        g_string_append_printf(create, "%c\"%s\" %s", before, *column,
                               column_is_text(*column) ? "TEXT" : "");
        g_string_append_printf(insert, "%c?", before);
    }
    execute(store, g_string_append_c(create, ')')->str);
    sqlite3_prepare_v2(store->database, g_string_append_c(insert, ')')->str, -1, &how->statement,
                       NULL);
    g_hash_table_insert(store->inserts, (char *)name, how);
}

/* SQL's division drops the remainder of two integers, so a number is a real wherever that is
 * exact. */
static void bind(sqlite3_stmt *statement, int place, const json_t *value) {
    if (json_is_string(value)) {
        sqlite3_bind_text(statement, place, json_string_value(value), -1, SQLITE_STATIC);
    } else if (json_is_boolean(value)) {
        sqlite3_bind_int(statement, place, json_is_true(value));
    } else if (json_is_integer(value) && fabs(json_number_value(value)) >= 0x1p53) {
        sqlite3_bind_int64(statement, place, json_integer_value(value));
    } else if (json_is_number(value)) {
        sqlite3_bind_double(statement, place, json_number_value(value));
    } else {
        sqlite3_bind_null(statement, place);
    }
}

static void add_bound_row(tidy *store, const insertion *how) {
    sqlite3_step(how->statement);
    if (sqlite3_reset(how->statement) != SQLITE_OK) {
        g_error("%s: %s", sqlite3_sql(how->statement), sqlite3_errmsg(store->database));
    }
}

void tidy_insert(tidy *store, const char *name, json_t *row) {
    const insertion *how = g_hash_table_lookup(store->inserts, name);
    for (int i = 0; how->columns[i]; i++) {
        bind(how->statement, i + 1, json_object_get(row, how->columns[i]));
    }
    g_assert(row);
    add_bound_row(store, how);
    json_decref(row);
}

static void clear_run(void *element) {
    results_free(((named_run *)element)->run);
}

tidy *tidy_new(void) {
    /* Counting its memory takes a lock for each allocation. */
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    tidy *store = g_new(tidy, 1);
    *store = (tidy){
        .runs = g_array_new(false, false, sizeof(named_run)),
        .numbers = g_hash_table_new(NULL, NULL),
        .inserts = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, insertion_free),
    };
    g_array_set_clear_func(store->runs, clear_run);
    sqlite3_open_v2(":memory:", &store->database, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX,
                    NULL);
    sql_functions_add(store->database);
    execute(store, "PRAGMA temp_store = MEMORY; BEGIN");

    g_autofree char *of_cells = columns_of_cells(NULL);
    tidy_create(store, "cells", of_cells);
    tidy_create(store, "times", "cell sample round seconds cpu_seconds");
    tidy_create(store, "runs",
                "run suite date shard cpu_affinity not_installed cpu cores memory_bytes l1d_bytes "
                "l2_bytes l3_bytes page_mode governor environment kernel compiler flags revision "
                "is_partial");
    g_autofree char *of_samples = columns_of_cells("times.seconds");
    g_autofree char *samples =
        g_strdup_printf("CREATE VIEW samples AS SELECT %s, sample, round, cpu_seconds, "
                        "cells.seconds AS median_seconds FROM cells CROSS JOIN times USING (cell)",
                        of_samples);
    execute(store, samples);
    return store;
}

void tidy_free(tidy *store) {
    if (store) {
        g_hash_table_unref(store->inserts);
        g_hash_table_unref(store->numbers);
        g_array_unref(store->runs);
        sqlite3_close(store->database);
        g_free(store);
    }
}

static json_t *run_row(const char *name, const results *run) {
    json_t *row = json_pack(
        "{ss ss* ss ss ss}", "run", name, "not_installed",
        json_object_get(run->context, NOT_INSTALLED_KEY) ? NOT_INSTALLED_NOTE : NULL, "compiler",
        run->build.compiler, "flags", run->build.flags, "revision", run->build.commit);
    json_object_update_missing(row, json_object_get(run->context, "machine"));
    json_object_update_missing(row, run->context);
    return row;
}

void tidy_add_run(tidy *store, named_run added) {
    const char *name = added.name;
    const results *run = added.run;
    const insertion *times = g_hash_table_lookup(store->inserts, "times");
    g_array_append_val(store->runs, added);
    tidy_insert(store, "runs", run_row(name, run));
    FOR_EACH(record, result, run->records) {
        json_int_t cell = g_hash_table_size(store->numbers) + 1;
        g_hash_table_insert(store->numbers, result, GSIZE_TO_POINTER(cell));
        tidy_insert(store, "cells", columns_of_record(name, run, cell, result));
        for (guint i = 0; i < result->samples->len; i++) {
            const sample *each = &g_array_index(result->samples, sample, i);
            /* They are many, so they do not go through JSON. */
            const double row[] = {(double)cell, i + 1, (double)each->round, each->seconds,
                                  each->cpu_seconds};
            for (size_t k = 0; k < G_N_ELEMENTS(row); k++) {
                sqlite3_bind_double(times->statement, (int)k + 1, row[k]);
            }
            add_bound_row(store, times);
        }
    }
}

/* The folder's name, or that of a file which is not called results.json. */
static const char *short_name(const char *path) {
    g_autofree char *whole = g_canonicalize_filename(path, NULL);
    g_autofree char *name = g_path_get_basename(whole);
    if (g_str_has_prefix(name, RESULTS_FILE)) {
        g_autofree char *folder = g_path_get_dirname(whole);
        return short_name(folder);
    }
    char *ending = strstr(name, ".json");
    return interned("%.*s", (int)(ending && ending > name ? ending - name : INT_MAX), name);
}

static const char *path_of(const char *operand) {
    const char *sign = strchr(operand, '=');
    return sign && sign > operand && !g_file_test(operand, G_FILE_TEST_EXISTS) ? sign + 1 : operand;
}

static const char *name_of(char **operands, char **operand) {
    const char *path = path_of(*operand);
    if (path != *operand) {
        return interned("%.*s", (int)(path - 1 - *operand), *operand);
    }
    for (char **other = operands; *other; other++) {
        if (other != operand && path_of(*other) == *other &&
            short_name(*other) == short_name(path)) {
            return interned("%s", path);
        }
    }
    return short_name(path);
}

bool tidy_read_runs(tidy *store, char **operands, GError **error) {
    for (char **operand = operands; *operand; operand++) {
        const char *name = name_of(operands, operand);
        FOR_EACH_VALUE(const named_run, earlier, store->runs) {
            if (earlier->name == name) {
                return fail(error, "two runs are called '%s'; give each its own NAME=", name);
            }
        }
        results *run = results_read_own(path_of(*operand), error);
        if (!run) {
            return false;
        }
        tidy_add_run(store, (named_run){name, path_of(*operand), run});
    }
    return true;
}

json_int_t tidy_cell_number(const tidy *store, const record *result) {
    return (json_int_t)GPOINTER_TO_SIZE(g_hash_table_lookup(store->numbers, result));
}

/* `columns` is a list for SQL, and starts with the one that an error speaks of. */
static bool add_choice(const tidy *store, const char *kind, const char *columns, char **names,
                       GString *condition, GError **error) {
    g_string_append(condition, names ? " AND (0" : " AND (1");
    for (char **name = names; name && *name; name++) {
        const char *is_named = interned("%s IN (%s)", sql_text(*name), columns);
        g_autoptr(sqlite3_stmt) query = query_new(
            store,
            interned("SELECT max(%s), replace(group_concat(DISTINCT \"%s\"), ',', ', ') FROM cells",
                     is_named, kind),
            NULL);
        if (query_next(query, NULL) && !sqlite3_column_int(query, 0)) {
            return fail(error, "--%s: the run has no %s '%s'; it has %s", kind, kind, *name,
                        query_datum(query, 1).text);
        }
        g_string_append_printf(condition, " OR %s", is_named);
    }
    g_string_append_c(condition, ')');
    return true;
}

bool tidy_choose(tidy *store, char **solvers, char **groups, GError **error) {
    g_autoptr(GString) chosen = g_string_new("1");
    if (!add_choice(store, "solver", "solver", solvers, chosen, error) ||
        !add_choice(store, "group", "\"group\", role", groups, chosen, error)) {
        return false;
    }
    store->is_partial = solvers || groups;
    execute(store, interned("UPDATE runs SET is_partial = %d", store->is_partial));
    execute(store, interned("DELETE FROM cells WHERE NOT (%s)", chosen->str));
    return !store->is_partial ||
           (guint)sqlite3_changes(store->database) < g_hash_table_size(store->numbers) ||
           fail(error, "none of the chosen solvers is in a chosen group");
}

static int allow_reading(void *context G_GNUC_UNUSED, int action, const char *first G_GNUC_UNUSED,
                         const char *second G_GNUC_UNUSED, const char *database G_GNUC_UNUSED,
                         const char *view G_GNUC_UNUSED) {
    bool reads = action == SQLITE_SELECT || action == SQLITE_READ || action == SQLITE_FUNCTION;
    return reads ? SQLITE_OK : SQLITE_DENY;
}

bool tidy_finish(tidy *store, GError **error) {
    g_autofree char *path = data_path("plots/tables.sql");
    g_autofree char *sql = NULL;
    if (!g_file_get_contents(path, &sql, NULL, error)) {
        return false;
    }
    /* Otherwise a mistyped column in double quotes would be taken for text. */
    sqlite3_db_config(store->database, SQLITE_DBCONFIG_DQS_DML, 0, NULL);
    sqlite3_db_config(store->database, SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION, 0, NULL);
    sqlite3_db_config(store->database, SQLITE_DBCONFIG_ENABLE_FTS3_TOKENIZER, 0, NULL);
    sqlite3_limit(store->database, SQLITE_LIMIT_LENGTH, LONGEST_TEXT);
    if (sqlite3_exec(store->database, sql, NULL, NULL, NULL) != SQLITE_OK) {
        return fail(error, "%s: %s", path, sqlite3_errmsg(store->database));
    }
    execute(store, "COMMIT");
    sqlite3_set_authorizer(store->database, allow_reading, NULL);
    return true;
}
