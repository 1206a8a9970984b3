/* A pair of cells with "stop_outside" needs only its first few rounds. The rest are spare: they run
 * last, and only while they could still change what the comparison says. */
#pragma once

#include "harness/plan/plan.h"

bool pair_has_only_spare_rounds(const record *result);

/* Sets `settled` on each pair of the contest that is between two spare rounds, if the time is up,
 * or if its ratio of times is surely outside the range that its spec gives and surely not 1. A cell
 * that has nothing left to be paired with is settled too. */
void pairs_settle(const contest *rivals, bool is_late);

/* The cell, or its partner where a pair is about to start and it is that one's turn to go first. */
cell *pair_first_turn(cell *entry);
