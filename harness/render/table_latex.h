#pragma once

#include "table.h"

#include <stdio.h>

/* A float at a time, since a long table takes megabytes. */
void write_latex(FILE *out, const table *sheet);
