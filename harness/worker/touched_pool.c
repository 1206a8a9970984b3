/* Each block follows the last one that is still held. The table solvers free their temporaries
 * before they ask for more, so that wastes nothing. */
#include "touched_pool.h"

#include <glib.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

/* For the gaps before sixteen blocks that each start on a huge page. */
#define GAP_BYTES ((size_t)32 << 20)

typedef struct lent_block {
    char *begin, *end;
} lent_block;

struct touched_pool {
    char *memory;
    size_t bytes;
    GArray *lent; /* by address */
};

touched_pool *touched_pool_new(size_t bytes) {
    bytes += GAP_BYTES;
    char *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) {
        return NULL;
    }
    madvise(memory, bytes, MADV_HUGEPAGE);
    memset(memory, 1, bytes);
    touched_pool pool = {memory, bytes, g_array_new(false, false, sizeof(lent_block))};
    return g_memdup2(&pool, sizeof pool);
}

void touched_pool_free(touched_pool *pool) {
    if (pool) {
        munmap(pool->memory, pool->bytes);
        g_array_unref(pool->lent);
        g_free(pool);
    }
}

void *touched_pool_take(touched_pool *pool, size_t bytes, size_t alignment) {
    if (!pool) {
        return NULL;
    }
    GArray *lent = pool->lent;
    char *top = lent->len ? g_array_index(lent, lent_block, lent->len - 1).end : pool->memory;
    size_t room = pool->bytes - (size_t)(top - pool->memory);
    size_t gap = -(uintptr_t)top % alignment;
    if (gap > room || bytes > room - gap) {
        return NULL;
    }
    lent_block block = {top + gap, top + gap + bytes};
    g_array_append_val(lent, block);
    return block.begin;
}

bool touched_pool_return(touched_pool *pool, const void *block) {
    for (guint i = pool ? pool->lent->len : 0; i-- > 0;) {
        if (g_array_index(pool->lent, lent_block, i).begin == block) {
            g_array_remove_index(pool->lent, i);
            return true;
        }
    }
    return false;
}
