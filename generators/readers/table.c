/* CSV, TSV and pipe tables. A first pass counts the rows and inspects their numbers; a second reads
 * them. */
#include "cell.h"
#include "column.h"
#include "totals.h"

#include <math.h>
#include <string.h>

typedef enum cell_kind {
    CELL_EMPTY,
    CELL_NUMBER,
    CELL_TEXT,
    CELL_KINDS
} cell_kind;

typedef struct row_shape {
    size_t line, width;
    cell_kind last;
} row_shape;

typedef struct spill_column {
    size_t line;        /* of the first row that looks split, and has a number in this column */
    bool has_numbers;   /* it has one in a row where nothing can have split */
    bool lacks_numbers; /* it has none in some row, or a row runs past the header */
} spill_column;

/* An unquoted "1,200" pushes the row's numbers into the next columns, which may have titles. */
typedef struct spill_watch {
    spill_column next, final; /* the one after those that are read, and the header's last */
    /* A row that was pushed so is wider than another, and still ends as that one does. */
    row_shape narrowest, widest[CELL_KINDS];
} spill_watch;

typedef struct table {
    document *file;
    table_header header;
    table_numbers numbers;
    size_t count; /* of rows, summaries included */
    size_t named; /* those with a label */
    spill_watch spill;
    GError **error;
} table;

static const char *cell_of(const table *sheet, const row_reader *rows, column_role role) {
    return rows_cell(rows, sheet->header.columns[role]);
}

static bool has_column(const table *sheet, column_role role) {
    return sheet->header.columns[role] != NO_COLUMN;
}

/* As under a pipe table's header, or Markdown's fence around a table. */
static bool is_rule(const row_reader *rows) {
    for (size_t column = 0; column < rows_width(rows); column++) {
        const char *cell = rows_cell(rows, column);
        if (cell[strspn(cell, "-=:+|` ")] != '\0') {
            return false;
        }
    }
    return true;
}

/* An empty row may still have an index, as pandas writes it. */
static bool holds_no_item(const table *sheet, const row_reader *rows) {
    const char *first = rows_cell(rows, 0);
    const char *runtime = cell_of(sheet, rows, COLUMN_RUNTIME);
    const char *memory = cell_of(sheet, rows, COLUMN_MEMORY);
    if (*first == '#' && (rows_width(rows) == 1 || first[1] == ' ')) {
        return !cell_is_number(memory) && !cell_is_number(runtime);
    }
    return is_rule(rows) || (!*memory && !*runtime && !*cell_of(sheet, rows, COLUMN_NAME) &&
                             !*cell_of(sheet, rows, COLUMN_BYTES));
}

static bool next_row(const table *sheet, row_reader *rows, GError **error) {
    while (rows_next(rows, error)) {
        if (!holds_no_item(sheet, rows)) {
            return true;
        }
    }
    return false;
}

/* Cells past the header mean that a delimiter split a number or a name. */
static bool check_width(const table *sheet, const row_reader *rows) {
    for (size_t column = sheet->header.named_width; column < rows_width(rows); column++) {
        const char *cell = rows_cell(rows, column);
        bool may_be_decimals = sheet->header.delimiter == ',' && g_ascii_isdigit(*cell);
        if (*cell && (column >= sheet->header.width || may_be_decimals)) {
            return fail_at(sheet->file, rows->line, sheet->error,
                           "'%.40s' is in column %zu, but the header names only %zu; name every "
                           "column, and put a cell that holds the delimiter in quotes",
                           cell, column + 1, sheet->header.named_width);
        }
    }
    return true;
}

static bool fail_spill(const table *sheet, size_t line) {
    return fail_at(sheet->file, line, sheet->error,
                   "a thousands separator seems to split a number such as 1,200 over two columns; "
                   "put it in quotes or drop the separator. If nothing is split, delete the "
                   "columns that are not read");
}

/* Its name or, without one, its first text. */
static const char *label_text(const table *sheet, const row_reader *rows) {
    const char *label = cell_of(sheet, rows, COLUMN_NAME);
    for (size_t column = 0; !*label && column < rows_width(rows); column++) {
        label = cell_is_number(rows_cell(rows, column)) ? "" : rows_cell(rows, column);
    }
    return label;
}

static void watch_shape(table *sheet, const row_reader *rows, bool may_be_pushed) {
    const char *end = rows_cell(rows, rows_width(rows) - 1);
    row_shape shape = {rows->line, rows_width(rows),
                       !*end                 ? CELL_EMPTY
                       : cell_is_number(end) ? CELL_NUMBER
                                             : CELL_TEXT};
    spill_watch *spill = &sheet->spill;
    if (may_be_pushed && shape.width > spill->widest[shape.last].width) {
        spill->widest[shape.last] = shape;
    }
    if ((!spill->narrowest.line || shape.width < spill->narrowest.width) &&
        totals_label(label_text(sheet, rows)) != LABEL_SUMMARY) {
        spill->narrowest = shape;
    }
}

