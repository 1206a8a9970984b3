/* Another program's benchmark has two times, and its CPU time can grow while its real time stays.
 */
#pragma once

#include "harness/records/results.h"

/* Adds a cell "NAME (cpu_time)" to both runs for each such benchmark whose CPU time is a
 * measurement of its own. Our own runs are left as they are. */
void add_cpu_cells(results *before, results *after);
