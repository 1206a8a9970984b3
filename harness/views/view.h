/* A view is data: which rows, which columns, and how to draw them. Its members are the keys of a
 * views file, and docs/views.md says what each means. Text that is left out is NULL. */
#pragma once

#include "harness/base/schema.h"
#include "harness/render/size.h"

/* A column, or an SQL expression, in one of a view's places. */
typedef struct view_field {
    const char *column, *label, *unit, *aggregate;
    const char *low, *high, *mark, *tone; /* expressions */
    double least, most;                   /* of its axis, or NAN */
} view_field;

typedef SCHEMA_LIST(view_field) view_fields;
typedef SCHEMA_LIST(const char *) view_texts;

typedef struct view {
    const char *from, *where, *sort, *aggregate, *relative_to, *mark;
    view_fields each;
    view_fields rows, columns, value;  /* of a table */
    view_fields x, y, by, panel, band; /* of a figure */
    const char *kind, *log;
    bool fit, diagonal;

    const char *name, *title, *caption, *label, *x_label, *y_label, *size;
    const json_t *rename, *colours;
    view_texts order, notes;
    view_fields footnotes;
    bool list, bare, no_intervals;

    const char *section, *text, *show;
    bool lead, print;

    print_size printed; /* from `size`; its width is 0 without one */
    json_t *json;
    json_t *unmet; /* the names in `rename`, `colours` and `order` that no drawing has had */
    GPtrArray *owned;
} view;

/* NULL on error. */
view *view_new(const json_t *object, GError **error);
void view_free(view *asked);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(view, view_free)

bool view_is_figure(const view *asked);
bool view_is(const view *asked, const char *kind);
/* Notes that a drawing has this name, which may be NULL. */
void view_meets(const view *asked, const char *name);
/* What `rename` makes of a heading or a name. */
const char *view_name_of(const view *asked, const char *text);

/* Appends the views of a file. */
bool views_read(const char *path, GPtrArray *views, GError **error);
