/* Sizes the paper's tables for this machine's memory and a time budget. */
#pragma once

#include "harness/plan/suite.h"

/* Puts the groups for those tables at the front of `groups`, a suite's list, and notes them in the
 * plan's context. The study's context is a paper_file. A run that is being resumed gets the groups
 * that it had. */
bool add_sized_groups(study published, plan *work, json_t *groups, const char *folder,
                      GError **error);
