/* A table for a two-column paper, always in 8-point type. Widths are estimated for Computer Modern,
 * which is wider than Times or Libertine. Text is wrapped as little as will fit. A table that still
 * does not fit is cut into panels of columns, each of which repeats the key columns, and one that
 * is too tall for a page goes on in further floats. */
#include "table_latex.h"

#include "harness/base/each.h"
#include "harness/base/escape.h"
#include "harness/base/intern.h"

#include <math.h>
#include <string.h>

/* In points. The first two are those of \documentclass[twocolumn]{article}; ACM's and IEEE's are
 * wider. */
static const double COLUMN = 229, PAGE = 469;
static const double ONE_COLUMN = 345; /* of \documentclass{article} */
static const double WIDE_FLOAT = 400; /* a width that is asked for above this takes both columns */
static const double INCH = 72.27, EM = 8.5, LINE = 9.5;
static const double GAP = 7;            /* between columns */
static const double LONGEST_WORD = 130; /* a longer one may be broken anywhere */
static const double NARROWEST_PROSE = 100;

enum {
    LINES_IN_FLOAT = 40,
    LINES_FOR_NOTES = 4, /* beyond those */
    LINES_FOR_CAPTION = 4,
    FLOATS_IN_WAITING = 12 /* LaTeX stops when too many wait for a page */
};

typedef struct layout {
    bool wide;      /* across both columns */
    bool stacked;   /* an interval or a remark goes under its number */
    double wrap_at; /* text that is wider is wrapped */
} layout;

static const layout unwrapped[] = {{false, false, 229}, {false, true, 229}, {true, false, 469}};
static const double MOST_WRAP = 300, LEAST_WRAP = 50;

static double character_width(gunichar character) {
    static const struct {
        const char *characters;
        double width;
    } widths[] = {{"il.,:;'![]|", 2.4},    {" fj", 2.9},         {"Irst()-", 3.4}, {"cez", 3.8},
                  {"0123456789ago/", 4.3}, {"bdhknpquvxy", 4.8}, {"m%", 7.1},      {"MW", 8.8}};
    if (character > 0xff) {
        return 42; /* it may be spelled out, as [U+6A21] */
    }
    for (size_t i = 0; character < 0x80 && i < G_N_ELEMENTS(widths); i++) {
        if (strchr(widths[i].characters, (int)character)) {
            return widths[i].width;
        }
    }
    return 6.7;
}

static double printed_width(const char *text) {
    double width = 0;
    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        width += character_width(g_utf8_get_char(at));
    }
    return width;
}

static double widest_word(const char *text) {
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    double widest = 0;
    for (char **word = words; *word; word++) {
        widest = fmax(widest, printed_width(*word));
    }
    return fmin(widest, LONGEST_WORD);
}

/* The lines of one entry before any is wrapped. Row 0 is the headings. */
static GStrv entry_lines(const table *sheet, size_t row, size_t column, bool stacked) {
    g_auto(GStrv) parts = row ? table_entry_parts(sheet, row - 1, column) : NULL;
    char *heading[] = {table_column_at(sheet, column)->heading, NULL};
    g_autofree char *joined = g_strjoinv(" ", row ? parts : heading);
    char *one_line[] = {joined, NULL};
    GStrv lines = g_strdupv(row && stacked ? parts : one_line);
    for (char **line = lines; *line; line++) {
        g_autofree char *raw = *line;
        *line = printable(raw);
    }
    return lines;
}

static double column_width(const table *sheet, size_t column, layout shape) {
    bool prose = table_column_at(sheet, column)->unit == UNIT_PROSE;
    double wrap_at = fmax(shape.wrap_at, prose ? NARROWEST_PROSE : 0);
    double width = 1;
    for (size_t row = 0; row <= table_rows(sheet); row++) {
        g_auto(GStrv) lines = entry_lines(sheet, row, column, shape.stacked);
        for (char **line = lines; *line; line++) {
            /* A heading may take three lines or so. */
            double wanted = printed_width(*line) / (row ? 1 : 2.5);
            width = fmax(width, fmax(widest_word(*line), fmin(wanted, wrap_at)));
        }
    }
    return ceil(width);
}

typedef struct writer {
    const table *sheet;
    layout shape;
    double *widths;
    GString *out;
    double widest; /* that a panel may be */
    const char *label;
    int floats;
    int lines, most_lines; /* in the open float */
} writer;

static bool try_layout(writer *to, layout shape) {
    double total = -GAP;
    for (size_t column = 0; column < to->sheet->columns->len; column++) {
        to->widths[column] = column_width(to->sheet, column, shape);
        total += to->widths[column] + GAP;
    }
    bool is_set = to->sheet->latex.width > 0;
    to->shape = shape;
    to->shape.wide = is_set ? to->widest > WIDE_FLOAT : shape.wide;
    return total <= (is_set || shape.wide ? to->widest : COLUMN);
}

