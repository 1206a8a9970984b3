#pragma once

#include "table.h"

/* A float at a time, since a long table takes megabytes. */
void write_latex(GString *out, const table *sheet);
