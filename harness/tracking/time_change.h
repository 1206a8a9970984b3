/* How a cell's time differs between two records, as the logarithm of new over old. */
#pragma once

#include "harness/records/record.h"

/* From separate runs. The estimate is not finite if a time was too short for the clock. */
shift time_change(const record *before, const record *after);
/* From runs that took turns. Each round gives one value: the median change from a sample of one
 * side to the sample that the other side took in the same turn. */
shift time_change_paired(const record *before, const record *after);

/* Whether a change is too large to need a test: a doubling or a halving, with no overlap. */
bool times_are_far_apart(const record *before, const record *after, double change);
/* What the paired test is made of: the median change in each round. */
GArray *round_changes(const record *before, const record *after);
