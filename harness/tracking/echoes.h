/* A commit that changes one cell's time often changes others'. */
#pragma once

#include "steps.h"

/* Appends, as suspects, the faint changes that `trends` have where `steps` has one in time. */
void echoes_add(const GPtrArray *trends, step_rules rules, GArray *steps);
