#include "levels.h"

#include "columns.h"

#include <math.h>
#include <string.h>

unit field_unit(const view_field *field) {
    return field->unit                                 ? unit_named(field->unit)
           : g_strcmp0(field->aggregate, "count") == 0 ? UNIT_COUNT
                                                       : column_unit(field->column);
}

const char *datum_text(datum value, unit shown_as) {
    return value.text            ? value.text
           : isnan(value.number) ? "none"
           : value.is_whole && (shown_as == UNIT_TEXT || shown_as == UNIT_COUNT)
               ? intern(format_count(value.whole).text)
               : intern(format_in(shown_as, value.number).text);
}

const char *fill_in(const selection *chosen, const entry *first, const char *text) {
    view_fields each = chosen->plan.keys[SPAN_EACH];
    g_autoptr(GString) filled = g_string_new(NULL);
    for (const char *at = text; at && *at;) {
        size_t i = 0;
        while (i < each.count && !g_str_has_prefix(at, interned("{%s}", each.at[i].column))) {
            i++;
        }
        if (i < each.count) {
            g_string_append(filled, datum_text(first->keys[SPAN_EACH][i], field_unit(&each.at[i])));
            at += strlen(each.at[i].column) + 2;
        } else {
            g_string_append_c(filled, *at++);
        }
    }
    return text ? intern(filled->str) : NULL;
}

typedef struct ordering {
    span part;
    size_t keys;
} ordering;

/* Nothing comes first, then numbers, then text. */
static int compare_data(datum left, datum right) {
    int order = !isnan(left.number) + !!left.text - !isnan(right.number) - !!right.text;
    order = order ? order : (left.number > right.number) - (left.number < right.number);
    return order ? order : (left.whole > right.whole) - (left.whole < right.whole);
}

static int compare_keys(const void *left, const void *right, void *context) {
    const ordering *by = context;
    int order = 0;
    for (size_t i = 0; order == 0 && i < by->keys; i++) {
        order = compare_data((*(entry *const *)left)->keys[by->part][i],
                             (*(entry *const *)right)->keys[by->part][i]);
    }
    return order;
}

static int compare_positions(const void *left, const void *right) {
    size_t a = ((const level *)left)->first->position;
    size_t b = ((const level *)right)->first->position;
    return (a > b) - (a < b);
}

/* A bare number would not say what it is the number of, unless an axis does. */
static level level_of(const selection *chosen, const entry *first, span part) {
    const view *asked = chosen->plan.asked;
    view_fields keys = chosen->plan.keys[part];
    g_autoptr(GString) name = g_string_new(NULL);
    g_autoptr(GString) label = g_string_new(NULL);
    for (size_t i = 0; i < keys.count; i++) {
        datum key = first->keys[part][i];
        const char *text = datum_text(key, field_unit(&keys.at[i]));
        const char *heading = keys.at[i].label ? keys.at[i].label : keys.at[i].column;
        g_string_append_printf(name, "%s%s", i ? ", " : "", text);
        g_string_append(label, i ? ", " : "");
        if (!key.text && part != SPAN_PLACE) {
            g_string_append_printf(label, "%s = ", view_name_of(asked, heading));
        }
        g_string_append(label, view_name_of(asked, text));
    }
    return (level){g_ptr_array_new(), first, intern(name->str),
                   view_name_of(asked, intern(label->str))};
}

static void level_clear(void *element) {
    g_ptr_array_unref(((level *)element)->entries);
}

GArray *levels_of(const selection *chosen, const GPtrArray *entries, span part) {
    GArray *levels = g_array_new(false, false, sizeof(level));
    g_array_set_clear_func(levels, level_clear);
    const view *asked = chosen->plan.asked;
    bool is_listed = asked->list && part == SPAN_OUTER;
    ordering by = {part, chosen->plan.keys[part].count};
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    g_ptr_array_extend(sorted, (GPtrArray *)entries, NULL, NULL);
    g_ptr_array_sort_with_data(sorted, compare_keys, &by);
    for (guint i = 0; i < sorted->len; i++) {
        if (i == 0 || is_listed ||
            compare_keys(&sorted->pdata[i - 1], &sorted->pdata[i], &by) != 0) {
            level fresh = level_of(chosen, sorted->pdata[i], part);
            g_array_append_val(levels, fresh);
        }
        g_ptr_array_add(g_array_index(levels, level, levels->len - 1).entries, sorted->pdata[i]);
    }
    if (asked->sort && part == (view_is_figure(asked) ? SPAN_PLACE : SPAN_OUTER)) {
        g_array_sort(levels, compare_positions);
    }
    for (guint i = 0; i < levels->len; i++) {
        FOR_EACH(entry, member, g_array_index(levels, level, i).entries) {
            member->level[part] = i;
        }
    }
    return levels;
}
