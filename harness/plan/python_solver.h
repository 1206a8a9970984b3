/* Solvers that are Python functions, from the text that names them:
 *
 *     [NAME=]py:FILE_OR_MODULE:FUNCTION[@PYTHON]
 *     [NAME=]torch:SOLVER[@PYTHON]
 */
#pragma once

#include "contender.h"

bool names_python_solver(const char *text);

/* Paths are relative to the entrant's folder, if it has one.
 * Fills in all but the invocation, and leaves what it has filled in to the caller even on failure.
 * A py: function is imported once here, so that a mistake is an error and not a run of crashes. */
bool python_solver_read(const char *text, contender *entrant, GError **error);

/* For a solver that names none. */
const char *default_python(void);
