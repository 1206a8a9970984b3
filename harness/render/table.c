#include "table.h"

#include <math.h>

static void clear_column(void *column) {
    g_free(((table_column *)column)->heading);
}

static void clear_entry(void *entry) {
    g_free(((table_entry *)entry)->text);
}

table *table_new(const char *name, const char *title) {
    table *sheet = g_new(table, 1);
    *sheet = (table){
        .name = g_strdup(name),
        .title = g_strdup(title),
        .columns = g_array_new(false, false, sizeof(table_column)),
        .entries = g_array_new(false, false, sizeof(table_entry)),
        .notes = g_ptr_array_new_with_free_func(g_free),
        .key_columns = 1,
    };
    g_array_set_clear_func(sheet->columns, clear_column);
    g_array_set_clear_func(sheet->entries, clear_entry);
    return sheet;
}

void table_free(table *sheet) {
    if (!sheet) {
        return;
    }
    g_free(sheet->name);
    g_free(sheet->title);
    g_array_unref(sheet->columns);
    g_array_unref(sheet->entries);
    g_ptr_array_unref(sheet->notes);
    g_free(sheet);
}

void table_add_column(table *sheet, const char *heading, unit shown_as) {
    table_column column = {g_strdup(heading), shown_as};
    g_array_append_val(sheet->columns, column);
}

table *table_add_columns(table *sheet, const table_column *columns, size_t count) {
    for (size_t i = 0; i < count; i++) {
        table_add_column(sheet, columns[i].heading, columns[i].unit);
    }
    return sheet;
}

static table_entry *last_entry(table *sheet) {
    return &g_array_index(sheet->entries, table_entry, sheet->entries->len - 1);
}

void table_interval(table *sheet, double value, double low, double high) {
    table_entry entry = {.value = value, .low = low, .high = high};
    g_array_append_val(sheet->entries, entry);
}

void table_number(table *sheet, double value) {
    table_interval(sheet, value, NAN, NAN);
}

void table_count(table *sheet, int64_t count) {
    table_number(sheet, (double)count);
    last_entry(sheet)->whole = count;
    last_entry(sheet)->is_whole = true;
}

void table_text(table *sheet, const char *text) {
    table_number(sheet, NAN);
    last_entry(sheet)->text = g_strdup(text);
}

void table_printf(table *sheet, const char *format, ...) {
    table_number(sheet, NAN);
    va_list arguments;
    va_start(arguments, format);
    last_entry(sheet)->text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
}

void table_mark(table *sheet, tone shade, const char *remark) {
    table_entry *entry = last_entry(sheet);
    entry->tone = entry->tone == TONE_BAD ? TONE_BAD : shade;
    if (remark) {
        g_autofree char *before = entry->text;
        entry->text = before ? g_strconcat(before, ", ", remark, NULL) : g_strdup(remark);
    }
}

void table_note(table *sheet, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *note = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (!g_ptr_array_find_with_equal_func(sheet->notes, note, g_str_equal, NULL)) {
        g_ptr_array_add(sheet->notes, g_steal_pointer(&note));
    }
}

size_t table_rows(const table *sheet) {
    return sheet->columns->len ? sheet->entries->len / sheet->columns->len : 0;
}

const table_column *table_column_at(const table *sheet, size_t column) {
    return &g_array_index(sheet->columns, table_column, column);
}

bool table_is_numeric(const table *sheet, size_t column) {
    return table_column_at(sheet, column)->unit > UNIT_PROSE;
}

const table_entry *table_entry_at(const table *sheet, size_t row, size_t column) {
    return &g_array_index(sheet->entries, table_entry, row * sheet->columns->len + column);
}