static bool check_shapes(const table *sheet) {
    row_shape narrow = sheet->spill.narrowest;
    row_shape wide = sheet->spill.widest[narrow.last];
    return !narrow.line || wide.width <= narrow.width ||
           fail_at(
               sheet->file, wide.line, sheet->error,
               "this row has %zu cells and line %zu has %zu, so a comma may split a number or a "
               "name here; put that cell in quotes, or give every row as many cells",
               wide.width, narrow.line, narrow.width);
}

static void watch_column(spill_column *seen, const row_reader *rows, size_t column,
                         bool may_be_split) {
    bool has_number = cell_is_number(rows_cell(rows, column));
    seen->lacks_numbers |= !has_number;
    seen->has_numbers |= has_number && !may_be_split;
    seen->line = has_number && may_be_split && !seen->line ? rows->line : seen->line;
}

static bool check_column(const table *sheet, const spill_column *seen) {
    return !seen->line || !seen->lacks_numbers || seen->has_numbers ||
           fail_spill(sheet, seen->line);
}

static bool watch_spill(table *sheet, const row_reader *rows) {
    static const char digits[] = "0123456789";
    size_t last = MAX(sheet->header.columns[COLUMN_MEMORY], sheet->header.columns[COLUMN_RUNTIME]);
    bool may_be_pushed = cell_is_number(rows_cell(rows, last + 1));
    watch_shape(sheet, rows, may_be_pushed);
    spill_column *next = &sheet->spill.next;
    bool may_be_split = false;
    for (size_t column = 0; may_be_pushed && column <= last; column++) {
        const char *head = rows_cell(rows, column), *tail = rows_cell(rows, column + 1);
        size_t length = strspn(head, digits);
        if (length >= 1 && length <= 3 && !head[length] && *head != '0' &&
            strspn(tail, digits) == 3) {
            may_be_split = true;
            /* No number of its own starts as "048" does. */
            if (*tail == '0' && column < last &&
                (column == sheet->header.columns[COLUMN_MEMORY] ||
                 column == sheet->header.columns[COLUMN_RUNTIME])) {
                return fail_spill(sheet,
                                  next->line && !next->has_numbers ? next->line : rows->line);
            }
        }
    }
    watch_column(next, rows, last + 1, may_be_split);
    watch_column(&sheet->spill.final, rows, MAX(sheet->header.named_width - 1, last + 1),
                 may_be_split);
    next->lacks_numbers |= may_be_pushed && rows_width(rows) > sheet->header.width;
    return true;
}

static bool inspect(table *sheet) {
    g_auto(row_reader) rows;
    rows_open(&rows, sheet->file, sheet->header.body, sheet->header.delimiter, true);
    GError *fault = NULL;
    while (sheet->count <= MAX_ITEMS && next_row(sheet, &rows, &fault)) {
        bool has_list = cell_is_list(cell_of(sheet, &rows, COLUMN_MEMORY)) ||
                        cell_is_list(cell_of(sheet, &rows, COLUMN_RUNTIME));
        if (!has_list && !check_width(sheet, &rows)) {
            return false;
        }
        for (column_role role = 0; role < COLUMN_NAME; role++) {
            if (has_column(sheet, role) &&
                !column_inspect(&sheet->numbers, &rows, role, sheet->error)) {
                return false;
            }
        }
        if (sheet->header.delimiter == ',' && !watch_spill(sheet, &rows)) {
            return false;
        }
        sheet->count++;
        sheet->named += *(has_column(sheet, COLUMN_NAME) ? cell_of(sheet, &rows, COLUMN_NAME)
                                                         : label_text(sheet, &rows)) != '\0';
    }
    if (fault) {
        g_propagate_error(sheet->error, fault);
        return false;
    }
    return check_column(sheet, &sheet->spill.next) && check_shapes(sheet) &&
           check_column(sheet, &sheet->spill.final);
}

/* A cell before the name may say "Total" too. Where most rows have no label, that one has none says
 * nothing. */
static row_label label_of(const table *sheet, const row_reader *rows) {
    const char *text = label_text(sheet, rows);
    bool lacks_name = has_column(sheet, COLUMN_NAME) ? !*cell_of(sheet, rows, COLUMN_NAME) : !*text;
    bool is_either = (lacks_name && 2 * sheet->named > sheet->count) ||
                     (text != rows_cell(rows, 0) && !cell_is_number(rows_cell(rows, 0)) &&
                      totals_label(rows_cell(rows, 0)) == LABEL_SUMMARY);
    row_label label = *text ? totals_label(text) : LABEL_ITEM;
    return label == LABEL_ITEM && is_either ? LABEL_EITHER : label;
}

