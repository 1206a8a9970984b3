#include "figure.h"

#include "fonts.h"
#include "harness/base/build.h"
#include "harness/base/escape.h"
#include "harness/base/files.h"
#include "harness/base/intern.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <jansson.h>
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
    json_t *lengths; /* of each array, by its name */
    int series_count;
    char *next_label; /* of a series that has no rows yet */
    int next_style;
    print_size printed;
};

figure *figure_new(const char *name, const char *script, const char *columns) {
    figure *plot = g_new(figure, 1);
    *plot = (figure){.name = g_strdup(name),
                     .script = g_strdup(script),
                     .data = g_string_new(NULL),
                     .variables = g_string_new(NULL),
                     .lengths = json_object(),
                     .printed = SIZE_PAGE};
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
    json_decref(plot->lengths);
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
        g_string_append(plot->variables, "is_svg ? ");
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

static const char *next_element(figure *plot, const char *array) {
    json_int_t length = json_integer_value(json_object_get(plot->lengths, array)) + 1;
    json_object_set_new(plot->lengths, array, json_integer(length));
    return interned("%s[%d]", array, (int)length);
}

void figure_push_number(figure *plot, const char *array, double value) {
    figure_number(plot, next_element(plot, array), value);
}

void figure_push_text(figure *plot, const char *array, const char *text) {
    set_text(plot, next_element(plot, array), text, shorten);
}

void figure_flag(figure *plot, const char *variable, bool is_set) {
    g_string_append_printf(plot->variables, "%s = %d\n", variable, is_set);
}

void figure_series(figure *plot, const char *label, int style) {
    g_free(plot->next_label);
    plot->next_label = g_strdup(label);
    plot->next_style = style;
}

static void begin_series(figure *plot) {
    g_autofree char *label = g_steal_pointer(&plot->next_label);
    int number = ++plot->series_count;
    figure_push_text(plot, "titles", label);
    g_string_append_printf(plot->variables, "%s = %d\n", next_element(plot, "styles"),
                           plot->next_style);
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

void figure_print_size(figure *plot, print_size size) {
    plot->printed = size;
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

const char *const saved_pictures[] = {"svg", "png", "pdf", NULL};

static char *script_of(const figure *plot, GError **error) {
    g_autoptr(GString) script = g_string_new(NULL);
    g_string_printf(script,
                    "# Run `gnuplot %s.gp` beside %s.dat to draw the SVG, PNG and PDF.\n"
                    "set encoding utf8\nname = \"%s\"\n"
                    "data = exists(\"data_path\") ? data_path : name.\".dat\"\n"
                    "# Of the PNG and PDF, in inches. A height of 0 follows the contents.\n"
                    "print_width = real(%g)\nprint_height = real(%g)\nprint_zoom = real(%g)\n"
                    "series = %d\n",
                    plot->name, plot->name, plot->name, plot->printed.width, plot->printed.height,
                    plot->printed.zoom, plot->series_count);
    const char *array = NULL;
    json_t *length = NULL;
    json_object_foreach(plot->lengths, array, length) {
        g_string_append_printf(script, "array %s[%d]\n", array, (int)json_integer_value(length));
    }
    g_string_append_printf(
        script,
        "\ndo for [picture in exists(\"pictures\") ? pictures : \"svg png pdf\"] {\n"
        "is_svg = strstrt(picture, \"svg\") > 0\nheight = 4.0\n%s",
        plot->variables->str);
    if (!append_script(script, "style", error) || !append_script(script, plot->script, error)) {
        return NULL;
    }
    g_string_append(script, "\nunset output\n}\n");
    return g_string_free(g_steal_pointer(&script), false);
}

bool figure_save(const figure *plot, const GPtrArray *drawn, const char *folder, GError **error) {
    g_autofree char *script = script_of(plot, error);
    bool saved = script && file_save(folder, plot->name, "dat", plot->data->str, error) &&
                 file_save(folder, plot->name, "gp", script, error);
    for (size_t i = 0; saved && saved_pictures[i]; i++) {
        g_autofree char *path = g_strdup_printf("%s/%s.%s", folder, plot->name, saved_pictures[i]);
        if (drawn) {
            saved = picture_write(drawn->pdata[i], path, error);
        } else {
            g_unlink(path);
        }
    }
    return saved;
}

bool picture_write(GBytes *picture, const char *path, GError **error) {
    return file_write_bytes(path, g_bytes_get_data(picture, NULL), g_bytes_get_size(picture),
                            error);
}

/* gnuplot does not notice a write that fails, so its files are in memory. Returns a path to a new
 * one, whose descriptor joins `files`. */
static const char *in_memory(GArray *files, const char *text) {
    int file = memfd_create("figure", MFD_CLOEXEC);
    if (file < 0 || write(file, text, strlen(text)) < 0) {
        return "/nonexistent";
    }
    g_array_append_val(files, file);
    return interned("/proc/%d/fd/%d", getpid(), file);
}

static void close_file(void *file) {
    close(*(int *)file);
}

static bool run_gnuplot(const figure *plot, const char *settings, const char *script,
                        GError **error) {
    const char *command[] = {"gnuplot", "--default-settings", "-e", settings, script, NULL};
    g_autofree char *complaint = NULL;
    g_autoptr(GError) cause = NULL;
    int status = 0;
    if (!g_spawn_sync(NULL, (char **)command, NULL,
                      G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL, NULL,
                      &complaint, &status, &cause)) {
        return fail(error, "cannot draw figures without gnuplot (on Debian, gnuplot-nox): %s",
                    cause->message);
    }
    if (!g_spawn_check_wait_status(status, &cause)) {
        const char *last_line = strrchr(g_strstrip(complaint), '\n');
        return fail(error, "gnuplot could not draw %s: %s", plot->name,
                    last_line    ? last_line + 1
                    : *complaint ? complaint
                                 : cause->message);
    }
    return true;
}

static GBytes *whole_picture(const char *draft, const char *picture, GError **error) {
    enum {
        LAST_BYTES = 16 /* of a picture, which hold its end mark */
    };
    const char *end_mark = strstr(picture, "svg")        ? "</svg>"
                           : g_str_equal(picture, "png") ? "IEND"
                                                         : "%%EOF";
    g_autofree char *bytes = NULL;
    size_t length = 0;
    if (!g_file_get_contents(draft, &bytes, &length, error)) {
        return NULL;
    }
    if (length < LAST_BYTES ||
        !memmem(bytes + length - LAST_BYTES, LAST_BYTES, end_mark, strlen(end_mark))) {
        fail(error, "gnuplot did not draw all of a picture (%s)", picture);
        return NULL;
    }
    return g_bytes_new_take(g_steal_pointer(&bytes), length);
}

GPtrArray *figure_render(const figure *plot, const char *const *pictures, GError **error) {
    g_autofree char *script = script_of(plot, error);
    g_autoptr(GArray) files = g_array_new(false, false, sizeof(int));
    g_array_set_clear_func(files, close_file);
    g_autoptr(GPtrArray) drafts = g_ptr_array_new();
    g_autofree char *names = g_strjoinv(" ", (char **)pictures);
    g_autoptr(GString) settings = g_string_new(NULL);
    g_string_printf(settings, "data_path = '%s'; pictures = '%s'; outputs = '",
                    in_memory(files, plot->data->str), names);
    for (const char *const *picture = pictures; *picture; picture++) {
        g_ptr_array_add(drafts, (char *)in_memory(files, ""));
        g_string_append_printf(settings, " %s", (char *)drafts->pdata[drafts->len - 1]);
    }
    g_string_append(settings, "'; drawn_count = 0");
    if (!script || !run_gnuplot(plot, settings->str, in_memory(files, script), error)) {
        return NULL;
    }
    g_autoptr(GPtrArray) drawn = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    for (guint i = 0; pictures[i]; i++) {
        GBytes *bytes = whole_picture(drafts->pdata[i], pictures[i], error);
        if (!bytes) {
            return NULL;
        }
        g_ptr_array_add(drawn, bytes);
    }
    return g_steal_pointer(&drawn);
}
