/* Runs one of our solvers inside the worker, on an allocator that watches jemalloc. */
#include "engine.h"
#include "harness/base/child.h"
#include "harness/base/interrupts.h"
#include "harness/base/process.h"
#include "heap.h"
#include "knap_ilp.h"
#include "touched_pool.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum {
    HUGE_PAGE = 2 << 20,
    /* For threads' stacks and the harness's own samples. */
    BACKSTOP_SLACK = 256 << 20
};

#define NEWS_SECONDS 0.1

typedef struct builtin_engine {
    engine base;
    contender ours; /* only its solver or planner */
    double precision;
    knap_allocator allocator;
    knap_options options;
    bool huge_pages, fresh_memory;
    touched_pool *pool; /* or NULL */

    FILE *news;
    double news_due;

    bool probing;
    size_t held, most_held, largest_block, allocated;
    heap_usage at_peak;
    double probe_seconds;
    bool peak_is_new;
    process_memory pages_at_peak;
} builtin_engine;

static void *allocate(void *context, size_t bytes) {
    builtin_engine *self = context;
    bool huge = self->huge_pages && bytes >= HUGE_PAGE;
    /* Lent blocks are aligned as fresh huge ones are, so that they meet the caches alike. */
    void *block =
        touched_pool_take(self->pool, bytes, bytes >= HUGE_PAGE ? HUGE_PAGE : KNAP_ALIGNMENT);
    if (!block && posix_memalign(&block, huge ? HUGE_PAGE : KNAP_ALIGNMENT, bytes) != 0) {
        return NULL;
    }
    if (huge) {
        madvise(block, bytes, MADV_HUGEPAGE);
    }
    self->held += bytes;
    self->largest_block = MAX(self->largest_block, bytes);
    self->allocated += bytes;
    /* jemalloc keeps no peak, so it is read while the most is held. */
    if (self->probing && self->held > self->most_held) {
        double start = monotonic_seconds();
        self->most_held = self->held;
        self->peak_is_new = self->huge_pages;
        self->at_peak = heap_usage_now();
        self->probe_seconds += monotonic_seconds() - start;
    }
    return block;
}

static void release(void *context, void *block, size_t bytes) {
    builtin_engine *self = context;
    /* Pages come when a block is used, so they are counted just before the peak ends. */
    if (self->peak_is_new) {
        double start = monotonic_seconds();
        process_memory now = {0};
        process_add_memory(getpid(), &now);
        self->pages_at_peak =
            now.anonymous > self->pages_at_peak.anonymous ? now : self->pages_at_peak;
        self->peak_is_new = false;
        self->probe_seconds += monotonic_seconds() - start;
    }
    self->held -= bytes;
    if (touched_pool_return(self->pool, block)) {
        return;
    }
    /* At the paper's sizes every row is a fresh block from the kernel. An allocator keeps smaller
     * ones, up to a size of its own, so reduced rows are alike only if each is handed back. */
    if (self->fresh_memory) {
        size_t page = (size_t)sysconf(_SC_PAGESIZE);
        size_t skipped = -(uintptr_t)block % page;
        if (bytes >= skipped + page) {
            madvise((char *)block + skipped, (bytes - skipped) / page * page, MADV_DONTNEED);
        }
    }
    free(block);
}

static void send_news(void *context, const knap_progress *progress) {
    builtin_engine *self = context;
    double now = monotonic_seconds();
    if (now >= self->news_due) {
        self->news_due = now + NEWS_SECONDS;
        fprintf(self->news,
                "{\"" CHILD_NEWS "\":{\"value\":%" PRId64 ",\"bound\":%" PRId64
                ",\"bytes\":%zu}}\n",
                progress->value, progress->bound, progress->held_bytes);
        fflush(self->news);
    }
}

static pid_t load(engine *base, const json_t *request, solving *current) {
    builtin_engine *self = (builtin_engine *)base;
    const record *result = current->result;
    self->huge_pages = strcmp(result->spec.pages, "huge") == 0;
    self->fresh_memory = current->result->spec.fresh_memory;
    self->options = (knap_options)KNAP_OPTIONS_INIT;
    self->options.allocator = &self->allocator;
    self->options.memory_limit = result->memory_limit;
    self->options.time_limit = result->spec.time_limit;
    self->options.threads = (int)result->spec.threads;
    self->options.max_isa = (knap_isa)json_integer_value(json_object_get(request, "max_isa"));
    if (current->news) {
        interrupts_catch();
        self->news = current->news;
        self->news_due = monotonic_seconds() + NEWS_SECONDS;
        self->options.stop = interrupts_flag();
        self->options.on_progress = send_news;
        self->options.progress_context = self;
    }
    current->result->precision = self->precision;
    const json_t *touched = json_object_get(request, "touched_bytes");
    touched_pool_free(self->pool);
    self->pool = touched ? touched_pool_new((size_t)json_integer_value(touched)) : NULL;
    heap_purge();
    if (heap_is_measured()) {
        /* The allocator's count is the limit, and this only stands behind it, leaving room for
         * jemalloc's size classes. CBC is not counted, so for it this is the limit. */
        int64_t rounding = self->ours.solver == knap_ilp_solver() ? 0 : result->memory_limit / 4;
        process_limit_growth(getpid(), result->memory_limit + rounding + BACKSTOP_SLACK);
    }
    return getpid();
}

