#include "unlike.h"

#include "columns.h"
#include "harness/render/format.h"

#include <math.h>

#define UNSELECTED "columns that were not selected"

const char *unlike_columns(const source *rows) {
    g_autoptr(GString) sql = g_string_new(NULL);
    for (const char *const *column = columns_of_identity(); *column; column++) {
        g_string_append_printf(sql, ", %s AS \"%s\"", source_column_or(rows, *column, "NULL"),
                               *column);
    }
    g_string_append_printf(sql, ", %s AS instance", source_column_or(rows, "instance", "NULL"));
    return intern(sql->str);
}

static const char *example(sqlite3_stmt *query, int column) {
    datum value = query_datum(query, column);
    return value.text            ? value.text
           : isnan(value.number) ? "none"
                                 : intern(format_unrounded(value.number).text);
}

/* Fills `found` with a pair of its values for each column that differs within a group. A family's
 * capacity may follow from its seed, and then does not count. Where nothing else tells two
 * problems apart, their names do. */
static bool find_differences(const source *rows, const char *rows_sql, const char *keys,
                             json_t *found, GError **error) {
    const char *const *columns = columns_of_identity();
    g_autoptr(GString) sql = g_string_new(
        "SELECT count(DISTINCT seed) = count(DISTINCT instance), min(instance), max(instance), "
        "count(DISTINCT unit) > max(count(DISTINCT seed), 1) AND min(v0) != max(v0) "
        "AND typeof(max(v0)) != 'text'");
    for (const char *const *name = columns; *name; name++) {
        g_string_append_printf(sql,
                               ", iif(count(\"%s\") = count(*), min(\"%s\"), NULL), max(\"%s\")",
                               *name, *name, *name);
    }
    g_string_append_printf(sql, " FROM %s GROUP BY %s HAVING count(*) > 1", rows_sql, keys);
    g_autoptr(sqlite3_stmt) query = query_new(rows->store, sql->str, error);
    while (query && query_next(query, error)) {
        bool differs = false;
        bool is_explained = !sqlite3_column_int(query, 3);
        for (int i = 0; columns[i]; i++) {
            const char *least = example(query, 4 + 2 * i);
            const char *most = example(query, 5 + 2 * i);
            if (least != most &&
                !(g_str_equal(columns[i], "capacity") && sqlite3_column_int(query, 0))) {
                json_object_set_new(found, columns[i], json_sprintf("%s or %s", least, most));
                differs = true;
                is_explained |= !g_str_equal(columns[i], "seed");
            }
        }
        if (!differs && example(query, 1) != example(query, 2)) {
            json_object_set_new(found, "instance",
                                json_sprintf("%s or %s", example(query, 1), example(query, 2)));
        } else if (!is_explained) {
            json_object_set_new(found, UNSELECTED, json_string("select * to see which"));
        }
    }
    return !*error;
}

static const char *listed(json_t *found, bool with_examples) {
    g_autoptr(GString) list = g_string_new(NULL);
    size_t left = json_object_size(found);
    const char *column = NULL;
    json_t *examples = NULL;
    json_object_foreach(found, column, examples) {
        g_string_append(list, column);
        if (with_examples) {
            g_string_append_printf(list, " (%s)", json_string_value(examples));
        }
        left--;
        g_string_append(list, left > 1 ? ", " : left ? " and " : "");
    }
    return intern(list->str);
}

bool unlike_check(const source *rows, const char *rows_sql, const char *keys, bool combines,
                  const char *aggregate, GPtrArray *notes, GError **error) {
    json_auto_t *found = json_object();
    if (!find_differences(rows, rows_sql, keys, found, error)) {
        return false;
    }
    if (!combines && json_object_size(found) > (json_object_get(found, "seed") ? 1 : 0)) {
        return fail(error,
                    "cells that differ in %s would be mixed. Give each of those columns a place "
                    "in the view, choose one value with --where, or combine them on purpose with "
                    "--aggregate median",
                    listed(found, true));
    }
    json_object_del(found, UNSELECTED);
    if (json_object_size(found)) {
        g_ptr_array_add(
            notes,
            (char *)interned("Cells that differ in %s are combined%s%s.", listed(found, false),
                             aggregate ? interned(" by their %s", aggregate) : "",
                             source_has(rows, "sample")
                                 ? ", sample by sample, so one with more samples weighs more"
                                 : ""));
    }
    return true;
}

bool unlike_note_along(const source *rows, const char *rows_sql, const char *keys, const char *x,
                       GPtrArray *notes, GError **error) {
    json_auto_t *found = json_object();
    if (!find_differences(rows, rows_sql, keys, found, error)) {
        return false;
    }
    const char *expected[] = {x, "seed", "instance", UNSELECTED};
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++) {
        json_object_del(found, expected[i]);
    }
    if (json_object_size(found)) {
        g_ptr_array_add(notes, (char *)interned("The points of one line also differ in %s.",
                                                listed(found, false)));
    }
    return true;
}
