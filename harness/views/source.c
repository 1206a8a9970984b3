#include "source.h"

#include <math.h>
#include <string.h>

const char *sql_text(const char *text) {
    g_autoptr(GString) quoted = g_string_new(text);
    g_string_replace(quoted, "'", "''", 0);
    return interned("'%s'", quoted->str);
}

sqlite3_stmt *query_new(const tidy *store, const char *sql, GError **error) {
    g_autoptr(sqlite3_stmt) query = NULL;
    const char *rest = NULL;
    int status = sqlite3_prepare_v2(store->database, sql, -1, &query, &rest);
    if (status == SQLITE_AUTH || (status == SQLITE_OK && *rest)) {
        fail(error, "SQL here is one statement, which may only read");
    } else if (status != SQLITE_OK) {
        fail(error, "%s", sqlite3_errmsg(store->database));
    } else {
        return g_steal_pointer(&query);
    }
    return NULL;
}

bool query_next(sqlite3_stmt *query, GError **error) {
    int status = sqlite3_step(query);
    return status == SQLITE_ROW ||
           (status != SQLITE_DONE && fail(error, "%s", sqlite3_errmsg(sqlite3_db_handle(query))));
}

datum query_datum(sqlite3_stmt *query, int column) {
    int type = sqlite3_column_type(query, column);
    if (type != SQLITE_INTEGER && type != SQLITE_FLOAT) {
        const char *text = (const char *)sqlite3_column_text(query, column);
        return (datum){.text = text ? interned("%s", text) : NULL, .number = NAN};
    }
    double number = sqlite3_column_double(query, column);
    return (datum){NULL, number, sqlite3_column_int64(query, column),
                   type == SQLITE_INTEGER || (fabs(number) < 0x1p53 && number == trunc(number))};
}

/* The column `group` is a word of SQL too. Outside quotes and GROUP BY, it means the column. */
static const char *with_group_quoted(const char *sql) {
    static GRegex *bare;
    bare = bare ? bare
                : g_regex_new("('[^']*'|\"[^\"]*\")(*SKIP)(*FAIL)|\\bgroup\\b(?!\\s+by\\b)",
                              G_REGEX_CASELESS, 0, NULL);
    g_autofree char *quoted =
        g_regex_replace_literal(bare, interned("%s", sql), -1, 0, "\"group\"", 0, NULL);
    return intern(quoted);
}

static void list_tables(const tidy *store, GError **error) {
    g_autoptr(sqlite3_stmt) query = query_new(
        store, "SELECT group_concat(name, ', ') FROM sqlite_master WHERE type != 'index'", NULL);
    g_autoptr(GError) cause = g_steal_pointer(error);
    query_next(query, NULL);
    fail(error, "from: %s. The tables are: %s", cause->message, query_datum(query, 0).text);
}

source *source_new(const tidy *store, const char *from, GError **error) {
    g_autoptr(source) rows = g_new(source, 1);
    bool is_query = strpbrk(from, " \t\n") != NULL;
    const char *select = is_query ? with_group_quoted(from) : interned("SELECT * FROM %s", from);
    *rows = (source){store, interned("(%s\n)", select), g_ptr_array_new()};
    g_autoptr(sqlite3_stmt) query = query_new(store, select, error);
    if (!query) {
        list_tables(store, error);
        return NULL;
    }
    for (int i = 0; i < sqlite3_column_count(query); i++) {
        g_ptr_array_add(rows->columns, (char *)interned("%s", sqlite3_column_name(query, i)));
    }
    return g_steal_pointer(&rows);
}

void source_free(source *rows) {
    if (rows) {
        g_ptr_array_unref(rows->columns);
        g_free(rows);
    }
}

bool source_has(const source *rows, const char *column) {
    return g_ptr_array_find_with_equal_func(rows->columns, column, g_str_equal, NULL);
}

const char *source_column_or(const source *rows, const char *column, const char *otherwise) {
    return source_has(rows, column) && !strchr(column, '"') ? interned("\"%s\"", column)
                                                            : otherwise;
}

static void explain(const source *rows, const char *what, const char *text, const GError *cause,
                    GError **error) {
    g_autoptr(GString) help = g_string_new(NULL);
    if (g_str_has_prefix(cause->message, "no such column")) {
        FOR_EACH(const char, column, rows->columns) {
            g_string_append_printf(
                help, "%s%s",
                help->len ? ", " : ". Text goes in single quotes.\nThe columns are: ", column);
        }
    }
    fail(error, "%s \"%s\": %s%s", what, text, cause->message, help->str);
}

const char *source_expression(const source *rows, const char *what, const char *text,
                              GError **error) {
    if (source_column_or(rows, text, NULL)) {
        return source_column_or(rows, text, NULL);
    }
    /* Only an expression on one row is a condition both with brackets around it and without. */
    const char *forms[] = {with_group_quoted(text), interned("(%s\n)", with_group_quoted(text))};
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        g_autofree char *sql = g_strdup_printf("SELECT 1 FROM %s WHERE %s", rows->sql, forms[i]);
        g_autoptr(GError) cause = NULL;
        sqlite3_finalize(query_new(rows->store, sql, &cause));
        if (cause) {
            explain(rows, what, text, cause, error);
            return NULL;
        }
    }
    return forms[1];
}
