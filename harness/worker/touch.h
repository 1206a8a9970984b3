/* What it costs to touch memory for the first time: the kernel must find each page, clear it and
 * map it, and later take it back. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Maps this many bytes, writes to each page and unmaps them. Returns the seconds for each GB, or
 * NAN if the memory is refused. `pages` is "default", "small" or "huge". */
double touch_memory(size_t bytes, const char *pages);

/* How much to touch, as a warm-up, before a solve that needs `need` bytes and may have `limit`.
 *
 * A virtual machine's host takes back memory that its guest leaves free, and the next to touch it
 * pays several times over. Linux hands back up to a sixteenth of the free memory every 2 s, the
 * latest freed first. That goes on during the solve, so the warm-up must leave some to lose. */
size_t touch_warm_up_bytes(size_t need, size_t limit);

/* How much a solver is lent where its "pages" are "touched". An outside solver's allocator leaves
 * holes, so it gets more. */
size_t touch_pool_bytes(size_t need, size_t limit, bool is_outside);

/* Touches this many bytes until that is about as quick as touching what was just freed: during a
 * slow pass the host takes back more. It asks for huge pages only because they are quicker. */
void touch_warm_up(size_t bytes);

/* Enough to outlast any cache's effects, and quick beside a solve that is worth the probe. */
#define TOUCH_PROBE_BYTES ((size_t)256 << 20)
