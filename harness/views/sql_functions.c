#include "sql_functions.h"

#include "harness/base/each.h"
#include "harness/base/files.h"
#include "harness/render/format.h"
#include "harness/stats/power_law.h"
#include "harness/stats/values.h"

#include <jansson.h>
#include <math.h>

/* SQLite stores a NAN as NULL. */
static double number_of(sqlite3_value *value) {
    return sqlite3_value_type(value) == SQLITE_NULL ? NAN : sqlite3_value_double(value);
}

static const char *text_of(sqlite3_value *value) {
    return (const char *)sqlite3_value_text(value);
}

/* Each statistic is of one array, or of two that are equally long. */
static ratio median_of(GArray **values) {
    summary figures = summarize(VALUES(values[0]), values[0]->len);
    return (ratio){figures.median, figures.low, figures.high};
}

static ratio quartiles_of(GArray **values) {
    g_autoptr(GArray) sorted = values_sorted(VALUES(values[0]), values[0]->len);
    size_t half = (sorted->len + 1) / 2;
    return (ratio){values_median(VALUES(sorted), sorted->len), values_median(VALUES(sorted), half),
                   values_median(VALUES(sorted) + sorted->len - half, half)};
}

static ratio geomean_of(GArray **values) {
    double sum = 0;
    FOR_EACH_VALUE(const double, value, values[0]) {
        sum += log(*value);
    }
    return (ratio){exp(sum / values[0]->len), NAN, NAN};
}

static ratio trimmed_geomean_of(GArray **values) {
    g_autoptr(GArray) logarithms = values_logarithms(values[0]);
    return ratio_of_logs(logarithms);
}

static ratio exponent_of(GArray **values) {
    return power_law_through(values[0], values[1]).exponent;
}

typedef struct statistic {
    const char *name;
    int arguments;
    ratio (*compute)(GArray **values);
} statistic;

static const statistic statistics[] = {
    {"median", 1, median_of},     {"quartile", 1, quartiles_of},
    {"geomean", 1, geomean_of},   {"trimmed_geomean", 1, trimmed_geomean_of},
    {"exponent", 2, exponent_of},
};

/* Each statistic is three functions, such as median, median_low and median_high. */
static const char *const endings[] = {"", "_low", "_high"};

static void collect(sqlite3_context *call, int count, sqlite3_value **arguments) {
    if (isnan(number_of(arguments[0]) + number_of(arguments[count - 1]))) {
        return;
    }
    GArray **values = sqlite3_aggregate_context(call, sizeof(GArray *[2]));
    for (int i = 0; i < count; i++) {
        double number = number_of(arguments[i]);
        values[i] = values[i] ? values[i] : values_new();
        g_array_append_val(values[i], number);
    }
}

static void conclude(sqlite3_context *call) {
    size_t function = GPOINTER_TO_SIZE(sqlite3_user_data(call));
    const statistic *which = &statistics[function / G_N_ELEMENTS(endings)];
    GArray **values = sqlite3_aggregate_context(call, 0);
    if (!values) {
        return;
    }
    ratio found = which->compute(values);
    sqlite3_result_double(
        call, (double[]){found.estimate, found.low, found.high}[function % G_N_ELEMENTS(endings)]);
    for (int i = 0; i < which->arguments; i++) {
        g_array_unref(values[i]);
    }
}

/* tally(text, row) counts the different rows that have each text. */
static void tally_row(sqlite3_context *call, int count G_GNUC_UNUSED, sqlite3_value **arguments) {
    const char *text = text_of(arguments[0]);
    if (text) {
        json_t **rows_by_text = sqlite3_aggregate_context(call, sizeof(json_t *));
        *rows_by_text = *rows_by_text ? *rows_by_text : json_object();
        json_auto_t *row = json_pack("{s{sn}}", text, text_of(arguments[1]));
        json_object_update_recursive(*rows_by_text, row);
    }
}

