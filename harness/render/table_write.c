/* The ways to write a table; LaTeX is in table_latex.c. */
#include "format.h"
#include "harness/base/escape.h"
#include "harness/base/files.h"
#include "table_latex.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

typedef void escaper(GString *out, const char *text);

static bool is_empty(const table_entry *entry) {
    return isnan(entry->value) && !(entry->text && *entry->text);
}

static bool has_interval(const table_entry *entry) {
    return !isnan(entry->low) && !isnan(entry->high);
}

/* "[1.2, 1.4]" after "1.3 ms": the ends drop a unit that both share with the value. */
static char *interval_text(unit shown_as, const table_entry *entry) {
    formatted value = format_in(shown_as, entry->value);
    formatted low = format_in(shown_as, entry->low);
    formatted high = format_in(shown_as, entry->high);
    const char *number = "0123456789+-.,e";
    const char *suffix = value.text + strspn(value.text, number);
    char *low_suffix = low.text + strspn(low.text, number);
    char *high_suffix = high.text + strspn(high.text, number);
    if (g_str_equal(suffix, low_suffix) && g_str_equal(suffix, high_suffix)) {
        *low_suffix = *high_suffix = '\0';
    }
    return g_strdup_printf("[%s, %s]", low.text, high.text);
}

GStrv table_entry_parts(const table *sheet, size_t row, size_t column) {
    const table_entry *entry = table_entry_at(sheet, row, column);
    unit shown_as = table_column_at(sheet, column)->unit;
    GStrv parts = g_new0(char *, 4);
    if (isnan(entry->value)) {
        parts[0] = g_strdup(entry->text ? entry->text : table_is_numeric(sheet, column) ? "-" : "");
        return parts;
    }
    bool exact = entry->is_whole && shown_as <= UNIT_COUNT;
    char **next = parts;
    *next++ =
        g_strdup((exact ? format_count(entry->whole) : format_in(shown_as, entry->value)).text);
    if (has_interval(entry)) {
        *next++ = interval_text(shown_as, entry);
    }
    *next = entry->text ? g_strdup_printf("(%s)", entry->text) : NULL;
    return parts;
}

/* What follows a number goes between `open` and `close`. */
static void append_entry(GString *out, const table *sheet, size_t row, size_t column,
                         escaper *escape, const char *open, const char *close) {
    g_auto(GStrv) parts = table_entry_parts(sheet, row, column);
    escape(out, parts[0]);
    for (char **part = parts + 1; *part; part++) {
        g_string_append(out, open);
        escape(out, *part);
        g_string_append(out, close);
    }
}

static void append_between(GString *out, const char *open, escaper *escape, const char *text,
                           const char *close) {
    if (text) {
        g_string_append(out, open);
        escape(out, text);
        g_string_append(out, close);
    }
}

static void append_notes(GString *out, const table *sheet, const char *open, escaper *escape,
                         const char *close) {
    for (size_t i = 0; i < sheet->notes->len; i++) {
        append_between(out, open, escape, sheet->notes->pdata[i], close);
    }
}

/* Line 0 is the headings. */
static char *line_text(const table *sheet, size_t line, size_t column, escaper *escape) {
    GString *text = g_string_new(NULL);
    if (line == 0) {
        escape(text, table_column_at(sheet, column)->heading);
    } else {
        append_entry(text, sheet, line - 1, column, escape, " ", "");
    }
    return g_string_free(text, false);
}

static size_t *column_widths(const table *sheet, escaper *escape) {
    enum {
        WIDEST = 100
    }; /* one long name must not pad every row */
    size_t *widths = g_new0(size_t, sheet->columns->len);
    for (size_t line = 0; line <= table_rows(sheet); line++) {
        for (size_t column = 0; column < sheet->columns->len; column++) {
            g_autofree char *text = line_text(sheet, line, column, escape);
            size_t width = text_width(text);
            widths[column] = width > WIDEST ? widths[column] : MAX(widths[column], width);
        }
    }
    return widths;
}

static void append_padded(GString *out, const char *text, size_t width, bool right) {
    int padding = MAX((int)width - (int)text_width(text), 0);
    g_string_append_printf(out, "%*s%s%*s", right ? padding : 0, "", text, right ? 0 : padding, "");
}

