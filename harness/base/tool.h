/* Running git and the build tools. No shell sees the arguments. */
#pragma once

#include "generators/error.h"

/* Runs a command in `folder`, or here if that is NULL, and returns what it printed, trimmed. If it
 * fails, returns NULL, and the error holds the end of what it printed. */
char *tool_output(const char *folder, const char *const *arguments, GError **error);
#define TOOL_OUTPUT(folder, error, ...)                                                            \
    tool_output(folder, (const char *[]){__VA_ARGS__, NULL}, error)

/* The same, for a command whose output is of no use. */
bool tool_run(const char *folder, const char *const *arguments, GError **error);
#define TOOL_RUN(folder, error, ...) tool_run(folder, (const char *[]){__VA_ARGS__, NULL}, error)

/* The lines that a command prints; none if it fails. */
char **tool_lines(const char *folder, const char *const *arguments);
#define TOOL_LINES(folder, ...) tool_lines(folder, (const char *[]){__VA_ARGS__, NULL})

/* The full hash of a revision of the repository that holds `folder`. */
char *git_resolve(const char *folder, const char *revision, GError **error);
