#include "answer.h"

#include "harness/base/escape.h"
#include "harness/render/format.h"
#include "harness/render/table.h"
#include "harness/worker/checker.h"

#include <math.h>
#include <stdlib.h>

enum {
    MOST_ROWS = 40,
    NAMES_SHOWN = 3
};

char *answer_json(const record *result, const problem *made, const unsigned char *chosen) {
    size_t count = made->whole.count;
    g_autofree unsigned char *nothing = g_malloc0(count + 1);
    const unsigned char *saved = chosen ? chosen : nothing;
    json_auto_t *line = json_pack(
        "{ss ss ss sI sI so so so so}", "instance", result->spec.label, "solver",
        result->spec.solver, "status", outcome_name(result->status), "capacity",
        (json_int_t)result->spec.capacity, "weight",
        (json_int_t)(chosen ? result->answer.weight : 0), "runtime_saved",
        problem_runtime_saved(made, saved), "saved", indices_to_json(saved, count, true),
        "recomputed", indices_to_json(saved, count, false), "seconds",
        result->samples->len ? json_real(g_array_index(result->samples, sample, 0).seconds)
                             : json_null());
    if (result->answer.bound != RECORD_UNKNOWN) {
        json_object_set_new(line, "bound", problem_runtime_to_json(made, result->answer.bound));
    }
    if (result->optimum != RECORD_UNKNOWN) {
        json_object_set_new(line, "optimum", problem_runtime_to_json(made, result->optimum));
    }
    json_object_update_new(line, record_fields(result, IN_SOLVE));
    const instance *source = made->source;
    json_object_update_new(line, json_pack("{ss* sO sO}", "layout", source->layout, "columns",
                                           source->columns, "notes", source->notes));
    if (chosen && problem_random_recomputed(made, chosen) > 0) {
        g_autofree unsigned char *at_risk = g_malloc(count);
        for (size_t i = 0; i < count; i++) {
            at_risk[i] = !chosen[i] && instance_is_random(source, i);
        }
        json_object_set_new(line, "recomputed_random", indices_to_json(at_risk, count, true));
    }
    return json_dumps(line, 0);
}

/* Items of one size and one runtime. */
typedef struct kind {
    double memory, runtime;
    GArray *items; /* of size_t, rising */
    size_t saved;
} kind;

static void kind_clear(void *data) {
    g_array_unref(((kind *)data)->items);
}

static int compare_items(const void *left, const void *right, void *data) {
    const instance *source = data;
    size_t a = *(const size_t *)left;
    size_t b = *(const size_t *)right;
    if (source->memory[a] != source->memory[b]) {
        return source->memory[a] < source->memory[b] ? 1 : -1;
    }
    if (source->runtime[a] != source->runtime[b]) {
        return source->runtime[a] < source->runtime[b] ? 1 : -1;
    }
    return (a > b) - (a < b);
}

/* The largest first. */
static GArray *kinds_of(const instance *source, const unsigned char *chosen) {
    g_autofree size_t *order = g_new(size_t, source->count + 1);
    for (size_t i = 0; i < source->count; i++) {
        order[i] = i;
    }
    qsort_r(order, source->count, sizeof *order, compare_items, (void *)source);
    GArray *kinds = g_array_new(false, false, sizeof(kind));
    g_array_set_clear_func(kinds, kind_clear);
    kind *last = NULL;
    for (size_t i = 0; i < source->count; i++) {
        size_t item = order[i];
        if (!last || last->memory != source->memory[item] ||
            last->runtime != source->runtime[item]) {
            kind next = {source->memory[item], source->runtime[item],
                         g_array_new(false, false, sizeof(size_t)), 0};
            g_array_append_val(kinds, next);
            last = &g_array_index(kinds, kind, kinds->len - 1);
        }
        g_array_append_val(last->items, item);
        last->saved += chosen[item];
    }
    return kinds;
}

static void append_name(GString *text, const instance *source, size_t item) {
    if (source->names) {
        escape_terminal(text, source->names[item]);
    } else {
        g_string_append_printf(text, "%zu", item);
    }
}

static void add_kind(table *sheet, const instance *source, const kind *alike) {
    size_t count = alike->items->len;
    table_text(sheet, alike->saved == count ? "save" : alike->saved ? "save some" : "recompute");
    table_printf(sheet, "%zu of %zu", alike->saved, count);
    table_number(sheet, source->bytes
                            ? (double)source->bytes[g_array_index(alike->items, size_t, 0)]
                            : alike->memory * (double)MAX(source->total_bytes, 1));
    table_number(sheet, alike->runtime);
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < MIN(count, NAMES_SHOWN); i++) {
        g_string_append(names, i > 0 ? ", " : "");
        append_name(names, source, g_array_index(alike->items, size_t, i));
    }
    table_printf(sheet, "%s%s", names->str, count > NAMES_SHOWN ? ", ..." : "");
}

static char *items_table(const instance *source, const unsigned char *chosen) {
    g_autoptr(table) sheet = table_new("answer", NULL);
    table_add_column(sheet, "Choice", UNIT_TEXT);
    table_add_column(sheet, "Saved", UNIT_TEXT);
    table_add_column(sheet, "Size each",
                     source->bytes || source->total_bytes ? UNIT_BYTES : UNIT_NUMBER);
    table_add_column(sheet, "Runtime each", UNIT_NUMBER);
    table_add_column(sheet, "Items", UNIT_TEXT);
    g_autoptr(GArray) kinds = kinds_of(source, chosen);
    for (size_t i = 0; i < MIN(kinds->len, MOST_ROWS); i++) {
        add_kind(sheet, source, &g_array_index(kinds, kind, i));
    }
    if (kinds->len > MOST_ROWS) {
        table_note(sheet, "%u smaller kinds of item are left out.", kinds->len - MOST_ROWS);
    }
    table_note(sheet, "--json lists every item.");
    return table_write(sheet, TABLE_TERMINAL);
}

