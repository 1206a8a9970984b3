#include "size.h"

#include <string.h>

/* The text area of a 16:9 Beamer frame, under its title. */
#define SIZE_SLIDE ((print_size){5.5, 2.9, 1.25})

/* 0 if it has no unit. */
static double inches_of(const char *text) {
    static const struct {
        const char *name;
        double in_an_inch;
    } units[] = {{"in", 1}, {"cm", 2.54}, {"mm", 25.4}, {"pt", 72.27}};
    char *suffix = NULL;
    double length = g_ascii_strtod(text, &suffix);
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        if (g_str_equal(suffix + (*suffix == ' '), units[i].name)) {
            return length / units[i].in_an_inch;
        }
    }
    return 0;
}

bool size_parse(const char *text, print_size *size, GError **error) {
    g_autofree char *width = g_strndup(text, strcspn(text, "x"));
    const char *height = strchr(text, 'x');
    *size = g_str_equal(text, "column") ? SIZE_COLUMN
            : g_str_equal(text, "page") ? SIZE_PAGE
            : g_str_equal(text, "slide")
                ? SIZE_SLIDE
                : (print_size){inches_of(width), height ? inches_of(height + 1) : 0, 1};
    return (size->width >= 3 && size->width <= 12 &&
            (!height || (size->height >= 1.5 && size->height <= 12))) ||
           fail(error,
                "the size '%s' is not column, page, slide, or a width from 3in to 12in with its "
                "unit (in, cm, mm or pt). A height from 1.5in may follow, as in 120mmx60mm",
                text);
}