/* Whether a size is that of one copy or of all cannot be told, so neither is guessed. A column that
 * only numbers the rows passes, while it does. */
static bool check_counts(table *sheet, const row_reader *rows, size_t item) {
    for (count_column *each = sheet->header.counts; each->title[0]; each++) {
        const char *count = rows_cell(rows, each->column);
        cell_number parsed;
        double value = cell_parse(count, '.', &parsed) ? parsed.value.real
                       : g_ascii_isdigit(*count)       ? NAN
                                                       : 1;
        each->may_be_index &= value == (double)item + 1 || value == (double)item;
        if (value != 1 && !each->may_be_index) {
            return fail_at(sheet->file, rows->line, sheet->error,
                           "the column '%s' says '%.40s', but each row is one item; repeat the row "
                           "for each copy, or delete or rename the column if it counts no copies",
                           each->title, count);
        }
    }
    return true;
}

/* 0.1 MiB is no whole number of bytes. The table then has none, and its decimals count. */
static void store_bytes(instance *target, size_t index, number memory) {
    double unit = (double)target->total_bytes;
    double bytes = rint(memory.real * unit);
    bool whole = memory.is_whole ? !__builtin_mul_overflow(memory.whole, target->total_bytes,
                                                           &target->bytes[index])
                                 : bytes < 0x1p53 && bytes / unit == memory.real;
    if (!whole) {
        g_clear_pointer(&target->bytes, g_free);
    } else if (!memory.is_whole) {
        target->bytes[index] = (int64_t)bytes;
    }
}

static bool add_item(const table *sheet, const row_reader *rows, number memory, number runtime,
                     instance *target) {
    size_t index = target->count++;
    instance_set_item(target, index, memory, runtime);
    target->unscaled |= memory.real > 1; /* sizes up to 1 are shares, even if they are whole */
    if (target->names) {
        target->names[index] = g_utf8_make_valid(cell_of(sheet, rows, COLUMN_NAME), -1);
    }
    if (has_column(sheet, COLUMN_BYTES)) {
        number bytes = {0};
        double step = 0;
        if (!column_read(&sheet->numbers, rows, COLUMN_BYTES, &bytes, &step, sheet->error)) {
            return false;
        }
        target->bytes[index] =
            bytes.is_whole ? bytes.whole : (int64_t)fmin(ceil(bytes.real), 0x1p62);
    } else if (target->bytes) {
        store_bytes(target, index, memory);
    }
    return true;
}

static bool fail_totals(const table *sheet, size_t line, const char *doubt) {
    return fail_at(sheet->file, line, sheet->error,
                   "this looks like a row of totals or averages, but %s; delete it or, if it is an "
                   "item, give it a name that says otherwise",
                   doubt);
}

static bool read_figures(const table *sheet, const row_reader *rows, number figures[FIGURES],
                         row_figures *row) {
    for (column_role role = COLUMN_MEMORY; role <= COLUMN_RUNTIME; role++) {
        if (!column_read(&sheet->numbers, rows, role, &figures[role], &row->step[role],
                         sheet->error)) {
            return false;
        }
        row->value[role] = figures[role].real;
    }
    return true;
}

static void note_summaries(instance *target, size_t count, size_t first_line) {
    if (count == 1) {
        instance_note(target, "the totals or averages in line %zu are left out", first_line);
    } else if (count > 1) {
        instance_note(target, "%zu rows of totals or averages are left out, the first in line %zu",
                      count, first_line);
    }
}

