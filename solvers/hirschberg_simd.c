/* The paper's algorithm, exact and tuned. Which cells a row visits follows from the weights and
 * the capacity alone, and no choice depends on the machine or the number of threads.
 *
 * It splits the items in two halves, computes a row for each, finds the best way to share the
 * capacity between them, and repeats on each half. Beyond that:
 *
 * - Copies go in batches (batches.c), and weights and values are divided by their common divisors.
 * - Cells are 16, 32 or 64 bits: the narrowest that holds the sum of a half's values.
 * - A row is updated in place (sweep.c), and only from the capacity less the weight of the items to
 *   come, up to the weight of those done.
 * - Both rows only rise, so bisection finds the best split without reading most cells.
 * - If the first half's row has few rises (rises.c), it is kept as those, and the second half
 *   reuses its memory. Threads can share that one row only where the items are heavy.
 * - Once a bit for each cell fits in the memory at hand, it walks back instead of splitting. */
#include "algorithms.h"
#include "parallel.h"
#include "rises.h"
#include "rows.h"
#include "sweep.h"

#include <sys/mman.h>

enum {
    /* Each thread's memory beyond its rows. A part is traced back, not split, once its bits
     * fit, and this lets small parts do so at once. At n = 2,000 and W = 1e4, 16 KiB took 1.37 ms,
     * this 0.96 ms, and 1 MiB, which is 26 rows, 0.74 ms. */
    SPARE_BYTES = 256 << 10,
    /* Items times row bytes for each thread: about a millisecond. On a Zen 3 virtual machine a
     * second thread lost time at 80 MB and gained at 240 MB. */
    THREAD_BYTES = 96 << 20,
    /* One row serves both halves where its rises take at most this part of it, and it is large
     * enough for that to matter beside the spare bytes. */
    RISES_SHARE = 16,
    LEAST_SHARED_ROW_BYTES = 4 * SPARE_BYTES,
    MOST_THREADS = 64,
    HUGE_PAGE_BYTES = 2 << 20,
};

typedef struct task {
    knap_bench bench;
    knap_part part;
    size_t lane_bytes;  /* the widest of any row that is split */
    size_t rises_bytes; /* 0 unless one row serves both halves */
    size_t trace_limit; /* the memory of the whole search on one thread */
} task;

static size_t row_bytes(const task *t) {
    return knap_size_product(t->part.capacity, t->lane_bytes);
}

/* Halves never need more than their whole, so one allocation serves the entire search. */
static size_t two_rows_bytes(const task *t, int threads) {
    size_t rows = knap_size_product(row_bytes(t), 2);
    return knap_size_sum(rows - rows % KNAP_ALIGNMENT, (size_t)threads * SPARE_BYTES);
}

static size_t one_row_bytes(const task *t) {
    return knap_size_sum(row_bytes(t), t->rises_bytes + SPARE_BYTES);
}

static bool fits_whole(const knap_part *part) {
    return part->weight <= part->capacity;
}

static bool is_traced(const task *t) {
    size_t limit = smaller(two_rows_bytes(t, 1), t->trace_limit);
    return knap_trace_bytes(&t->part, limit) <= limit;
}

static int useful_threads(const task *t) {
    size_t worthwhile = knap_size_product(t->part.count, row_bytes(t)) / THREAD_BYTES + 1;
    int allowed = t->bench.threads < MOST_THREADS ? t->bench.threads : MOST_THREADS;
    return worthwhile < (size_t)allowed ? (int)worthwhile : allowed;
}

static void *run_task(void *argument);

static void run_halves(task *whole, size_t share) {
    knap_bench *bench = &whole->bench;
    task left = *whole;
    task right = *whole;
    left.part = knap_part_half(&whole->part, 0, share);
    right.part = knap_part_half(&whole->part, 1, whole->part.capacity - share);
    left.bench.work = right.bench.work = 0;
    int right_threads = bench->threads / 2;
    int left_threads = bench->threads - right_threads;
    size_t left_bytes = two_rows_bytes(&left, left_threads);
    bool side_by_side = useful_threads(&left) > 1 && useful_threads(&right) > 1 &&
                        left_bytes + two_rows_bytes(&right, right_threads) <= bench->bytes;
    if (side_by_side) {
        left.bench.threads = left_threads;
        left.bench.bytes = left_bytes;
        right.bench.threads = right_threads;
        right.bench.memory += left_bytes;
        right.bench.bytes -= left_bytes;
    }
    knap_run_both(run_task, &left, &right, side_by_side);
    bench->work += left.bench.work + right.bench.work;
    bench->expired = left.bench.expired || right.bench.expired;
}

static void *run_task(void *argument) {
    task *t = argument;
    const knap_part *part = &t->part;
    t->bench.threads = useful_threads(t);
    if (fits_whole(part)) {
        for (size_t i = 0; i < part->count; i++) {
            knap_batch_take(t->bench.batches, part->first + i * part->stride, t->bench.chosen);
        }
    } else if (is_traced(t)) {
        knap_trace(&t->bench, part);
    } else {
        size_t share = knap_split(&t->bench, part);
        if (!t->bench.expired) {
            run_halves(t, share);
        }
    }
    return NULL;
}

