#include "escape.h"

#include <csv.h>
#include <stdbool.h>
#include <string.h>

/* Includes the marks that reorder the text around them, and what XML cannot hold. */
static bool is_control(gunichar character) {
    return g_unichar_iscntrl(character) || (character >= 0x2028 && character <= 0x202e) ||
           (character >= 0x2066 && character <= 0x2069) || character == 0xfffe ||
           character == 0xffff;
}

static char *spelled_out(const char *text, bool keep_lines) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *out = g_string_new(NULL);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (character == '\n' || character == '\r' || character == '\t') {
            g_string_append_c(out, keep_lines ? *at : ' ');
        } else if (is_control(character)) {
            g_string_append_printf(out, character < 0x100 ? "\\x%02x" : "\\u%04x", character);
        } else {
            g_string_append_unichar(out, character);
        }
    }
    return g_string_free(out, false);
}

char *printable(const char *text) {
    return spelled_out(text, false);
}

void escape_terminal(GString *out, const char *text) {
    g_autofree char *line = printable(text);
    g_string_append(out, line);
}

void escape_markdown(GString *out, const char *text) {
    g_autofree char *line = printable(text);
    for (const char *at = line; *at; at++) {
        /* Not every dialect honours a backslash before these two. */
        if (*at == '<' || *at == '&') {
            g_string_append(out, *at == '<' ? "&lt;" : "&amp;");
            continue;
        }
        if (strchr("\\`*_[]>|~$#", *at)) {
            g_string_append_c(out, '\\');
        }
        g_string_append_c(out, *at);
    }
}

void escape_latex(GString *out, const char *text) {
    static const char *const spelled[128] = {
        ['\\'] = "\\textbackslash{}",
        ['~'] = "\\textasciitilde{}",
        ['^'] = "\\textasciicircum{}",
        ['<'] = "\\textless{}",
        ['>'] = "\\textgreater{}",
        ['|'] = "\\textbar{}",
        /* The usual commands for these two take them from a bitmap font. */
        ['`'] = "{\\`{}}",
        ['$'] = "{\\char36}",
        ['"'] = "{\\char34}",
        /* These would be taken as arguments of the \\ that ends the row before. */
        ['['] = "{[}",
        [']'] = "{]}",
        ['*'] = "{*}",
    };
    g_autofree char *line = printable(text);
    for (const char *at = line; *at; at++) {
        unsigned char byte = (unsigned char)*at;
        if (byte < G_N_ELEMENTS(spelled) && spelled[byte]) {
            g_string_append(out, spelled[byte]);
        } else if (strchr("#%&_{}", byte)) {
            g_string_append_printf(out, "\\%c", byte);
        } else if (strchr("-',", byte) && at[1] == *at) {
            g_string_append_printf(out, "%c{}", byte); /* no ligature */
        } else {
            g_string_append_c(out, *at);
        }
    }
}

static void append_markup(GString *out, const char *text, bool keep_lines) {
    g_autofree char *clean = spelled_out(text, keep_lines);
    g_autofree char *markup = g_markup_escape_text(clean, -1);
    g_string_append(out, markup);
}

void escape_html(GString *out, const char *text) {
    append_markup(out, text, false);
}

void escape_html_preformatted(GString *out, const char *text) {
    append_markup(out, text, true);
}

void escape_csv(GString *out, const char *text) {
    g_autofree char *clean = spelled_out(text, true);
    char first = clean[strspn(clean, " \t\r\n")];
    g_autofree char *field = g_strconcat(first && strchr("=+-@", first) ? "'" : "", clean, NULL);
    size_t start = out->len;
    size_t size = csv_write(NULL, 0, field, strlen(field));
    g_string_set_size(out, start + size);
    csv_write(out->str + start, size, field, strlen(field));
}

void escape_gnuplot(GString *out, const char *text) {
    g_autofree char *line = printable(text);
    g_string_append_c(out, '"');
    bool plain = true;
    for (const char *at = line; *at; at++) {
        /* gnuplot would read a digit as the fourth of the escape before it. */
        plain = g_ascii_isdigit(*at) ? plain : g_ascii_isalpha(*at) || strchr(" .,:=()/+-_", *at);
        if (plain) {
            g_string_append_c(out, *at);
        } else {
            g_string_append_printf(out, "\\%03o", (unsigned char)*at);
        }
    }
    g_string_append_c(out, '"');
}

size_t text_width(const char *text) {
    size_t width = 0;
    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        width += g_unichar_iszerowidth(character) ? 0 : g_unichar_iswide(character) ? 2 : 1;
    }
    return width;
}