static void choose_layout(writer *to) {
    for (size_t i = 0; i < G_N_ELEMENTS(unwrapped); i++) {
        if (try_layout(to, unwrapped[i])) {
            return;
        }
    }
    double fits = LEAST_WRAP;
    double fails = MOST_WRAP;
    while (fails - fits > GAP / 2) {
        double middle = (fits + fails) / 2;
        *(try_layout(to, (layout){true, true, middle}) ? &fits : &fails) = middle;
    }
    try_layout(to, (layout){true, true, fits});
}

/* The key columns, then those from `first` up to but not including `end`. */
typedef struct panel {
    size_t first, end;
} panel;

static bool is_in_panel(const writer *to, panel part, size_t column) {
    return column < to->sheet->key_columns || column >= part.first;
}

static panel panel_from(const writer *to, size_t first) {
    panel part = {first, 0};
    for (double total = -GAP; part.end < to->sheet->columns->len; part.end++) {
        total += is_in_panel(to, part, part.end) ? to->widths[part.end] + GAP : 0;
        if (total > to->widest && part.end > MAX(first, to->sheet->key_columns)) {
            break;
        }
    }
    return part;
}

static void append_breakable(GString *out, const char *text, double width) {
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    for (char **word = words; *word; word++) {
        if (word > words) {
            size_t before = strlen(word[-1]);
            bool is_unit =
                before && before < 6 && g_ascii_isdigit(word[-1][before - 1]) && strlen(*word) < 5;
            g_string_append_c(out, is_unit ? '~' : ' ');
        }
        if (printed_width(*word) <= width) {
            escape_latex(out, *word);
            continue;
        }
        for (const char *at = *word; *at; at = g_utf8_next_char(at)) {
            g_autofree char *character = g_utf8_substring(at, 0, 1);
            g_string_append(out, at == *word ? "" : "\\allowbreak ");
            escape_latex(out, character);
        }
    }
}

/* Returns about how many lines it takes. */
static int append_entry(const writer *to, GString *out, size_t row, size_t column) {
    g_auto(GStrv) lines = entry_lines(to->sheet, row, column, to->shape.stacked);
    double width = to->widths[column];
    if (!lines[1] && printed_width(lines[0]) <= width) {
        escape_latex(out, lines[0]);
        return 1;
    }
    g_string_append_printf(out, "\\parbox[%c]{%.2fem}{\\ragged%s\\strut ", row ? 't' : 'b',
                           width / EM, table_is_numeric(to->sheet, column) ? "left" : "right");
    int count = 0;
    for (char **line = lines; *line; line++) {
        g_string_append(out, line == lines ? "" : "\\\\ ");
        append_breakable(out, *line, width);
        double share = printed_width(*line) / width;
        count += share <= 1 ? 1 : (int)ceil(share * 1.15);
    }
    g_string_append(out, "\\strut}");
    return count;
}

static int append_row(const writer *to, GString *out, panel part, size_t row) {
    int lines = 1;
    for (size_t column = 0; column < part.end; column++) {
        if (is_in_panel(to, part, column)) {
            g_string_append(out, column ? " & " : "");
            int count = append_entry(to, out, row, column);
            lines = MAX(lines, count);
        }
    }
    g_string_append(out, row && lines > 1 ? " \\\\ \\noalign{\\vskip2pt}\n" : " \\\\\n");
    return lines;
}

static void open_tabular(writer *to, panel part) {
    g_string_append(to->out, "\\begin{tabular}{@{}");
    for (size_t column = 0; column < part.end; column++) {
        if (is_in_panel(to, part, column)) {
            g_string_append_c(to->out, table_is_numeric(to->sheet, column) ? 'r' : 'l');
        }
    }
    g_string_append(to->out, "@{}}\n\\toprule\n");
    to->lines += append_row(to, to->out, part, 0) + 2;
    g_string_append(to->out, "\\midrule\n");
}

static void close_tabular(writer *to) {
    g_string_append(to->out, "\\bottomrule\n\\end{tabular}}\\par\\medskip\n");
}

/* pdfLaTeX stops at a character that it has no glyph for. This makes it print the code point,
 * and changes nothing where the engine or a package knows the character. */
static void append_glyph_fallbacks(GString *out, const char *latex) {
    /* Without T1 fonts, an ogonek is dropped and a letter such as a thorn is a question mark. */
    g_string_append(out, "\\def\\TextSymbolUnavailable#1{\\ifx#1\\k\\else?\\fi}%\n");
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (const char *at = latex; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (character > 0xff && g_hash_table_add(seen, GUINT_TO_POINTER(character))) {
            g_string_append_printf(out,
                                   "\\expandafter\\providecommand\\csname "
                                   "u8:\\detokenize{%.*s}\\endcsname{[U+%X]}%%\n",
                                   (int)(g_utf8_next_char(at) - at), at, character);
        }
    }
}

