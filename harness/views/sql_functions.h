/* The functions that a view's SQL has beside SQLite's own.
 *
 *     median(x), geomean(x), trimmed_geomean(x)   aggregates
 *     exponent(x, y)                              an aggregate: the slope on logarithmic axes
 *     NAME_low(...), NAME_high(...)               for those four, the ends of the 95% interval
 *     quartile_low(x), quartile_high(x)           the medians of the lower and the upper half
 *     ratio_low(a, a_low, a_high, b, b_low, b_high), ratio_high(...)
 *                                                 the interval of the ratio of two medians
 *     tally(text, row)    an aggregate: how many rows have each text, as "2 timeout, 1 crashed"
 *     shown(x, unit), shown(least, most, unit)    a number or a range as a table shows it
 *     file_stem(number, name)                     a safe name for a file
 */
#pragma once

#include <sqlite3.h>

void sql_functions_add(sqlite3 *database);
