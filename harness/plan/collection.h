/* A folder of instance files, with their classes and known optima. docs/suites.md has the rules. */
#pragma once

#include "plan.h"

bool plan_add_collection(plan *work, const char *folder, GError **error);
