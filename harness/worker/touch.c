#include "touch.h"

#include "harness/base/process.h"

#include <math.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

enum {
    MOST_WARM_UP_PASSES = 6
}; /* two or three are usual */

double touch_memory(size_t bytes, const char *pages) {
    int were_forbidden = prctl(PR_GET_THP_DISABLE, 0, 0, 0, 0);
    prctl(PR_SET_THP_DISABLE, strcmp(pages, "small") == 0, 0, 0, 0);
    size_t step = (size_t)sysconf(_SC_PAGESIZE);
    double start = monotonic_seconds();
    char *block = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (block != MAP_FAILED) {
        madvise(block, strcmp(pages, "huge") == 0 ? bytes : 0, MADV_HUGEPAGE);
        for (size_t at = 0; at < bytes; at += step) {
            ((volatile char *)block)[at] = 1;
        }
        munmap(block, bytes);
    }
    double seconds = monotonic_seconds() - start;
    prctl(PR_SET_THP_DISABLE, were_forbidden > 0, 0, 0, 0);
    return block == MAP_FAILED ? NAN : seconds / ((double)bytes / 1e9);
}

void touch_warm_up(size_t bytes) {
    touch_memory(TOUCH_PROBE_BYTES, "huge");
    double warm = touch_memory(TOUCH_PROBE_BYTES, "huge");
    for (int pass = 0; bytes > TOUCH_PROBE_BYTES && pass < MOST_WARM_UP_PASSES; pass++) {
        double cost = touch_memory(bytes, "huge");
        if (isnan(cost) || cost <= 2 * warm) {
            break;
        }
    }
}

size_t touch_warm_up_bytes(size_t need, size_t limit) {
    if (need > limit) {
        return 0;
    }
    /* A third lasts about 10 s. A small solve is over before it could lose twice its need. */
    size_t third_of_rest = (limit - need) / 3;
    return need + (third_of_rest / 2 < need ? third_of_rest : 2 * need);
}

size_t touch_pool_bytes(size_t need, size_t limit, bool is_outside) {
    size_t wanted = need + (is_outside ? need / 4 : 0);
    return need > limit ? 0 : wanted < limit ? wanted : limit;
}
