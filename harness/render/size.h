/* The size at which a figure or a table is printed. */
#pragma once

#include "generators/error.h"

typedef struct print_size {
    double width, height; /* in inches; the height is 0 where the contents decide */
    double zoom;          /* of a figure's text and marks, which are 7.7 points at 1 */
} print_size;

/* A column of a two-column article, and both columns. */
#define SIZE_COLUMN ((print_size){3.2, 0, 1})
#define SIZE_PAGE ((print_size){6.4, 0, 1})

/* "column", "page", "slide", a width such as "84mm", or both sides, as "120mmx60mm". */
bool size_parse(const char *text, print_size *size, GError **error);