static void append_totals(GString *text, const record *result, const problem *made,
                          const unsigned char *chosen) {
    const instance *source = made->source;
    size_t saved = 0;
    double all_runtime = 0;
    for (size_t i = 0; i < source->count; i++) {
        saved += chosen[i];
        all_runtime += MAX(source->runtime[i], 0);
    }
    json_auto_t *runtime = problem_runtime_saved(made, chosen);
    g_autofree char *exact = json_dumps(runtime, JSON_ENCODE_ANY | JSON_REAL_PRECISION(12));
    g_string_append_printf(text, "Items:    save %zu, recompute %zu\nRuntime:  %s saved", saved,
                           source->count - saved, exact);
    if (all_runtime > 0) {
        g_string_append_printf(text, ", %s of all",
                               format_percent(json_number_value(runtime) / all_runtime).text);
    }
    if (record_gap(result) > 0) {
        g_string_append_printf(text, "; %s below the optimum",
                               format_percent(record_gap(result)).text);
    } else if (record_is_unconfirmed(result) && result->status == OUTCOME_OK) {
        g_string_append(text, "; unconfirmed: no second solver has reached this value as the best "
                              "(name a second exact one with --solver)");
    } else if (result->optimum == result->answer.value &&
               g_strcmp0(result->confirmation, AS_KNOWN) == 0) {
        g_string_append(text, "; equal to the known optimum");
    } else if (result->optimum == result->answer.value && result->status == OUTCOME_OK) {
        g_autofree char *witness = printable(result->confirmation);
        g_string_append_printf(text, "; optimal (%s and %s agree)",
                               knap_solver_name(knap_default_solver()), witness);
    } else if (result->answer.bound > result->answer.value) {
        g_autofree char *bound = problem_runtime_text(made, result->answer.bound);
        g_string_append_printf(
            text, "; at most %s below the optimum, as no set saves more than %s",
            format_percent(1 - (double)result->answer.value / (double)result->answer.bound).text,
            bound);
    }
    g_string_append_printf(
        text, "\nMemory:   %s of %s %s", format_count(result->answer.weight).text,
        format_count(result->spec.capacity).text, made->in_bytes ? "bytes" : "units");
    if (made->budget_bytes > 0) {
        double budget = (double)made->budget_bytes;
        g_string_append_printf(text, ", %s of %s",
                               format_bytes(budget * (1 + result->answer.real_excess)).text,
                               format_bytes(budget).text);
    }
    if (made->rounded && result->answer.real_excess > 0) {
        g_string_append_printf(
            text,
            "\nWarning:  before rounding this is %s over the budget; --scale exact keeps to it",
            made->budget > 0 ? format_percent(result->answer.real_excess).text : "all");
    }
    g_string_append_c(text, '\n');
}

static void append_random(GString *text, const problem *made, const unsigned char *chosen) {
    size_t count = problem_random_recomputed(made, chosen);
    for (size_t i = 0, shown = 0; shown < MIN(count, MOST_ROWS); i++) {
        if (!chosen[i] && instance_is_random(made->source, i)) {
            g_string_append(text,
                            shown++ ? ", " : "Warning:  this answer recomputes random items: ");
            append_name(text, made->source, i);
        }
    }
    if (count > 0) {
        g_string_append_printf(text,
                               "%s.\n          PyTorch recomputes them with new numbers, so the "
                               "gradients are silently wrong.\n",
                               count > MOST_ROWS ? ", ..." : "");
    }
}

static void append_reading(GString *text, const instance *source) {
    g_string_append_printf(text, "Read as:  %s", source->layout);
    const char *role = NULL, *separator = "; ";
    json_t *value = NULL;
    json_object_foreach(source->columns, role, value) {
        g_string_append_printf(text, "%s%s from '", separator, role);
        escape_terminal(text, json_string_value(value));
        g_string_append_c(text, '\'');
        separator = ", ";
    }
    for (size_t i = 0; i < json_array_size(source->notes); i++) {
        g_string_append_printf(text, ";\n          %s",
                               json_string_value(json_array_get(source->notes, i)));
    }
}

char *answer_text(const record *result, const problem *made, const unsigned char *chosen) {
    g_autofree char *name = printable(result->spec.label);
    g_autofree char *solver = printable(result->spec.solver);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "Instance: %s, %s items, budget %.15g, scale %s\n", name,
                    format_count(result->spec.items).text, result->spec.budget, result->spec.scale);
    append_reading(text, made->source);
    g_string_append_printf(text, "\nSolver:   %s", solver);
    if (result->isa && !g_str_equal(result->isa, knap_isa_name(KNAP_ISA_PORTABLE))) {
        g_string_append_printf(text, " (%s)", result->isa);
    }
    g_string_append_printf(text, ", %s", outcome_name(result->status));
    if (result->samples->len > 0) {
        g_string_append_printf(
            text, ", in %s",
            format_seconds(g_array_index(result->samples, sample, 0).seconds).text);
    }
    if (chosen) {
        g_string_append_c(text, '\n');
        append_totals(text, result, made, chosen);
        append_random(text, made, chosen);
        g_autofree char *items = items_table(made->source, chosen);
        g_string_append_printf(text, "\n%s", g_strchomp(items));
    }
    return g_string_free(text, false);
}
