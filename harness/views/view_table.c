/* A view as a table: a line for each row, and under each column every value. */
#include "drawing.h"

#include <math.h>

enum {
    MOST_COLUMNS = 500,
    MOST_NOTES = 48 /* a solver may give another reason for every problem */
};

selection *table_select(const source *rows, const view *asked, GError **error) {
    static view_field seconds = {.column = "seconds"};
    request plan = {asked,
                    {asked->each, asked->rows, asked->columns},
                    asked->value.count ? asked->value : (view_fields){&seconds, 1},
                    .extras = asked->footnotes,
                    .keeps_rows = asked->list};
    return selection_new(rows, plan, error);
}

/* Where nothing states the unit, the data decide. */
static unit unit_of(unit stated, const view_field *field, bool has_text, bool has_fraction) {
    return stated || field->unit || has_text ? stated : has_fraction ? UNIT_NUMBER : UNIT_COUNT;
}

static void add_column(table *sheet, const char *heading, unit stated, const view_field *field,
                       const GPtrArray *entries, size_t index, bool is_key) {
    bool has_text = false;
    bool has_fraction = false;
    FOR_EACH(const entry, each, entries) {
        datum value = is_key ? each->keys[SPAN_OUTER][index] : each->readings[index].value;
        has_text |= value.text != NULL;
        has_fraction |= !value.text && !isnan(value.number) && !value.is_whole;
    }
    table_add_column(sheet, heading, unit_of(stated, field, has_text, has_fraction));
}

static void add_columns(table *sheet, const selection *chosen, const GPtrArray *entries,
                        const GArray *columns) {
    const view *asked = chosen->plan.asked;
    view_fields keys = chosen->plan.keys[SPAN_OUTER];
    view_fields values = chosen->plan.values;
    sheet->key_columns = keys.count;
    for (size_t i = 0; i < keys.count; i++) {
        const view_field *key = &keys.at[i];
        add_column(sheet, view_name_of(asked, key->label ? key->label : key->column),
                   field_unit(key), key, entries, i, true);
    }
    FOR_EACH_VALUE(const level, column, columns) {
        for (size_t i = 0; i < values.count; i++) {
            const view_field *field = &values.at[i];
            const char *heading = view_name_of(asked, field->label ? field->label : field->column);
            if (chosen->plan.keys[SPAN_INNER].count) {
                heading =
                    values.count > 1 ? interned("%s, %s", column->label, heading) : column->label;
            }
            add_column(sheet, heading, value_unit(asked, field), field, entries, i, false);
        }
    }
}

static void add_datum(table *sheet, const view *asked, datum value, double low, double high) {
    if (value.text) {
        table_text(sheet, view_name_of(asked, value.text));
    } else if (value.is_whole && isnan(low + high)) {
        table_count(sheet, value.whole);
    } else {
        table_interval(sheet, value.number, low, high);
    }
}

static void add_reading(table *sheet, const view *asked, const entry *found, size_t value) {
    if (!found) {
        table_text(sheet, NULL);
        return;
    }
    const reading *figures = &found->readings[value];
    add_datum(sheet, asked, figures->value, asked->no_intervals ? NAN : figures->low,
              asked->no_intervals ? NAN : figures->high);
    tone shade = !figures->mark                   ? TONE_PLAIN
                 : found->wrong || found->failure ? TONE_BAD
                 : isnan(figures->value.number)   ? TONE_MUTED
                                                  : TONE_PLAIN;
    shade = !figures->tone                        ? shade
            : g_str_equal(figures->tone, "good")  ? TONE_GOOD
            : g_str_equal(figures->tone, "bad")   ? TONE_BAD
            : g_str_equal(figures->tone, "muted") ? TONE_MUTED
                                                  : TONE_PLAIN;
    table_mark(sheet, shade, figures->mark);
    if (found->scaled) {
        table_mark(sheet, shade, found->scaled);
    }
}

static void add_notes(table *sheet, const selection *chosen, const GPtrArray *entries) {
    const request *plan = &chosen->plan;
    for (size_t i = 0; i < plan->asked->notes.count; i++) {
        table_note(sheet, "%s", fill_in(chosen, entries->pdata[0], plan->asked->notes.at[i]));
    }
    FOR_EACH(const entry, each, entries) {
        if (!plan->asked->notes.count && !plan->asked->no_intervals &&
            !isnan(each->readings->low)) {
            table_note(sheet, "Brackets hold the 95%% interval.");
        }
        if (each->scaled) {
            table_note(sheet, "At 1/k, the capacity and the memory limit were divided by k. The "
                              "figure is as measured there.");
        }
    }
    for (size_t i = plan->values.count; i < plan->values.count + plan->extras.count; i++) {
        FOR_EACH(const entry, each, entries) {
            if (each->readings[i].value.text && sheet->notes->len < MOST_NOTES) {
                table_note(sheet, "%s", each->readings[i].value.text);
            }
        }
    }
    FOR_EACH(const char, note, chosen->notes) {
        table_note(sheet, "%s", note);
    }
}

bool table_draw(const selection *chosen, const GPtrArray *entries, drawing *made, GError **error) {
    const view *asked = chosen->plan.asked;
    view_fields values = chosen->plan.values;
    g_autoptr(GArray) rows = levels_of(chosen, entries, SPAN_OUTER);
    g_autoptr(GArray) columns = levels_of(chosen, entries, SPAN_INNER);
    if (columns->len > MOST_COLUMNS) {
        return fail(error, "that makes %u columns, and a table may have %d", columns->len,
                    MOST_COLUMNS);
    }
    const char *title = asked->caption      ? asked->caption
                        : asked->title      ? asked->title
                        : values.count == 1 ? value_heading(asked, values.at)
                                            : NULL;
    table *sheet = table_new(made->name, fill_in(chosen, entries->pdata[0], title));
    sheet->latex = (latex_options){fill_in(chosen, entries->pdata[0], asked->label),
                                   asked->printed.width, asked->printed.height, asked->bare};
    add_columns(sheet, chosen, entries, columns);
    FOR_EACH_VALUE(const level, row, rows) {
        g_autofree const entry **line = g_new0(const entry *, columns->len);
        FOR_EACH(const entry, each, row->entries) {
            line[each->level[SPAN_INNER]] = each;
        }
        for (size_t i = 0; i < sheet->key_columns; i++) {
            datum key = row->first->keys[SPAN_OUTER][i];
            add_datum(sheet, asked, key, NAN, NAN);
        }
        for (size_t i = 0; i < columns->len * values.count; i++) {
            add_reading(sheet, asked, line[i / values.count], i % values.count);
        }
    }
    add_notes(sheet, chosen, entries);
    made->sheet = sheet;
    return true;
}
