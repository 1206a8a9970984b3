#include "exhibit.h"

#include "harness/base/escape.h"

#include <stdio.h>

void exhibit_print(const table *sheet, table_format format) {
    g_autofree char *text = table_write(sheet, format);
    fputs(text, stdout);
    fflush(stdout);
}

bool exhibit_save(const table *sheet, const figure *plot, const char *folder, GError **error) {
    const char *name = figure_name(plot);
    g_autoptr(GError) undrawn = NULL;
    g_autoptr(GPtrArray) drawn = figure_render(plot, saved_pictures, &undrawn);
    bool saved = table_save(sheet, folder, name, error) &&
                 figure_save(plot, drawn, folder, error) &&
                 (drawn || fail(error, "%s", undrawn->message));
    if (saved) {
        g_autofree char *shown = printable(folder);
        fprintf(stderr, "Wrote %s/%s.{svg,png,pdf,csv,md,tex}\n", shown, name);
    }
    return saved;
}
