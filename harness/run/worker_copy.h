/* Workers that each run a private copy of their program.
 *
 * All processes of one file share its pages, and the caches are indexed by where those lie in
 * physical memory. So a file can be lucky for as long as it stays cached, and more rounds only
 * confirm its luck. With a copy for each round, that luck is part of the rounds' scatter. */
#pragma once

#include "harness/base/child.h"

/* Whether the program starts as a worker. */
bool worker_probe(const char *program, GError **error);

/* NULL if the program runs only where it is, as a script does, or one that finds its libraries by
 * its own path. */
GBytes *worker_copy_read(const char *program);

/* NULL on error. */
child *worker_copy_start(GBytes *program, const char *folder, GError **error);