/* Such words as "2 timeout, 1 crashed". */
static void tally_words(sqlite3_context *call) {
    json_t **gathered = sqlite3_aggregate_context(call, 0);
    json_auto_t *rows_by_text = gathered ? *gathered : NULL;
    GString *words = g_string_new(NULL);
    const char *text = NULL;
    json_t *rows = NULL;
    json_object_foreach(rows_by_text, text, rows) {
        g_string_append_printf(words, "%s%zu %s", words->len ? ", " : "", json_object_size(rows),
                               text);
    }
    sqlite3_result_text(call, g_string_free(words, !gathered), -1, g_free);
}

/* shown(number, unit), or shown(least, most, unit) for a range. */
static void shown(sqlite3_context *call, int count, sqlite3_value **arguments) {
    formatted range = format_range(unit_named(text_of(arguments[count - 1])),
                                   number_of(arguments[0]), number_of(arguments[count - 2]));
    sqlite3_result_text(call, isnan(number_of(arguments[0])) ? NULL : range.text, -1,
                        SQLITE_TRANSIENT);
}

/* FNV-1a, cut to 40 bits so that a sum of millions fits. */
static void text_hash(sqlite3_context *call, int count G_GNUC_UNUSED, sqlite3_value **arguments) {
    uint64_t hash = UINT64_C(0xcbf29ce484222325);
    for (const unsigned char *at = sqlite3_value_text(arguments[0]); at && *at; at++) {
        hash = (hash ^ *at) * UINT64_C(0x100000001b3);
    }
    sqlite3_result_int64(call, (int64_t)(hash % (UINT64_C(1) << 40)));
}

static void stem(sqlite3_context *call, int count G_GNUC_UNUSED, sqlite3_value **arguments) {
    const char *name = text_of(arguments[1]);
    char *safe = file_stem((size_t)sqlite3_value_int64(arguments[0]), name ? name : "");
    sqlite3_result_text(call, safe, -1, g_free);
}

/* ratio_low and ratio_high take a median with its interval, and then the one to divide by. */
static void ratio_end(sqlite3_context *call, int count G_GNUC_UNUSED, sqlite3_value **arguments) {
    summary sides[2];
    for (size_t i = 0; i < 2; i++) {
        sides[i] = (summary){.median = number_of(arguments[3 * i]),
                             .low = number_of(arguments[3 * i + 1]),
                             .high = number_of(arguments[3 * i + 2])};
    }
    ratio found = median_ratio(sides[0], sides[1]);
    sqlite3_result_double(call, sqlite3_user_data(call) ? found.high : found.low);
}

void sql_functions_add(sqlite3 *database) {
    const int pure = SQLITE_UTF8 | SQLITE_DETERMINISTIC;
    for (size_t i = 0; i < G_N_ELEMENTS(statistics) * G_N_ELEMENTS(endings); i++) {
        const statistic *which = &statistics[i / G_N_ELEMENTS(endings)];
        g_autofree char *name = g_strconcat(which->name, endings[i % G_N_ELEMENTS(endings)], NULL);
        sqlite3_create_function(database, name, which->arguments, pure, GSIZE_TO_POINTER(i), NULL,
                                collect, conclude);
    }
    sqlite3_create_function(database, "tally", 2, pure, NULL, NULL, tally_row, tally_words);
    sqlite3_create_function(database, "shown", 2, pure, NULL, shown, NULL, NULL);
    sqlite3_create_function(database, "shown", 3, pure, NULL, shown, NULL, NULL);
    sqlite3_create_function(database, "text_hash", 1, pure, NULL, text_hash, NULL, NULL);
    sqlite3_create_function(database, "file_stem", 2, pure, NULL, stem, NULL, NULL);
    sqlite3_create_function(database, "ratio_low", 6, pure, NULL, ratio_end, NULL, NULL);
    sqlite3_create_function(database, "ratio_high", 6, pure, database, ratio_end, NULL, NULL);
}
