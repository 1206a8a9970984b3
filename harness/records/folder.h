/* A run's folder: one writer at a time, and never two different runs in it. */
#pragma once

#include "results.h"

/* Creates the folder and locks it until the program ends. */
bool folder_claim(const char *folder, GError **error);

/* Fails where folder_claim would, but creates nothing. */
bool folder_check(const char *folder, GError **error);

bool folder_has_run(const char *folder);
/* Whether a run or its report put this file or folder in the folder of a run. */
bool folder_entry_is_of_run(const char *folder, const char *name);

/* Stores the folder's run, and moves its report, to FOLDER.1 or the next number that is free, so
 * that it may be replaced. Returns that name; NULL on error. */
char *folder_set_aside(const char *folder, const results *run, GError **error);

/* Fails if two runs' records must not be mixed. The error's message follows "it was run". */
bool results_check_same_run(const results *run, const results *other, bool any_machine,
                            GError **error);
/* Fails if any cell has rounds left. */
bool results_check_finished(const results *run, GError **error);
