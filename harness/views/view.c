#include "view.h"

#include "harness/render/format.h"

#include <math.h>

static const char *const aggregates[] = {"median", "mean", "geomean", "min",
                                         "max",    "sum",  "count",   NULL};
static const char *const kinds[] = {"lines",      "points",  "bars", "distribution",
                                    "cumulative", "profile", NULL};
static const char *const axes[] = {"x", "y", "xy", "none", NULL};
static const char *const shows[] = {"open", "folded", "files", "csv", "terminal", NULL};

#define TEXT(type, member) SCHEMA_KEY(type, member, SCHEMA_TEXT)

static const schema field_schema = {
    (const schema_field[]){
        {TEXT(view_field, column), .required = true},
        {TEXT(view_field, label)},
        {TEXT(view_field, unit), .choices = unit_names},
        {TEXT(view_field, aggregate), .choices = aggregates},
        {TEXT(view_field, low)},
        {TEXT(view_field, high)},
        {TEXT(view_field, mark)},
        {TEXT(view_field, tone)},
        {SCHEMA_KEY(view_field, least, SCHEMA_REAL)},
        {SCHEMA_KEY(view_field, most, SCHEMA_REAL)},
        {0},
    },
    sizeof(view_field),
    &(view_field){.least = NAN, .most = NAN},
};

#define FIELDS(member)                                                                             \
    SCHEMA_KEY(view, member, SCHEMA_OBJECT), .list = true, .nested = &field_schema

static const schema view_schema = {
    (const schema_field[]){
        {TEXT(view, from)},
        {TEXT(view, where)},
        {TEXT(view, sort)},
        {TEXT(view, aggregate), .choices = aggregates},
        {TEXT(view, relative_to)},
        {TEXT(view, mark)},
        {FIELDS(each)},
        {FIELDS(rows)},
        {FIELDS(columns)},
        {FIELDS(value)},
        {FIELDS(x)},
        {FIELDS(y)},
        {FIELDS(by)},
        {FIELDS(panel)},
        {FIELDS(band)},
        {FIELDS(footnotes)},
        {TEXT(view, kind), .choices = kinds},
        {TEXT(view, log), .choices = axes},
        {SCHEMA_KEY(view, fit, SCHEMA_FLAG)},
        {SCHEMA_KEY(view, diagonal, SCHEMA_FLAG)},
        {TEXT(view, name)},
        {TEXT(view, title)},
        {TEXT(view, caption)},
        {TEXT(view, label)},
        {TEXT(view, x_label)},
        {TEXT(view, y_label)},
        {TEXT(view, size)},
        {SCHEMA_KEY(view, rename, SCHEMA_RAW_OBJECT)},
        {SCHEMA_KEY(view, colours, SCHEMA_RAW_OBJECT)},
        {TEXT(view, order), .list = true},
        {TEXT(view, notes), .list = true},
        {SCHEMA_KEY(view, list, SCHEMA_FLAG)},
        {SCHEMA_KEY(view, bare, SCHEMA_FLAG)},
        {SCHEMA_KEY(view, no_intervals, SCHEMA_FLAG)},
        {TEXT(view, section)},
        {TEXT(view, text)},
        {TEXT(view, show), .choices = shows},
        {SCHEMA_KEY(view, lead, SCHEMA_FLAG)},
        {SCHEMA_KEY(view, print, SCHEMA_FLAG)},
        {0},
    },
    sizeof(view),
    &(view){.section = "Views", .show = "open"},
};

/* A list of one may be written without its brackets, and a field as its column alone. */
static void spell_out(json_t *object) {
    for (const schema_field *key = view_schema.fields; key->key; key++) {
        json_t *list = key->list ? json_object_get(object, key->key) : NULL;
        if (list && !json_is_array(list)) {
            list = json_pack("[O]", list);
            json_object_set_new(object, key->key, list);
        }
        for (size_t i = 0; key->nested && i < json_array_size(list); i++) {
            if (json_is_string(json_array_get(list, i))) {
                json_array_set_new(list, i, json_pack("{sO}", "column", json_array_get(list, i)));
            }
        }
    }
}

static bool check_texts(const char *key, const json_t *object, const char *pattern,
                        const char *wanted, GError **error) {
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach((json_t *)object, name, value) {
        if (!json_is_string(value) ||
            !g_regex_match_simple(pattern, json_string_value(value), 0, 0)) {
            return fail(error, "%s: '%s' needs %s", key, name, wanted);
        }
    }
    return true;
}

