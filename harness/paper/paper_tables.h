/* The paper's figures, and what the verdicts make of a run, as tables for views. */
#pragma once

#include "harness/views/tidy.h"

/* Adds `papers`, `paper_rows`, `published`, `claims`, `evidence` and `pairings`, for every run. */
void paper_tables_add(tidy *store);
