/* The processes that this one started, and all that they started in turn. */
#pragma once

#include <glib.h>
#include <sys/types.h>

/* Call this before starting a child. A descendant whose parent dies then stays one,
 * whatever session or process group it has moved to. */
void descendants_adopt_orphans(void);

/* Every descendant, as an array of pid_t that lasts until the next call. */
const GArray *descendants_list(void);

/* Marks a child, with its descendants, as in use or no longer so. */
void descendants_keep(pid_t pid);
void descendants_release(pid_t pid);
/* Kills every descendant that is not in use, and waits for its end. */
void descendants_end_strays(void);