static bool read_items(table *sheet, instance *target) {
    g_auto(row_reader) rows;
    rows_open(&rows, sheet->file, sheet->header.body, sheet->header.delimiter, true);
    row_tally all = {0}, section = {0}, after_first = {0};
    row_figures first = {0};
    row_label first_label = LABEL_ITEM;
    size_t first_line = 0, summaries = 0, summary_line = 0;
    bool section_ended = false;
    target->count = 0;
    for (size_t left = sheet->count; left-- > 0 && next_row(sheet, &rows, NULL);) {
        number figures[FIGURES] = {0};
        row_figures row = {0};
        row_label label = label_of(sheet, &rows);
        if (!read_figures(sheet, &rows, figures, &row)) {
            return false;
        }
        size_t least = label == LABEL_SUMMARY && all.count > 1 ? 1 : 2; /* of a subtotal's items */
        if (totals_add_up(label, &row, &all, 2) || totals_add_up(label, &row, &section, least)) {
            summary_line = summaries++ ? summary_line : rows.line;
            section_ended = true;
            continue;
        }
        bool closes = label == LABEL_EITHER && left == 0 && all.count > 1 &&
                      row.value[COLUMN_MEMORY] > all.largest && *label_text(sheet, &rows);
        if (label == LABEL_SUMMARY || closes) {
            return fail_totals(sheet, rows.line, "is not that of two or more items above it");
        }
        if (left == 0 && !*label_text(sheet, &rows) && totals_may_close(&row, &all)) {
            return fail_totals(sheet, rows.line, "the table has no names to tell it by");
        }
        if (!check_counts(sheet, &rows, all.count) ||
            !add_item(sheet, &rows, figures[COLUMN_MEMORY], figures[COLUMN_RUNTIME], target)) {
            return false;
        }
        if (all.count == 0) {
            first = row;
            first_label = label;
            first_line = rows.line;
        } else {
            tally_add_row(&after_first, &row);
        }
        section = section_ended ? (row_tally){0} : section;
        section_ended = false;
        tally_add_row(&section, &row);
        tally_add_row(&all, &row);
    }
    note_summaries(target, summaries, summary_line);
    return !totals_add_up(first_label, &first, &after_first, 2) ||
           fail_totals(sheet, first_line, "comes before the items");
}

static void describe(const table *sheet, instance *target) {
    g_auto(row_reader) rows;
    rows_open(&rows, sheet->file, sheet->header.start, sheet->header.delimiter, false);
    rows_next(&rows, NULL);
    target->layout = "table";
    for (column_role role = 0; role < COLUMN_ROLES; role++) {
        if (has_column(sheet, role)) {
            instance_name_column(target, column_role_name(role), cell_of(sheet, &rows, role));
        }
        const quantity_unit *unit =
            role <= COLUMN_RUNTIME ? sheet->numbers.columns[role].unit : NULL;
        if (unit && !sheet->header.units[role]) {
            instance_note(target, "the %s is counted in %s", column_role_name(role), unit->name);
        }
    }
    if (sheet->numbers.decimal == ',') {
        instance_note(target, "the decimal mark is a comma");
    }
}

bool is_table(const document *file) {
    table_header header;
    return header_find(file, &header) || header.is_sure;
}

static bool fail_no_header(const document *file, const table_header *nearest, GError **error) {
    if (nearest->is_sure || (nearest->line == 1 && nearest->named_width > 1)) {
        bool has_memory = nearest->columns[COLUMN_MEMORY] != NO_COLUMN;
        return fail_at(file, nearest->line, error, "the header has no column named %s",
                       has_memory
                           ? "runtime, value, profit or time, nor one with a unit such as (ms)"
                           : "memory, weight or size, nor one with a unit such as (MiB)");
    }
    const char *start = file->text + strspn(file->text, " \t\n");
    return fail_at(file, 1 + count_newlines(file->text, start), error,
                   "'%.*s' starts no known layout. A table needs a header with memory and runtime "
                   "(or weight and value) between commas, semicolons or tabs; the others are "
                   "instance JSON, PyTorch's dumps and logs, and the public collections' layouts",
                   (int)MIN(strcspn(start, "\n"), 40), start);
}

bool read_table(document *file, GError **error) {
    table sheet = {
        .file = file, .numbers = {.file = file, .header = &sheet.header}, .error = error};
    table_header *header = &sheet.header;
    if (!header_find(file, header)) {
        return fail_no_header(file, header, error);
    }
    if (header->repeated) {
        return fail_at(file, header->line, error, "two columns could be the %s; rename one",
                       header->repeated);
    }
    instance *target = inspect(&sheet) ? document_add(file, NULL, sheet.count, 0, error) : NULL;
    if (!target) {
        return false;
    }
    const quantity_unit *unit =
        sheet.count ? sheet.numbers.columns[COLUMN_MEMORY].unit : header->units[COLUMN_MEMORY];
    if (unit) {
        target->total_bytes = unit->size;
        header->columns[COLUMN_BYTES] = NO_COLUMN;
    }
    target->unit_unknown = header->unit_unknown[COLUMN_MEMORY];
    target->bytes =
        unit || has_column(&sheet, COLUMN_BYTES) ? g_new0(int64_t, sheet.count + 1) : NULL;
    target->names = has_column(&sheet, COLUMN_NAME) ? g_new0(char *, sheet.count + 1) : NULL;
    describe(&sheet, target);
    if (!read_items(&sheet, target)) {
        return false;
    }
    if (has_column(&sheet, COLUMN_BYTES)) {
        instance_infer_total_bytes(target);
    }
    return true;
}