static void write_terminal(GString *out, const table *sheet, bool colour) {
    static const char *const colours[] = {
        [TONE_GOOD] = "\033[32m", [TONE_BAD] = "\033[31m", [TONE_MUTED] = "\033[2m"};
    g_autofree size_t *widths = column_widths(sheet, escape_terminal);
    append_between(out, "", escape_terminal, sheet->title, "\n");
    for (size_t line = 0; line <= table_rows(sheet); line++) {
        for (size_t column = 0; column < sheet->columns->len; column++) {
            g_autofree char *text = line_text(sheet, line, column, escape_terminal);
            tone shade =
                colour && line ? table_entry_at(sheet, line - 1, column)->tone : TONE_PLAIN;
            g_string_append_printf(out, "%s%s", column ? "  " : "", shade ? colours[shade] : "");
            append_padded(out, text, widths[column], table_is_numeric(sheet, column));
            g_string_append(out, shade ? "\033[0m" : "");
        }
        while (out->len && out->str[out->len - 1] == ' ') {
            g_string_truncate(out, out->len - 1);
        }
        g_string_append_c(out, '\n');
    }
    append_notes(out, sheet, "", escape_terminal, "\n");
}

static void write_markdown(GString *out, const table *sheet) {
    g_autofree size_t *widths = column_widths(sheet, escape_markdown);
    append_between(out, "**", escape_markdown, sheet->title, "**\n\n");
    for (size_t line = 0; line <= table_rows(sheet); line++) {
        for (size_t column = 0; column < sheet->columns->len; column++) {
            g_autofree char *text = line_text(sheet, line, column, escape_markdown);
            g_string_append(out, column ? " | " : "| ");
            append_padded(out, text, widths[column], table_is_numeric(sheet, column));
        }
        g_string_append(out, " |\n");
        for (size_t column = 0; line == 0 && column < sheet->columns->len; column++) {
            g_autofree char *rule = g_strnfill(widths[column] + 1, '-');
            g_string_append_printf(out, "|%s%c", rule, table_is_numeric(sheet, column) ? ':' : '-');
        }
        g_string_append(out, line == 0 ? "|\n" : "");
    }
    append_notes(out, sheet, "\n", escape_markdown, "\n");
}

typedef struct csv_layout {
    bool interval;
    bool words;
} csv_layout;

static void append_csv_heading(GString *out, const table_column *column, csv_layout layout) {
    static const char *const units[UNIT_RATIO + 1] = {
        [UNIT_SECONDS] = " (s)",     [UNIT_BYTES] = " (bytes)",  [UNIT_BINARY] = " (bytes)",
        [UNIT_PERCENT] = " (share)", [UNIT_CHANGE] = " (share)",
    };
    const char *suffixes[] = {units[column->unit] ? units[column->unit] : "",
                              layout.interval ? " low" : NULL, layout.interval ? " high" : NULL,
                              layout.words ? " note" : NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++) {
        if (suffixes[i]) {
            g_autofree char *heading = g_strconcat(column->heading, suffixes[i], NULL);
            append_between(out, i ? "," : "", escape_csv, heading, "");
        }
    }
}

static void append_csv_entry(GString *out, const table_entry *entry, csv_layout layout) {
    if (entry->is_whole) {
        g_string_append_printf(out, "%" PRId64, entry->whole);
    } else {
        g_string_append(out, format_unrounded(entry->value).text);
    }
    for (int end = 0; layout.interval && end < 2; end++) {
        g_string_append_printf(out, ",%s", format_unrounded(end ? entry->high : entry->low).text);
    }
    g_string_append(out, layout.words ? "," : "");
    append_between(out, "", escape_csv, entry->text, "");
}

static void write_csv(GString *out, const table *sheet) {
    g_autofree csv_layout *layouts = g_new0(csv_layout, sheet->columns->len);
    for (size_t column = 0; column < sheet->columns->len; column++) {
        for (size_t row = 0; row < table_rows(sheet); row++) {
            const table_entry *entry = table_entry_at(sheet, row, column);
            layouts[column].interval |= has_interval(entry);
            layouts[column].words |=
                entry->text && (table_is_numeric(sheet, column) || !isnan(entry->value));
        }
        g_string_append(out, column ? "," : "");
        append_csv_heading(out, table_column_at(sheet, column), layouts[column]);
    }
    for (size_t row = 0; row < table_rows(sheet); row++) {
        for (size_t column = 0; column < sheet->columns->len; column++) {
            g_string_append_c(out, column ? ',' : '\n');
            append_csv_entry(out, table_entry_at(sheet, row, column), layouts[column]);
        }
    }
    g_string_append_c(out, '\n');
}

static void open_html_entry(GString *out, const char *tag, unit shown_as, tone shade) {
    static const char *const tones[] = {"", " good", " bad", " muted"};
    const char *kind = shown_as == UNIT_TEXT ? "text" : shown_as == UNIT_PROSE ? "prose" : "num";
    g_string_append_printf(out, "<%s class=\"%s%s\"", tag, kind, tones[shade]);
}

