#include "figure.h"

#include "fonts.h"
#include "harness/base/build.h"
#include "harness/base/escape.h"
#include "harness/base/files.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <math.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    LONGEST_LABEL = 48
}; /* characters; a longer one would leave no room for the plot */

struct figure {
    char *name;
    char *script;
    GString *data;
    GString *variables;
    int series_count;
    int tic_count;
    char *next_label; /* of a series that has no rows yet */
    int next_style;
    double print_width;
};

figure *figure_new(const char *name, const char *script, const char *columns) {
    figure *plot = g_new(figure, 1);
    *plot = (figure){.name = g_strdup(name),
                     .script = g_strdup(script),
                     .data = g_string_new(NULL),
                     .variables = g_string_new(NULL),
                     .print_width = FIGURE_PAGE_WIDTH};
    g_string_printf(plot->data, "# %s\n", columns);
    return plot;
}

void figure_free(figure *plot) {
    if (!plot) {
        return;
    }
    g_free(plot->name);
    g_free(plot->script);
    g_string_free(plot->data, true);
    g_string_free(plot->variables, true);
    g_free(plot->next_label);
    g_free(plot);
}

/* Keeps both ends, since names often differ only at one. */
static char *shorten(const char *label) {
    char *valid = g_utf8_make_valid(label, -1);
    long length = g_utf8_strlen(valid, -1);
    if (length <= LONGEST_LABEL) {
        return valid;
    }
    g_autofree char *whole = valid;
    g_autofree char *start = g_utf8_substring(whole, 0, LONGEST_LABEL / 2 - 3);
    const char *end = g_utf8_offset_to_pointer(whole, length - LONGEST_LABEL / 2);
    return g_strconcat(start, "...", end, NULL);
}

/* gnuplot copies "&#x" and "]]>" into an SVG as they are, which breaks it. The first is also the
 * way to mend both. */
static char *for_svg(const char *text) {
    GString *out = g_string_new(text);
    g_string_replace(out, "&#x", "&#x26;#x", 0);
    g_string_replace(out, "]]>", "]]&#x3e;", 0);
    return g_string_free(out, false);
}

/* In a PNG or PDF, gnuplot draws a character that no font has as a box larger than the figure. */
static char *for_installed_fonts(const char *text) {
    GString *out = g_string_new(NULL);
    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (fonts_have(character)) {
            g_string_append_unichar(out, character);
        } else {
            g_string_append_printf(out, character > 0xffff ? "\\U%08x" : "\\u%04x", character);
        }
    }
    return g_string_free(out, false);
}

/* `fit` returns a copy that is short enough for its place. */
static void set_text(figure *plot, const char *variable, const char *text,
                     char *(*fit)(const char *)) {
    g_autofree char *line = printable(text);
    g_autofree char *fitted = fit(line);
    g_autofree char *in_svg = for_svg(fitted);
    g_autofree char *drawable = for_installed_fonts(line);
    g_autofree char *elsewhere = fit(drawable);
    g_string_append_printf(plot->variables, "%s = ", variable);
    if (!g_str_equal(in_svg, elsewhere)) {
        g_string_append(plot->variables, "picture eq \"svg\" ? ");
        escape_gnuplot(plot->variables, in_svg);
        g_string_append(plot->variables, " : ");
    }
    escape_gnuplot(plot->variables, elsewhere);
    g_string_append_c(plot->variables, '\n');
}

void figure_text(figure *plot, const char *variable, const char *text) {
    set_text(plot, variable, text, g_strdup);
}

void figure_number(figure *plot, const char *variable, double value) {
    if (isfinite(value)) {
        /* Without a point or an exponent, gnuplot would divide it as an integer. */
        g_string_append_printf(plot->variables, "%s = real(%.15g)\n", variable, value);
    } else {
        g_string_append_printf(plot->variables, "%s = NaN\n", variable);
    }
}

void figure_series(figure *plot, const char *label, int style) {
    g_free(plot->next_label);
    plot->next_label = g_strdup(label);
    plot->next_style = style;
}

static void begin_series(figure *plot) {
    g_autofree char *label = g_steal_pointer(&plot->next_label);
    int number = ++plot->series_count;
    g_autofree char *title = g_strdup_printf("titles[%d]", number);
    set_text(plot, title, label, shorten);
    g_string_append_printf(plot->variables, "styles[%d] = %d\n", number, plot->next_style);
    g_string_append_printf(plot->data, "%s# series %d: ", number > 1 ? "\n\n" : "", number);
    escape_terminal(plot->data, label);
    g_string_append_c(plot->data, '\n');
}

void figure_row(figure *plot, const double *values, size_t count) {
    if (plot->next_label) {
        begin_series(plot);
    }
    for (size_t i = 0; i < count; i++) {
        g_string_append(plot->data, i ? " " : "");
        if (isfinite(values[i])) {
            g_string_append_printf(plot->data, "%.15g", values[i]);
        } else {
            g_string_append(plot->data, "NaN");
        }
    }
    g_string_append_c(plot->data, '\n');
}

void figure_tic(figure *plot, const char *label) {
    g_autofree char *variable = g_strdup_printf("tics[%d]", ++plot->tic_count);
    set_text(plot, variable, label, shorten);
}

