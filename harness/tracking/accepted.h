/* Which regressions a project's "accepted" entries cover. */
#pragma once

#include "history.h"

/* Marks the open steps that it covers. False if it covers no regression, open or not. */
bool accept_steps(history *past, const acceptance *entry, const char *repository);
