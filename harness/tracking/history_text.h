/* A history as tables and as JSON. */
#pragma once

#include "history.h"

#define NO_STEPS "No lasting change was found.\n"

/* The start of a hash, or a whole label; interned. */
const char *short_commit(const char *commit);
/* How the two differ, such as "compiler: GNU 12 and GNU 13"; interned, and "" if they do not. */
const char *environment_change(const environment *before, const environment *after);

table *history_run_table(const history *past);
/* Where the main line first met each new machine or compiler. */
table *history_environment_table(const history *past);
/* The newest commit of the main line, if it does not build; else NULL. */
const past_run *history_broken_tip(const history *past);
/* Sentences on what the steps cannot show; interned. */
GPtrArray *history_warnings(const history *past);
void history_print_warnings(const history *past);
/* Every step, by commit. */
table *history_step_table(const history *past);
/* The open regressions, worst first. */
table *history_open_table(const history *past);
json_t *history_json(const history *past);
