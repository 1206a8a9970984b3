#include "viewing.h"

#include "harness/base/escape.h"
#include "harness/paper/paper_tables.h"

#include <string.h>

void print_note(FILE *stream, const char *note) {
    if (note) {
        g_autofree char *shown = printable(note);
        fprintf(stream, "%s\n", shown);
    }
}

tidy *open_runs(char **operands, char **solvers, char **groups, FILE *warnings, GError **error) {
    g_autoptr(tidy) store = tidy_new();
    if (!tidy_read_runs(store, operands, error)) {
        return NULL;
    }
    paper_tables_add(store);
    if (!tidy_choose(store, solvers, groups, error) || !tidy_finish(store, error)) {
        return NULL;
    }
    g_autoptr(GPtrArray) remarks = report_remarks(store, true);
    FOR_EACH(const char, remark, remarks) {
        print_note(warnings, remark);
    }
    return g_steal_pointer(&store);
}

void check_ending(const char *out, const char *const *endings) {
    const char *ending = out ? strrchr(out, '.') : NULL;
    if (!ending || !g_strv_contains(endings, ending)) {
        usage_error("--out takes a file whose name ends in %s, %s or %s", endings[0], endings[1],
                    endings[2]);
    }
}

/* A table's LaTeX label follows the name of its file. */
static json_t *name_of(const char *out) {
    g_autofree char *name = g_path_get_basename(out ? out : "table.");
    *strrchr(name, '.') = '\0';
    g_strcanon(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_", '-');
    return json_sprintf("%.100s", g_ascii_isalnum(*name) ? name : "view");
}

exit_status show_view(char **runs, json_t *object, const char *out, drawing_writer *write) {
    GError *error = NULL;
    json_object_set_new(object, "name", name_of(out));
    g_autoptr(view) asked = view_new(object, &error);
    g_autoptr(tidy) store = asked ? open_runs(runs, NULL, NULL, stderr, &error) : NULL;
    g_autoptr(GArray) drawings = drawings_new();
    if (store && view_draw(store, asked, drawings, &error) && drawings->len == 0) {
        fail(&error, "there is nothing to show: no cell%s has such a value%s",
             asked->where ? " that meets --where" : "",
             asked->relative_to ? ", and a baseline of the same name on the same problem" : "");
    }
    const char *name = NULL;
    json_t *wish = NULL;
    json_object_foreach(store && !error ? asked->unmet : NULL, name, wish) {
        print_note(stderr, interned("Nothing that is shown is called '%s'.", name));
    }
    return !error && write(&g_array_index(drawings, drawing, 0), out, &error) ? EXIT_DONE
                                                                              : cli_report(error);
}
