#include "comparison_text.h"

#include "harness/base/escape.h"
#include "harness/render/format.h"

#include <math.h>
#include <stdlib.h>

enum {
    COMPARISON_FORMAT = 1,
    MOST_NAMED = 5 /* of one kind, in the last line; the tables above it have all */
};

static const struct {
    const char *words;
    tone shade;
} verdicts[] = {
    [TIME_NOT_COMPARED] = {"not compared", TONE_MUTED},
    [TIME_NO_DIFFERENCE] = {"no difference", TONE_PLAIN},
    [TIME_FASTER] = {"faster", TONE_GOOD},
    [TIME_SLOWER] = {"slower", TONE_BAD},
    [TIME_TOO_NOISY] = {"too noisy to tell", TONE_MUTED},
};

static void add_median(table *sheet, const record *cell, double median) {
    table_number(sheet, median);
    if (cell->status != OUTCOME_OK) {
        table_mark(sheet, TONE_BAD, outcome_name(cell->status));
    }
}

static table *time_table(const comparison *changes) {
    table *sheet =
        TABLE_NEW("times", NULL, {"Cell", UNIT_TEXT}, {"Old", UNIT_SECONDS}, {"New", UNIT_SECONDS},
                  {"Change [95% interval]", UNIT_CHANGE}, {"Verdict", UNIT_TEXT});
    for (guint i = 0; i < changes->cells->len; i++) {
        const cell_change *cell = &g_array_index(changes->cells, cell_change, i);
        table_text(sheet, cell->after->spec.name);
        add_median(sheet, cell->before, cell->before_seconds);
        add_median(sheet, cell->after, cell->after_seconds);
        table_interval(sheet, cell->time.estimate - 1, cell->time.low - 1, cell->time.high - 1);
        table_printf(sheet, "%s%s%s%s", cell->fixed ? "fixed; " : "", verdicts[cell->verdict].words,
                     cell->note ? ": " : "", cell->note ? cell->note : "");
        table_mark(sheet, cell->fixed ? TONE_GOOD : verdicts[cell->verdict].shade, NULL);
    }
    FOR_EACH_VALUE(const solver_change, mean, changes->solvers) {
        table_printf(sheet, "%s, across %zu cells", mean->solver, mean->cell_count);
        table_text(sheet, NULL);
        table_text(sheet, NULL);
        table_interval(sheet, mean->time.estimate - 1, mean->time.low - 1, mean->time.high - 1);
        table_text(sheet, verdicts[mean->verdict].words);
        table_mark(sheet, verdicts[mean->verdict].shade, NULL);
    }
    if (changes->mean_count > 0) {
        table_note(sheet,
                   "Geometric mean of the %zu of %u cells that are ok and timed on both sides: %s",
                   changes->mean_count, changes->cells->len,
                   format_change(changes->geometric_mean - 1).text);
    }
    return sheet;
}

static table *signal_table(const comparison *changes) {
    table *sheet = TABLE_NEW("signals", "Other signals that changed", {"Cell", UNIT_TEXT});
    signal_columns(sheet);
    for (guint i = 0; i < changes->cells->len; i++) {
        const cell_change *cell = &g_array_index(changes->cells, cell_change, i);
        for (size_t k = 0; k < cell->signal_count; k++) {
            table_text(sheet, cell->after->spec.name);
            signal_entries(sheet, cell->signals[k]);
        }
    }
    return sheet;
}

static void add_remark(table *sheet, const char *name, const char *remark) {
    table_text(sheet, name);
    table_text(sheet, remark);
}

static table *unmatched_table(const comparison *changes) {
    table *sheet = TABLE_NEW("unmatched", "Cells that were not checked", {"Cell", UNIT_TEXT},
                             {"Why", UNIT_TEXT});
    for (guint i = 0; i < changes->added->len; i++) {
        add_remark(sheet, changes->added->pdata[i], "added");
    }
    for (guint i = 0; i < changes->missing->len; i++) {
        add_remark(sheet, changes->missing->pdata[i], "missing");
    }
    /* Otherwise the table of times has these notes. */
    for (guint i = 0; changes->rules.exact_only && i < changes->cells->len; i++) {
        const cell_change *cell = &g_array_index(changes->cells, cell_change, i);
        if (cell->note) {
            add_remark(sheet, cell->after->spec.name, cell->note);
        }
    }
    return sheet;
}