static bool check(const view *asked, GError **error) {
    bool is_table = asked->rows.count || asked->columns.count || asked->value.count;
    bool is_figure = view_is_figure(asked) || asked->by.count || asked->panel.count;
    bool counts_problems = view_is(asked, "profile") || view_is(asked, "cumulative");
    if (is_table == is_figure || (is_table && !asked->rows.count)) {
        return fail(error, "a view is a table, with \"rows\", or a figure, with \"x\" and \"y\"");
    }
    if (asked->x.count > 1 || asked->y.count > 1 || asked->band.count > 1) {
        return fail(error, "a figure has one x, one y and one band");
    }
    if (is_figure && !counts_problems && !asked->x.count) {
        return fail(error, "x is missing; only a profile or a cumulative plot needs none");
    }
    if (asked->label && !g_regex_match_simple("^[A-Za-z0-9:._/-]+\\z", asked->label, 0, 0)) {
        return fail(error, "label: '%s' may have only letters, digits and : . _ / -", asked->label);
    }
    if (counts_problems && asked->x.count && asked->y.count) {
        return fail(error, "a %s plot is of one column; give it as x or as y", asked->kind);
    }
    if (asked->relative_to && g_strcmp0(asked->aggregate, "sum") == 0) {
        return fail(error, "a sum of ratios means nothing; take their geomean");
    }
    return check_texts("rename", asked->rename, "", "text in quotes", error) &&
           check_texts("colours", asked->colours, "^(#[0-9A-Fa-f]{6}|[a-z][a-z0-9-]*)\\z",
                       "a colour such as #0072B2 or dark-red", error);
}

view *view_new(const json_t *object, GError **error) {
    json_t *json = json_deep_copy(object);
    GPtrArray *owned = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(view) asked = g_new0(view, 1);
    spell_out(json);
    bool was_read = schema_read(&view_schema, json, SCHEMA_STRICT, asked, owned, error);
    asked->json = json;
    asked->owned = owned;
    asked->unmet = json_object();
    json_object_update(asked->unmet, json_object_get(json, "rename"));
    json_object_update(asked->unmet, json_object_get(json, "colours"));
    for (size_t i = 0; was_read && i < asked->order.count; i++) {
        json_object_set_new(asked->unmet, asked->order.at[i], json_null());
    }
    return was_read && check(asked, error) &&
                   (!asked->size || size_parse(asked->size, &asked->printed, error))
               ? g_steal_pointer(&asked)
               : NULL;
}

void view_free(view *asked) {
    if (asked) {
        json_decref(asked->json);
        json_decref(asked->unmet);
        g_ptr_array_unref(asked->owned);
        g_free(asked);
    }
}

bool view_is_figure(const view *asked) {
    return asked->x.count || asked->y.count || asked->kind;
}

bool view_is(const view *asked, const char *kind) {
    return g_strcmp0(asked->kind, kind) == 0;
}

void view_meets(const view *asked, const char *name) {
    json_object_del(asked->unmet, name);
}

const char *view_name_of(const view *asked, const char *text) {
    view_meets(asked, text);
    const char *name = json_string_value(json_object_get(asked->rename, text));
    return name ? name : text;
}

typedef struct views_file {
    const json_t *defaults;
    SCHEMA_LIST(const json_t *) views;
} views_file;

static const schema file_schema = {
    (const schema_field[]){
        {SCHEMA_KEY(views_file, defaults, SCHEMA_RAW_OBJECT)},
        {SCHEMA_KEY(views_file, views, SCHEMA_RAW_OBJECT), .list = true, .required = true},
        {0},
    },
    sizeof(views_file),
    NULL,
};

bool views_read(const char *path, GPtrArray *views, GError **error) {
    json_auto_t *document = schema_load(path, error);
    g_autoptr(GPtrArray) owned = g_ptr_array_new_with_free_func(g_free);
    views_file file;
    if (!document) {
        return false;
    }
    if (!schema_read(&file_schema, document, SCHEMA_STRICT, &file, owned, error)) {
        g_prefix_error(error, "%s: ", path);
        return false;
    }
    for (size_t i = 0; i < file.views.count; i++) {
        json_auto_t *whole = json_deep_copy(file.views.at[i]);
        json_object_update_missing(whole, (json_t *)file.defaults);
        g_autoptr(view) asked = view_new(whole, error);
        if (!asked || (!asked->name && !fail(error, "\"name\" is missing"))) {
            g_prefix_error(error, "%s: views[%zu]: ", path, i);
            return false;
        }
        g_ptr_array_add(views, g_steal_pointer(&asked));
    }
    return true;
}