static void open_float(writer *to) {
    const table *sheet = to->sheet;
    if (to->floats++ == 0) {
        /* The list of tables is outside this float, where the fallbacks do not reach. */
        g_string_append_printf(to->out, "\\caption[%s]{", sheet->name);
        escape_latex(to->out, sheet->title ? sheet->title : "");
        g_string_append_printf(to->out, "}\n\\label{%s}\n", to->label);
    } else {
        g_string_append_printf(to->out, "\\tablename~\\ref{%s}, continued\\par\n", to->label);
    }
    g_string_append_printf(
        to->out, "\\fontsize{8}{9.5}\\selectfont\\setlength\\tabcolsep{%gpt}\\smallskip\n",
        GAP / 2);
    to->lines = 0;
}

/* Moves what has been written to `file`, after what it needs. */
static void flush(writer *to, GString *file) {
    g_string_append(file, "\\providecommand\\toprule{\\hline}\\providecommand\\midrule{\\hline}"
                          "\\providecommand\\bottomrule{\\hline}%\n");
    /* As text, these two would come from a bitmap font, which publishers refuse. */
    g_string_replace(to->out, "µ", "$\\mu$", 0);
    g_string_replace(to->out, "×", "$\\times$", 0);
    append_glyph_fallbacks(file, to->out->str);
    g_string_append(file, to->out->str);
    g_string_truncate(to->out, 0);
}

static void close_float(writer *to, GString *file) {
    const char *kind = to->shape.wide ? "table*" : "table";
    g_string_append_printf(file, "\\begin{%s}\n\\centering\n", kind);
    flush(to, file);
    g_string_append_printf(file, "\\end{%s}\n%s", kind,
                           to->floats % FLOATS_IN_WAITING ? "" : "\\clearpage\n");
}

static void append_panel(writer *to, GString *file, panel part) {
    bool is_open = false;
    for (size_t row = 1; row <= table_rows(to->sheet); row++) {
        g_autoptr(GString) text = g_string_new(NULL);
        int lines = append_row(to, text, part, row);
        if (to->lines && to->lines + lines > to->most_lines) {
            if (is_open) {
                close_tabular(to);
            }
            close_float(to, file);
            open_float(to);
            is_open = false;
        }
        if (!is_open) {
            /* In this box, a table that is wider than the text reaches into both margins. */
            g_string_append(to->out, "\\makebox[\\linewidth]{%\n");
            open_tabular(to, part);
            is_open = true;
        }
        g_string_append(to->out, text->str);
        to->lines += lines;
    }
    if (is_open) {
        close_tabular(to);
    }
}

/* It takes the document's type size, and may stand inside a box. Its notes are comments. */
static void write_bare(writer *to, GString *file) {
    panel whole = {0, to->sheet->columns->len};
    open_tabular(to, whole);
    for (size_t row = 1; row <= table_rows(to->sheet); row++) {
        append_row(to, to->out, whole, row);
    }
    g_string_append(to->out, "\\bottomrule\n\\end{tabular}%\n");
    flush(to, file);
    FOR_EACH(const char, note, to->sheet->notes) {
        g_autofree char *line = printable(note);
        g_string_append_printf(file, "%% %s\n", line);
    }
}

void write_latex(GString *out, const table *sheet) {
    g_autofree double *widths = g_new0(double, sheet->columns->len);
    g_autoptr(GString) body = g_string_new(NULL);
    writer to = {.sheet = sheet,
                 .widths = widths,
                 .out = body,
                 .widest = sheet->latex.width > 0 ? sheet->latex.width * INCH : PAGE,
                 .most_lines = sheet->latex.height > 0 ? (int)(sheet->latex.height * INCH / LINE) -
                                                             LINES_FOR_CAPTION - LINES_FOR_NOTES
                                                       : LINES_IN_FLOAT,
                 .label =
                     sheet->latex.label ? sheet->latex.label : interned("tab:%s", sheet->name)};
    choose_layout(&to);
    g_string_append(out, "% Best with the packages booktabs and [T1]fontenc.\n");
    if (sheet->latex.is_bare) {
        write_bare(&to, out);
        return;
    }
    /* Beamer has no table*. */
    g_string_append(
        out, to.shape.wide
                 ? "\\ifdefined\\framesubtitle\\expandafter\\let\\csname table*\\endcsname\\table"
                   "\\expandafter\\let\\csname endtable*\\endcsname\\endtable\\fi\n"
                 : "");
    open_float(&to);
    for (panel part = {0}; part.end < sheet->columns->len;) {
        part = panel_from(&to, part.end);
        append_panel(&to, out, part);
    }
    for (size_t i = 0; i < sheet->notes->len; i++) {
        g_autofree char *note = printable(sheet->notes->pdata[i]);
        int lines = (int)ceil(printed_width(note) / (to.shape.wide ? ONE_COLUMN : COLUMN));
        if (to.lines + lines > to.most_lines + LINES_FOR_NOTES) {
            close_float(&to, out);
            open_float(&to);
        }
        to.lines += lines;
        g_string_append(body, "\\raggedright ");
        escape_latex(body, note);
        g_string_append(body, "\\par\n");
    }
    close_float(&to, out);
}