static table *difference_table(const comparison *changes) {
    table *sheet = TABLE_NEW("differences", NULL, {"The machines or builds differ", UNIT_TEXT});
    for (guint i = 0; i < changes->differences->len; i++) {
        table_text(sheet, changes->differences->pdata[i]);
    }
    table_note(sheet, changes->rules.force ? "Times are compared all the same."
                                           : "Times are not compared; --force insists.");
    return sheet;
}

static void append_table(GString *out, table *owned, table_format format) {
    g_autoptr(table) sheet = owned;
    if (table_rows(sheet) > 0) {
        g_autofree char *text = table_write(sheet, format);
        g_string_append_printf(out, "%s\n", text);
    }
}

static void append_names(GString *out, const GPtrArray *names, const char *what,
                         table_format format) {
    if (names->len > 0) {
        g_string_append_printf(out, "; %u %s (", names->len, what);
        for (guint i = 0; i < MIN(names->len, MOST_NAMED); i++) {
            g_string_append(out, i ? ", " : "");
            (format == TABLE_MARKDOWN ? escape_markdown : escape_terminal)(out, names->pdata[i]);
        }
        g_string_append(out, names->len > MOST_NAMED ? ", ...)" : ")");
    }
}

/* "No regression" is said only of the cells that were wholly judged. */
static void append_conclusion(GString *out, const comparison *changes, table_format format) {
    size_t worse = 0;
    g_autoptr(GPtrArray) noisy = g_ptr_array_new();
    g_autoptr(GPtrArray) partly = g_ptr_array_new();
    g_autoptr(GPtrArray) unjudged = g_ptr_array_new();
    FOR_EACH_VALUE(const cell_change, cell, changes->cells) {
        worse += cell->regression && cell->judged == JUDGED_WHOLLY;
        if (cell->judged != JUDGED_WHOLLY) {
            g_ptr_array_add(cell->judged == JUDGED_NOT            ? unjudged
                            : may_be_slower(cell, changes->rules) ? noisy
                                                                  : partly,
                            (char *)cell->after->spec.name);
        }
    }
    g_ptr_array_extend(unjudged, changes->missing, NULL, NULL);
    g_autoptr(GPtrArray) slower = g_ptr_array_new();
    FOR_EACH_VALUE(const solver_change, mean, changes->solvers) {
        if (mean->regression) {
            g_ptr_array_add(slower, (char *)mean->solver);
        }
    }
    size_t judged = changes->cells_judged[JUDGED_WHOLLY];
    const char *cells = judged == 1 ? "cell" : "cells";
    if (worse > 0) {
        g_string_append_printf(out, "Regression in %zu of %zu %s", worse, judged, cells);
    } else if (slower->len > 0) {
        g_string_append(out, "Regression");
    } else if (changes->regressions > 0) {
        g_string_append(out, "Not every cell was judged, as --require-all demands");
    } else if (judged > 0) {
        g_string_append_printf(out, "No regression in %zu %s", judged, cells);
    } else {
        g_string_append(out, "No verdict");
    }
    if (changes->fixes > 0) {
        g_string_append_printf(out, "; %zu fixed", changes->fixes);
    }
    append_names(out, slower, "slower across its cells", format);
    append_names(out, noisy, "too noisy to tell", format);
    append_names(out, partly, "judged only in part", format);
    append_names(out, unjudged, "not judged", format);
    append_names(out, changes->added, "new, with nothing to compare", format);
    g_string_append(out, changes->rules.exact_only ? "; no times were judged.\n" : ".\n");
}