void figure_print_width(figure *plot, double inches) {
    plot->print_width = inches;
}

const char *figure_name(const figure *plot) {
    return plot->name;
}

bool figure_is_empty(const figure *plot) {
    return plot->series_count == 0;
}

static bool append_script(GString *out, const char *script, GError **error) {
    g_autofree char *name = g_strdup_printf("plots/%s.gp", script);
    g_autofree char *path = data_path(name);
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, error)) {
        return false;
    }
    g_string_append_printf(out, "\n%s", text);
    return true;
}

enum {
    PICTURES = 3,
    LAST_BYTES = 16 /* of a picture, which hold its end mark */
};

/* In the order of the script. */
static const struct {
    const char *extension, *end_mark;
} pictures[PICTURES] = {{"svg", "</svg>"}, {"png", "IEND"}, {"pdf", "%%EOF"}};

static void remove_pictures(const figure *plot, const char *folder) {
    for (size_t i = 0; i < PICTURES; i++) {
        g_autofree char *path =
            g_strdup_printf("%s/%s.%s", folder, plot->name, pictures[i].extension);
        g_unlink(path);
    }
}

bool figure_save(const figure *plot, const char *folder, GError **error) {
    g_autoptr(GString) script = g_string_new(NULL);
    g_string_printf(
        script,
        "# Run `gnuplot %s.gp` beside %s.dat to draw the SVG, PNG and PDF.\n"
        "set encoding utf8\nname = \"%s\"\ndata = name.\".dat\"\n"
        "print_width = real(%g) # of the PNG and PDF, in inches\nseries = %d\ntic_count = %d\n"
        "array titles[series]\narray styles[series]\narray tics[tic_count + 1]\n"
        "\ndo for [picture in \"svg png pdf\"] {\nwidth = 6.4\nheight = 4.0\n"
        "narrow_height = 2.4\nhas_key = 1\n%s",
        plot->name, plot->name, plot->name, plot->print_width, plot->series_count, plot->tic_count,
        plot->variables->str);
    if (!append_script(script, "style", error) || !append_script(script, plot->script, error)) {
        return false;
    }
    g_string_append(script, "\nunset output\n}\n");
    remove_pictures(plot, folder);
    return file_save(folder, plot->name, "dat", plot->data->str, error) &&
           file_save(folder, plot->name, "gp", script->str, error);
}

/* `drafts` are the paths to draw into. */
static bool run_gnuplot(const figure *plot, const char *folder, char **drafts, GError **error) {
    g_autofree char *outputs =
        g_strdup_printf("outputs = '%s %s %s'", drafts[0], drafts[1], drafts[2]);
    g_autofree char *script = g_strconcat(plot->name, ".gp", NULL);
    char *command[] = {"gnuplot", "--default-settings", "-e", outputs, script, NULL};
    g_autofree char *complaint = NULL;
    g_autoptr(GError) cause = NULL;
    int status = 0;
    if (!g_spawn_sync(folder, command, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL, NULL,
                      NULL, NULL, &complaint, &status, &cause)) {
        return fail(error, "cannot draw figures without gnuplot (on Debian, gnuplot-nox): %s",
                    cause->message);
    }
    if (!g_spawn_check_wait_status(status, &cause)) {
        return fail(error, "gnuplot could not draw %s/%s: %s", folder, script,
                    *g_strstrip(complaint) ? complaint : cause->message);
    }
    return true;
}

static bool keep_picture(const char *draft, const char *path, const char *end_mark,
                         GError **error) {
    g_autofree char *bytes = NULL;
    size_t length = 0;
    if (!g_file_get_contents(draft, &bytes, &length, error)) {
        return false;
    }
    bool is_whole = length >= LAST_BYTES &&
                    memmem(bytes + length - LAST_BYTES, LAST_BYTES, end_mark, strlen(end_mark));
    return is_whole ? file_write_bytes(path, bytes, length, error)
                    : fail(error, "cannot write %s: gnuplot did not draw all of it", path);
}

/* gnuplot does not notice a write that fails, so it draws into memory. */
bool figure_draw(const figure *plot, const char *folder, GError **error) {
    int memory[PICTURES];
    g_auto(GStrv) drafts = g_new0(char *, PICTURES + 1);
    bool drawn = true;
    for (size_t i = 0; i < PICTURES; i++) {
        memory[i] = memfd_create("picture", MFD_CLOEXEC);
        drafts[i] = g_strdup_printf("/proc/%d/fd/%d", getpid(), memory[i]);
        drawn = drawn && (memory[i] >= 0 || fail(error, "cannot draw: %s", g_strerror(errno)));
    }
    drawn = drawn && run_gnuplot(plot, folder, drafts, error);
    for (size_t i = 0; i < PICTURES; i++) {
        g_autofree char *path =
            g_strdup_printf("%s/%s.%s", folder, plot->name, pictures[i].extension);
        drawn = drawn && keep_picture(drafts[i], path, pictures[i].end_mark, error);
        if (memory[i] >= 0) {
            close(memory[i]);
        }
    }
    return drawn;
}
