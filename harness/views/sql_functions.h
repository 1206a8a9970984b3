/* The functions that a view's SQL has beside SQLite's own. docs/views.md lists them. */
#pragma once

#include <sqlite3.h>

void sql_functions_add(sqlite3 *database);
