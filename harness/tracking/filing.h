/* Which commit a separate run is a run of. */
#pragma once

#include "harness/plan/plan.h"
#include "harness/records/results.h"
#include "place.h"
#include "project.h"

typedef struct filing {
    const char *commit, *label; /* as the user gave them; with neither, the run must say */
    const char *repository;     /* where git finds the commit; NULL for here */
} filing;

/* Puts in the plan's context the commit at which the user's own solvers stand, if it has any. */
void filing_note_source(plan *work);

/* A commit that git cannot find is refused if it can only be a revision. Any other is kept as a
 * label, with a warning on standard error. */
bool filing_locate(const results *run, const project *owner, filing under, place *where,
                   GError **error);