static task whole_task(const knap_job *job, const knap_batches *batches) {
    task t = {.bench = {.job = job,
                        .kernels = knap_kernels_for(job->options.max_isa),
                        .batches = batches,
                        .threads = job->options.threads},
              .part = knap_part_make(batches->batch, 1, batches->count, (size_t)batches->capacity)};
    if (t.part.value > KNAP_LANE_64_MOST) {
        t.bench.kernels = &knap_portable_kernels;
    }
    size_t rises_bytes = 0;
    for (size_t side = 0; side < 2 && !fits_whole(&t.part); side++) {
        knap_part half = knap_part_half(&t.part, side, t.part.capacity);
        t.lane_bytes = larger(t.lane_bytes, knap_lane_bytes(knap_part_lane(&half)));
        rises_bytes = larger(rises_bytes, knap_rises_bytes(half.count, half.value));
    }
    size_t row = row_bytes(&t);
    t.trace_limit = two_rows_bytes(&t, 1);
    if (row >= LEAST_SHARED_ROW_BYTES && rises_bytes <= row / RISES_SHARE) {
        t.rises_bytes = rises_bytes;
        /* A quarter of a row is worth not splitting at all. */
        size_t unsplit = knap_size_sum(one_row_bytes(&t), row / 4);
        t.trace_limit = knap_trace_bytes(&t.part, unsplit) <= unsplit ? unsplit : one_row_bytes(&t);
    }
    return t;
}

static size_t whole_memory(const task *t) {
    if (fits_whole(&t->part)) {
        return 0;
    }
    size_t traced = knap_trace_bytes(&t->part, t->trace_limit);
    if (traced <= t->trace_limit) {
        return traced;
    }
    /* Light items give a second thread nothing to do but the other half, which takes its row. */
    int threads = useful_threads(t);
    bool threads_share_a_row = knap_goes_by_columns(t->part.weight / t->part.count, t->lane_bytes);
    return t->rises_bytes && (threads == 1 || threads_share_a_row) ? one_row_bytes(t)
                                                                   : two_rows_bytes(t, threads);
}

/* Only advice: where it is not taken, the rows get small pages. */
static void ask_for_huge_pages(char *memory, size_t bytes) {
    size_t skipped = -(uintptr_t)memory % HUGE_PAGE_BYTES;
    if (bytes >= skipped + HUGE_PAGE_BYTES) {
        size_t pages = (bytes - skipped) / HUGE_PAGE_BYTES;
        (void)madvise(memory + skipped, pages * HUGE_PAGE_BYTES, MADV_HUGEPAGE);
    }
}

static knap_status search(knap_job *job, const knap_batches *batches, unsigned char *chosen) {
    task t = whole_task(job, batches);
    job->result.isa = t.bench.kernels->isa;
    size_t bytes = whole_memory(&t);
    char *memory = knap_allocate(job, bytes, 1);
    if (!memory) {
        return KNAP_OUT_OF_MEMORY;
    }
    ask_for_huge_pages(memory, bytes);
    t.bench.memory = memory;
    t.bench.bytes = bytes;
    t.bench.chosen = chosen;
    run_task(&t);
    knap_release(job, memory, bytes, 1);
    job->result.work = t.bench.work;
    return t.bench.expired ? KNAP_TIMEOUT : KNAP_OK;
}

static knap_status solve(knap_job *job, const knap_problem *problem, unsigned char *chosen) {
    knap_batches batches;
    knap_status status = knap_batches_make(job, problem, chosen, &batches);
    if (status == KNAP_OK) {
        status = search(job, &batches, chosen);
    }
    knap_batches_release(job, &batches);
    if (status == KNAP_OK) {
        job->result.bound = 0;
        for (size_t i = 0; i < problem->count; i++) {
            job->result.bound += problem->values[i] & -(int64_t)chosen[i];
        }
    }
    return status;
}

/* The rows' size depends on the batches, so they are made, outside the caller's allocator. */
static size_t memory_needed(const knap_job *job, const knap_problem *problem) {
    knap_job dry_run;
    knap_job_start(&dry_run, problem, NULL);
    knap_batches batches;
    size_t needed = SIZE_MAX;
    if (knap_batches_make(&dry_run, problem, NULL, &batches) == KNAP_OK) {
        task t = whole_task(job, &batches);
        needed = knap_size_sum(dry_run.held_bytes, whole_memory(&t));
        needed = needed > dry_run.result.peak_bytes ? needed : dry_run.result.peak_bytes;
    }
    knap_batches_release(&dry_run, &batches);
    return needed;
}

const knap_solver knap_hirschberg_simd_solver = {
    .name = "hirschberg-simd",
    .summary = "The paper's algorithm, tuned: one or two integer rows, vector kernels, threads",
    .solve = solve,
    .memory_needed = memory_needed,
};