static void note_memory(const builtin_engine *self, heap_usage before, const knap_result *solved,
                        record *result) {
    result->counters.bytes_requested = (int64_t)solved->peak_bytes;
    result->counters.largest_block = (int64_t)self->largest_block;
    result->counters.bytes_allocated = (int64_t)self->allocated;
    if (heap_is_measured()) {
        result->counters.jemalloc_allocated = MAX(self->at_peak.allocated - before.allocated, 0);
        result->counters.jemalloc_active = MAX(self->at_peak.active - before.active, 0);
        result->counters.jemalloc_resident = MAX(self->at_peak.resident - before.resident, 0);
    }
}

static void note_outcome(knap_status status, const knap_result *solved, record *result) {
    result->counters.work = (int64_t)MIN(solved->work, INT64_MAX);
    result->answer.bound = solved->bound == INT64_MAX ? RECORD_UNKNOWN : solved->bound;
    /* At a limit, a solver that proves a bound has its best set so far. */
    result->answer.has_answer =
        status == KNAP_OK || result->answer.bound != RECORD_UNKNOWN || solved->value > 0;
    if (status == KNAP_OUT_OF_MEMORY) {
        result->counters.bytes_refused = (int64_t)MIN(solved->refused_bytes, INT64_MAX);
        record_fail(result, OUTCOME_OUT_OF_MEMORY, "it was refused memory");
    } else if (status == KNAP_TIMEOUT && interrupts_pending()) {
        record_fail(result, OUTCOME_TIMEOUT, "it was interrupted");
    } else if (status == KNAP_TIMEOUT) {
        record_fail(result, OUTCOME_TIMEOUT, "it reached the time limit of %g s",
                    result->spec.time_limit);
    } else if (status != KNAP_OK && result->status == OUTCOME_OK) {
        record_fail(result, OUTCOME_CRASHED, "the solver says '%s'", knap_status_name(status));
    }
}

static double solve(engine *base, solving *current, bool probe) {
    builtin_engine *self = (builtin_engine *)base;
    record *result = current->result;
    heap_usage before = probe ? heap_usage_now() : (heap_usage){0};
    self->probing = probe;
    self->most_held = self->largest_block = self->allocated = 0;
    self->at_peak = before;
    self->probe_seconds = 0;
    process_memory pages_before = {0};
    if (probe && self->huge_pages) {
        process_add_memory(getpid(), &pages_before);
    }
    self->pages_at_peak = pages_before;
    knap_result solved = KNAP_RESULT_INIT;
    alarm((unsigned)MIN(ceil(hard_time_limit(result->spec.time_limit)), INT_MAX));

    /* Whole nanoseconds: seconds since boot, as a double, get coarser with the uptime. */
    struct timespec start;
    struct timespec stop;
    clock_gettime(CLOCK_MONOTONIC, &start);
    knap_status status = current->posed.kind->solve(
        current->posed.body, &self->ours, &self->options, current->chosen, &solved, result);
    clock_gettime(CLOCK_MONOTONIC, &stop);

    note_outcome(status, &solved, result);
    if (probe) {
        note_memory(self, before, &solved, result);
        result->counters.huge_page_share = huge_page_share(pages_before, self->pages_at_peak);
        result->handed_to = solved.handed_to ? knap_solver_name(solved.handed_to) : NULL;
        result->isa = knap_isa_name(solved.isa);
    }
    int64_t nanoseconds = (stop.tv_sec - start.tv_sec) * 1000000000 + stop.tv_nsec - start.tv_nsec;
    return (double)nanoseconds / 1e9 - self->probe_seconds;
}

static process_usage usage(void) {
    process_usage sum = {0};
    process_add_usage(getpid(), &sum);
    return sum;
}

static void free_engine(engine *base) {
    touched_pool_free(((builtin_engine *)base)->pool);
    g_free(base);
}

engine *builtin_engine_new(const contender *ours) {
    builtin_engine *self = g_new0(builtin_engine, 1);
    self->base = (engine){load, solve, usage, free_engine};
    self->ours = (contender){.solver = ours->solver, .planner = ours->planner};
    self->precision =
        ours->solver ? knap_solver_precision(ours->solver) : ours->traits.is_heuristic;
    self->allocator = (knap_allocator){allocate, release, self};
    return &self->base;
}
