/* What the commands share. Each NAME_command.c in this folder defines `NAME_command`, and the
 * build lists them for main.c. */
#pragma once

#include "generators/error.h"
#include "harness/render/table.h"
#include "options.h"

#include <stdio.h>

typedef enum exit_status {
    EXIT_DONE = 0,
    EXIT_FINDING = 1, /* a regression, or a wrong answer from one of our solvers */
    EXIT_BAD_INPUT = 2,
    EXIT_LIMIT = 3 /* `solve` hit its memory or time limit */
} exit_status;

#define ONE_FILE "name an instance file, or - for standard input; it takes one file"

typedef struct command {
    const char *summary; /* one line for `knapbench --help`; NULL hides the command */
    /* argv[0] is "knapbench NAME". */
    exit_status (*run)(int argc, char **argv);
} command;

/* Prints the error on standard error, frees it and returns EXIT_BAD_INPUT. */
exit_status cli_report(GError *error);

/* Whether standard output may have colour. */
bool cli_colour(void);
table_format cli_table_format(void);
/* Prints the table, or `if_empty` if it has no rows, and frees it. */
void cli_print_table(table *owned, const char *if_empty);
