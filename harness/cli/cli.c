#include "cli.h"

#include <unistd.h>

exit_status cli_report(GError *error) {
    fprintf(stderr, "knapbench: %s\n", error->message);
    g_error_free(error);
    return EXIT_BAD_INPUT;
}

bool cli_colour(void) {
    return isatty(STDOUT_FILENO) && !g_getenv("NO_COLOR");
}

table_format cli_table_format(void) {
    return cli_colour() ? TABLE_TERMINAL_COLOUR : TABLE_TERMINAL;
}

void cli_print_table(table *owned, const char *if_empty) {
    g_autoptr(table) sheet = owned;
    g_autofree char *text = table_write(sheet, cli_table_format());
    fputs(table_rows(sheet) > 0 ? text : if_empty, stdout);
}