/* On a phone, each row of a short table is a card, whose entries repeat their headings. */
static void write_html(GString *out, const table *sheet) {
    enum {
        MOST_CARDS = 60
    };
    bool has_cards = table_rows(sheet) <= MOST_CARDS;
    append_between(out, "<h3>", escape_html, sheet->title, "</h3>\n");
    g_string_append_printf(out, "<div class=\"scroll%s\" tabindex=\"0\"><table>\n<thead><tr>",
                           has_cards ? " cards" : "");
    for (size_t column = 0; column < sheet->columns->len; column++) {
        open_html_entry(out, "th", table_column_at(sheet, column)->unit, TONE_PLAIN);
        append_between(out, ">", escape_html, table_column_at(sheet, column)->heading, "</th>");
    }
    g_string_append(out, "</tr></thead>\n<tbody>\n");
    for (size_t row = 0; row < table_rows(sheet); row++) {
        g_string_append(out, "<tr>");
        for (size_t column = 0; column < sheet->columns->len; column++) {
            open_html_entry(out, "td", table_column_at(sheet, column)->unit,
                            table_entry_at(sheet, row, column)->tone);
            append_between(out, " data-heading=\"", escape_html,
                           has_cards && !is_empty(table_entry_at(sheet, row, column))
                               ? table_column_at(sheet, column)->heading
                               : NULL,
                           "\"");
            g_string_append_c(out, '>');
            append_entry(out, sheet, row, column, escape_html, " <small>", "</small>");
            g_string_append(out, "</td>");
        }
        g_string_append(out, "</tr>\n");
    }
    g_string_append(out, "</tbody></table></div>\n");
    append_notes(out, sheet, "<p class=\"note\">", escape_html, "</p>\n");
}

static bool is_empty_column(const table *sheet, size_t column) {
    bool all_empty = table_rows(sheet) > 0 && column > 0;
    for (size_t row = 0; all_empty && row < table_rows(sheet); row++) {
        all_empty = is_empty(table_entry_at(sheet, row, column));
    }
    return all_empty;
}

/* It borrows from `sheet`, and keeps its columns and entries in the two arrays. */
static table without_empty_columns(const table *sheet, GArray *columns, GArray *entries) {
    table shown = *sheet;
    g_autofree bool *is_kept = g_new(bool, sheet->columns->len);
    for (size_t column = 0; column < sheet->columns->len; column++) {
        is_kept[column] = !is_empty_column(sheet, column);
        g_array_append_vals(columns, table_column_at(sheet, column), is_kept[column]);
        shown.key_columns -= column < sheet->key_columns && !is_kept[column];
    }
    for (size_t i = 0; i < sheet->entries->len; i++) {
        g_array_append_vals(entries, table_entry_at(sheet, 0, i), is_kept[i % sheet->columns->len]);
    }
    shown.columns = columns;
    shown.entries = entries;
    return shown;
}

char *table_write(const table *whole, table_format format) {
    g_assert(whole->entries->len == table_rows(whole) * whole->columns->len);
    g_autoptr(GArray) columns = g_array_new(false, false, sizeof(table_column));
    g_autoptr(GArray) entries = g_array_new(false, false, sizeof(table_entry));
    const table shown = without_empty_columns(whole, columns, entries);
    const table *sheet = &shown;
    GString *out = g_string_new(NULL);
    switch (format) {
    case TABLE_TERMINAL:
    case TABLE_TERMINAL_COLOUR:
        write_terminal(out, sheet, format == TABLE_TERMINAL_COLOUR);
        break;
    case TABLE_MARKDOWN:
        write_markdown(out, sheet);
        break;
    case TABLE_CSV:
        write_csv(out, whole);
        break;
    case TABLE_LATEX:
        write_latex(out, sheet);
        break;
    case TABLE_HTML:
        write_html(out, sheet);
        break;
    }
    return g_string_free(out, false);
}

bool table_save(const table *sheet, const char *folder, const char *name, GError **error) {
    static const struct {
        table_format format;
        const char *extension;
    } files[] = {{TABLE_MARKDOWN, "md"}, {TABLE_CSV, "csv"}, {TABLE_LATEX, "tex"}};
    bool saved = true;
    for (size_t i = 0; saved && i < G_N_ELEMENTS(files); i++) {
        g_autofree char *text = table_write(sheet, files[i].format);
        saved = file_save(folder, name, files[i].extension, text, error);
    }
    return saved;
}