char *comparison_tables(const comparison *changes, table_format format) {
    GString *out = g_string_new(NULL);
    if (!changes->rules.exact_only) {
        append_table(out, difference_table(changes), format);
        append_table(out, time_table(changes), format);
    }
    append_table(out, signal_table(changes), format);
    append_table(out, unmatched_table(changes), format);
    append_conclusion(out, changes, format);
    return g_string_free(out, false);
}

static json_t *number_or_null(double number) {
    return isfinite(number) ? json_real(number) : json_null();
}

static json_t *texts_json(const GPtrArray *texts) {
    json_t *array = json_array();
    for (guint i = 0; i < texts->len; i++) {
        json_array_append_new(array, json_string(texts->pdata[i]));
    }
    return array;
}

static json_t *cell_json(const cell_change *cell) {
    json_t *signals = json_array();
    for (size_t i = 0; i < cell->signal_count; i++) {
        const signal_change *change = &cell->signals[i];
        json_array_append_new(signals,
                              json_pack("{ss so so sb}", "signal", signal_names[change->signal],
                                        "old", signal_json(change->signal, change->before), "new",
                                        signal_json(change->signal, change->after), "regression",
                                        change->regression));
    }
    json_t *object = json_pack("{ss ss ss}", "name", cell->after->spec.name, "old_status",
                               outcome_name(cell->before->status), "new_status",
                               outcome_name(cell->after->status));
    json_object_set_new(object, "old_seconds", number_or_null(cell->before_seconds));
    json_object_set_new(object, "new_seconds", number_or_null(cell->after_seconds));
    json_object_set_new(object, "change", number_or_null(cell->time.estimate - 1));
    json_object_set_new(object, "low", number_or_null(cell->time.low - 1));
    json_object_set_new(object, "high", number_or_null(cell->time.high - 1));
    json_object_set_new(object, "p", number_or_null(cell->p));
    json_object_update_new(object, json_pack("{ss ss? so sb}", "verdict",
                                             verdicts[cell->verdict].words, "note", cell->note,
                                             "signals", signals, "regression", cell->regression));
    static const char *const coverages[] = {
        [JUDGED_NOT] = "not", [JUDGED_PARTLY] = "partly", [JUDGED_WHOLLY] = "wholly"};
    json_object_update_new(object,
                           json_pack("{ss sb ss}", "old_name", cell->before->spec.name, "fixed",
                                     cell->fixed, "judged", coverages[cell->judged]));
    return object;
}

char *comparison_json(const comparison *changes) {
    json_t *cells = json_array();
    for (guint i = 0; i < changes->cells->len; i++) {
        json_array_append_new(cells, cell_json(&g_array_index(changes->cells, cell_change, i)));
    }
    json_auto_t *object =
        json_pack("{si sI sf}", "format", COMPARISON_FORMAT, "regressions",
                  (json_int_t)changes->regressions, "threshold", changes->rules.threshold);
    json_object_set_new(object, "fixed", json_integer((json_int_t)changes->fixes));
    json_object_set_new(object, "judged",
                        json_integer((json_int_t)changes->cells_judged[JUDGED_WHOLLY]));
    json_object_set_new(object, "mean_change", number_or_null(changes->geometric_mean - 1));
    json_object_set_new(object, "differences", texts_json(changes->differences));
    json_object_set_new(object, "added", texts_json(changes->added));
    json_object_set_new(object, "missing", texts_json(changes->missing));
    json_object_set_new(object, "cells", cells);
    json_t *solvers = json_array();
    FOR_EACH_VALUE(const solver_change, mean, changes->solvers) {
        json_array_append_new(solvers, json_pack("{ss so so so so ss sb}", "name", mean->solver,
                                                 "change", number_or_null(mean->time.estimate - 1),
                                                 "low", number_or_null(mean->time.low - 1), "high",
                                                 number_or_null(mean->time.high - 1), "p",
                                                 number_or_null(mean->p), "verdict",
                                                 verdicts[mean->verdict].words, "regression",
                                                 mean->regression));
    }
    json_object_set_new(object, "solvers", solvers);
    char *dumped = json_dumps(object, JSON_INDENT(2));
    char *text = g_strconcat(dumped, "\n", NULL);
    free(dumped);
    return text;
}
