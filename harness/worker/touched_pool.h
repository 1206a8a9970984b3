/* Memory that was touched beforehand, so that a solver which is lent it meets no fresh page. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct touched_pool touched_pool;

/* For a solver that holds at most `bytes` at once. It is in huge pages where the kernel gives them.
 * NULL if the memory is refused. */
touched_pool *touched_pool_new(size_t bytes);
void touched_pool_free(touched_pool *pool);

/* NULL if there is no room, or no pool. */
void *touched_pool_take(touched_pool *pool, size_t bytes, size_t alignment);
/* False if the block is not the pool's. */
bool touched_pool_return(touched_pool *pool, const void *block);
