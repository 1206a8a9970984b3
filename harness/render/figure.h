/* A figure is numbers, labels and a script from plots/. It is written as NAME.dat and NAME.gp,
 * and `gnuplot NAME.gp` in that folder draws NAME.svg, NAME.png and NAME.pdf.
 *
 * The script runs once for each picture, after plots/style.gp, with these variables set:
 *   data                the data file; series i is `index i-1`
 *   series              how many series there are
 *   titles[i], styles[i]  each one's label and line style, from 1
 *   width, height       in inches
 *   narrow              whether the picture is too narrow for a key at its side
 * It begins its picture with `eval open_picture`, and the usual plot is then
 *   plot for [i=1:series] data index i-1 using 1:2 with linespoints ls styles[i] title titles[i]
 */
#pragma once

#include "size.h"

typedef struct figure figure;

/* `name` is of its files: lower-case letters, digits and hyphens. `script` is SCRIPT in
 * plots/SCRIPT.gp. `columns` describes the data's columns to a reader, on one line. */
figure *figure_new(const char *name, const char *script, const char *columns);
void figure_free(figure *plot);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(figure, figure_free)

/* Starts a series, which is left out if it gets no rows. Styles 1 to 10 are solid, in colours
 * that colour-blind readers can tell apart; 11 to 20 are the same, dashed and hollow. */
void figure_series(figure *plot, const char *label, int style);
/* NAN is a missing value. */
void figure_row(figure *plot, const double *values, size_t count);
#define FIGURE_ROW(plot, ...)                                                                      \
    figure_row(plot, (double[]){__VA_ARGS__}, G_N_ELEMENTS(((double[]){__VA_ARGS__})))

/* Set a variable for the script. `height` is 4 unless it is set. */
void figure_number(figure *plot, const char *variable, double value);
void figure_flag(figure *plot, const char *variable, bool is_set);
void figure_text(figure *plot, const char *variable, const char *text);
/* Add to the end of an array. `set ytics` reads a label with a % as a format and cuts it short, so
 * such a text is for `set label` or ytic(). */
void figure_push_number(figure *plot, const char *array, double value);
void figure_push_text(figure *plot, const char *array, const char *text);

/* Of the PNG and PDF: SIZE_PAGE unless it is set. The SVG is for a screen. */
void figure_print_size(figure *plot, print_size size);

const char *figure_name(const figure *plot);
bool figure_is_empty(const figure *plot);

/* The GBytes of each picture, up to a NULL: "svg", "png", "pdf", "phone.svg", or "print.svg" for
 * one at the size of the PDF. NULL on error. */
GPtrArray *figure_render(const figure *plot, const char *const *pictures, GError **error);
bool picture_write(GBytes *picture, const char *path, GError **error);

/* Writes the data, the script, and `drawn`, which starts with these pictures. If that is NULL, it
 * removes those that an earlier script drew. */
extern const char *const saved_pictures[];
bool figure_save(const figure *plot, const GPtrArray *drawn, const char *folder, GError **error);
