/* What `export`, `table`, `plot` and `report` share. */
#pragma once

#include "cli.h"
#include "harness/report/report.h"

#define RUNS_HELP                                                                                  \
    "A RUN is a run's folder or its results file. NAME= before it sets the column 'run'. "
#define SOME_RUNS "name at least one folder that 'knapbench run' wrote"

/* The chosen part of the runs as tables, with their warnings printed on `warnings`. NULL on error.
 */
tidy *open_runs(char **operands, char **solvers, char **groups, FILE *warnings, GError **error);
void print_note(FILE *stream, const char *note);

/* The options of `table` and `plot` that set the key of the same name in `object`. */
// clang-format off
#define VIEW_OPTIONS(object, out) \
    {OPTION("where", "SQL", KEY, object, "Only the cells that meet this condition")}, \
    {OPTION("from", "TABLE", KEY, object, "Start from samples, another table or a SELECT, not from cells")}, \
    {OPTION("aggregate", "HOW", KEY, object, "Combine unlike cells: median, mean, geomean, min, max, sum or count")}, \
    {OPTION("relative-to", "NAME", KEY, object, "Ratios to this solver or run, on the same problem")}, \
    {OPTION("title", "TEXT", KEY, object, "The title")}, \
    {OPTION("rename", "NAME=TEXT", KEY_PAIRS, object, "Show a solver, run, column or other name as this text")}, \
    {OPTION("order", "A,B", KEY_LIST, object, "Names that come first, in this order")}, \
    {OPTION("size", "SIZE", KEY, object, "column, page, slide, a width such as 84mm, or 120mmx60mm")}, \
    {OPTION("out", "FILE", TEXT, out, "Write here; its ending chooses the format"), .letter = 'o'}
// clang-format on
#define COLUMNS_HELP                                                                               \
    "A COLUMN is one of those of 'knapbench export --csv', or an SQL expression on them. Unlike "  \
    "cells are never mixed unless --aggregate says how. docs/views.md has more.\n\n"

/* Ends the program unless `out` ends in one of `endings`. */
void check_ending(const char *out, const char *const *endings);

typedef bool drawing_writer(const drawing *made, const char *out, GError **error);
/* Draws the view that `object` describes. `out` may be NULL. */
exit_status show_view(char **runs, json_t *object, const char *out, drawing_writer *write);
