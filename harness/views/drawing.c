#include "drawing.h"

#include "columns.h"

const char *value_heading(const view *asked, const view_field *field) {
    const char *renamed = view_name_of(asked, field->column);
    if (field->label || renamed != field->column) {
        return field->label ? field->label : renamed;
    }
    const char *heading = column_heading(field->column);
    const char *how = field->aggregate ? field->aggregate : asked->aggregate;
    if (asked->relative_to) {
        heading = interned("%s, relative to %s", heading, view_name_of(asked, asked->relative_to));
    }
    return how ? interned("%s (%s)", heading, how) : heading;
}

unit value_unit(const view *asked, const view_field *field) {
    bool counts = g_strcmp0(field->aggregate ? field->aggregate : asked->aggregate, "count") == 0;
    return field->unit          ? field_unit(field)
           : counts             ? UNIT_COUNT
           : asked->relative_to ? UNIT_RATIO
                                : field_unit(field);
}

static void drawing_clear(void *element) {
    table_free(((drawing *)element)->sheet);
    figure_free(((drawing *)element)->plot);
}

GArray *drawings_new(void) {
    GArray *drawings = g_array_new(false, false, sizeof(drawing));
    g_array_set_clear_func(drawings, drawing_clear);
    return drawings;
}

static const char *joined(const GPtrArray *sentences) {
    const char *text = NULL;
    FOR_EACH(const char, sentence, sentences) {
        text = text ? interned("%s %s", text, sentence) : sentence;
    }
    return text;
}

static bool is_seconds(view_fields fields) {
    return !fields.count || g_str_equal(fields.at->column, "seconds");
}

bool view_draw(const tidy *store, const view *asked, GArray *drawings, GError **error) {
    bool is_figure = view_is_figure(asked);
    bool of_samples = view_is(asked, "distribution") && !asked->relative_to &&
                      (is_seconds(asked->y) || (asked->x.count && is_seconds(asked->x)));
    g_autoptr(source) rows = source_new(store,
                                        asked->from  ? asked->from
                                        : of_samples ? "samples"
                                                     : "cells",
                                        error);
    g_autoptr(selection) chosen =
        rows ? (is_figure ? figure_select : table_select)(rows, asked, error) : NULL;
    if (!chosen) {
        return false;
    }
    g_autoptr(GArray) parts = levels_of(chosen, chosen->entries, SPAN_EACH);
    FOR_EACH_VALUE(const level, part, parts) {
        drawing made = {.asked = asked,
                        .name = fill_in(chosen, part->first, asked->name),
                        .section = fill_in(chosen, part->first, asked->section),
                        .text = fill_in(chosen, part->first, asked->text),
                        .notes = joined(chosen->notes)};
        if (!g_regex_match_simple("^[A-Za-z0-9][A-Za-z0-9_-]{0,199}\\z", made.name, 0, 0)) {
            return fail(error,
                        "the name '%s' is a file's, so it may have only letters, digits, - and _",
                        made.name);
        }
        if (!(is_figure ? figure_compose : table_draw)(chosen, part->entries, &made, error)) {
            return false;
        }
        g_array_append_vals(drawings, &made, made.sheet || made.plot);
    }
    return true;
}
