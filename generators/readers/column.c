#include "column.h"

#include "cell.h"

#include <math.h>
#include <string.h>

static bool fail_cell(const table_numbers *numbers, const row_reader *rows, column_role role,
                      GError **error, const char *cause) {
    return fail_at(numbers->file, rows->line, error, "the %s '%.40s' %s", column_role_name(role),
                   rows_cell(rows, numbers->header->columns[role]), cause);
}

static bool counts_bytes(const table_numbers *numbers, column_role role, const cell_number *cell) {
    const quantity_unit *unit = cell->unit ? cell->unit : numbers->header->units[role];
    return unit && unit->measures == DIMENSION_BYTES && unit->size == 1;
}

static bool inspect_unit(table_numbers *numbers, const row_reader *rows, column_role role,
                         const quantity_unit *unit, GError **error) {
    const quantity_unit *titled = numbers->header->units[role];
    number_column *column = &numbers->columns[role];
    column->unit = titled ? titled : column->unit;
    if (!unit) {
        return true;
    }
    if (column_role_of_unit(unit) != (role == COLUMN_BYTES ? COLUMN_MEMORY : role) ||
        numbers->header->unit_unknown[role] ||
        (column->unit && column->unit->measures != unit->measures)) {
        return fail_cell(numbers, rows, role, error, "has a unit that does not go with its column");
    }
    if (!titled && (!column->unit || unit->size < column->unit->size)) {
        column->unit = unit;
    }
    return true;
}

/* "0,25", "1,234.5" and "1.024" bytes can be read in only one way, and so settle it for the file.
 */
bool column_inspect(table_numbers *numbers, const row_reader *rows, column_role role,
                    GError **error) {
    const char *text = rows_cell(rows, numbers->header->columns[role]);
    if (!*text) {
        return fail_at(numbers->file, rows->line, error,
                       "the %s is missing; fill it in or delete the row", column_role_name(role));
    }
    cell_number point, comma;
    bool marked = strpbrk(text, ".,");
    bool with_point = cell_parse(text, '.', &point);
    bool with_comma = marked && cell_parse(text, ',', &comma);
    if (!with_point && !with_comma) {
        return fail_cell(
            numbers, rows, role, error,
            cell_is_list(text)
                ? "is a list; a table has a row for each item, and one number in a cell"
                : "is not a number; write a finite one that fits 64 bits, alone or "
                  "with a unit such as MiB or ms");
    }
    if (with_point && with_comma && counts_bytes(numbers, role, &point)) {
        with_point = point.value.is_whole;
        with_comma = comma.value.is_whole;
    }
    number_column *column = &numbers->columns[role];
    column->has_unmarked |= !marked && point.value.real != 0;
    if (marked && with_point != with_comma) {
        char decimal = with_point ? '.' : ',';
        if (numbers->decimal && numbers->decimal != decimal) {
            return fail_at(numbers->file, rows->line, error,
                           "the %s '%.40s' has '%c' as its decimal mark, but line %zu has '%c'; "
                           "use one throughout",
                           column_role_name(role), text, decimal, numbers->decimal_line,
                           numbers->decimal);
        }
        numbers->decimal_line = numbers->decimal ? numbers->decimal_line : rows->line;
        numbers->decimal = decimal;
        column->shows_mark = true;
    }
    return inspect_unit(numbers, rows, role, (with_point ? &point : &comma)->unit, error);
}

/* "1,200" and "1.200" have two readings, unless their own column shows the mark. Another column, or
 * commas between the cells, is then believed, except where decimals make no sense: in bytes, or
 * padded with a 0 in a column that does not pad its other cells. */
static bool has_two_readings(const table_numbers *numbers, column_role role, const char *text,
                             const cell_number *cell) {
    const number_column *column = &numbers->columns[role];
    if (column->shows_mark || !strpbrk(text, ".,")) {
        return false;
    }
    if (!numbers->decimal && numbers->header->delimiter != ',') {
        return true;
    }
    return strchr(cell->plain, '.') &&
           (counts_bytes(numbers, role, cell) ||
            (column->has_unmarked && g_str_has_suffix(cell->plain, "0")));
}

bool column_read(const table_numbers *numbers, const row_reader *rows, column_role role,
                 number *value, double *step, GError **error) {
    const char *text = rows_cell(rows, numbers->header->columns[role]);
    const quantity_unit *unit = numbers->columns[role].unit;
    cell_number cell, other;
    cell_parse(text, numbers->decimal == ',' ? ',' : '.', &cell);
    if (has_two_readings(numbers, role, text, &cell)) {
        cell_parse(text, numbers->decimal == ',' ? '.' : ',', &other);
        g_autofree char *cause = g_strdup_printf(
            "may have a decimal mark or a thousands separator, and so be %g or %g; save the "
            "numbers without separators, or with a fourth decimal",
            MIN(cell.value.real, other.value.real), MAX(cell.value.real, other.value.real));
        return fail_cell(numbers, rows, role, error, cause);
    }
    if (role != COLUMN_RUNTIME && cell.value.real < 0) {
        return fail_cell(numbers, rows, role, error, "is negative; a size is at least 0");
    }
    if (counts_bytes(numbers, role, &cell) && !cell.value.is_whole) {
        return fail_cell(numbers, rows, role, error, "is not a whole number of bytes below 2^63");
    }
    if (unit && !cell.unit && !numbers->header->units[role] && cell.value.real != 0) {
        return fail_cell(numbers, rows, role, error,
                         "has no unit, but other cells of its column have; give it one");
    }
    *value = cell.value;
    *step = cell_step(&cell);
    if (unit && cell.unit && cell.unit != unit) {
        *value = number_convert(cell.plain, cell.unit->size, unit->size);
        *step *= (double)cell.unit->size / (double)unit->size;
    }
    return isfinite(value->real) || fail_cell(numbers, rows, role, error, "is too large");
}
