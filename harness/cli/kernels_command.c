#include "cli.h"
#include "harness/plan/machine.h"
#include "harness/plan/plan.h"
#include "harness/render/exhibit.h"
#include "harness/render/format.h"
#include "harness/stats/summary.h"
#include "kernels/kernels.h"

#include <sys/mman.h>
#include <time.h>

enum {
    SMALLEST_BYTES = 8 << 10,
    DEFAULT_LARGEST_BYTES = 512 << 20,
    /* Small rows are gone over until one timing covers this much: about half a millisecond. */
    SAMPLE_BYTES = 32 << 20,
    DEFAULT_ROUNDS = 21,
    MOST_ROUNDS = 1000
};

typedef struct arguments {
    uint64_t largest, rounds;
    bool csv;
    const char *out;
} arguments;

static const char doc[] =
    "Time hirschberg-simd's row kernel against a plain loop with the same loads and stores, "
    "on rows from the first cache to main memory.\v"
    "Examples:\n"
    "  knapbench kernels --out kernels\n"
    "  KNAPBENCH_ISA=portable knapbench kernels --largest 32MiB";

typedef struct timed_row {
    char *row;
    size_t bytes;
    size_t lane_bytes;
} timed_row;

/* In cells a second. The item weighs about a quarter of the row, and so much that loads from below
 * are unaligned, as nearly all are in a solve. */
static double speed_of(knap_row_update *loop, timed_row t) {
    size_t cells = t.bytes / t.lane_bytes;
    size_t begin = cells / 4;
    size_t passes = MAX(SAMPLE_BYTES / t.bytes, 1);
    struct timespec start;
    struct timespec stop;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
    for (size_t pass = 0; pass < passes; pass++) {
        loop(t.row + begin * t.lane_bytes, t.row + t.lane_bytes, cells - begin, 1);
    }
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &stop);
    double seconds =
        (double)(stop.tv_sec - start.tv_sec) + 1e-9 * (double)(stop.tv_nsec - start.tv_nsec);
    return (double)(passes * (cells - begin)) / seconds;
}

/* The two loops take turns, and each goes first in every other round. */
static void compare_loops(const knap_row_kernels *kernels, timed_row t, size_t rounds, table *sheet,
                          figure *plot) {
    double update[MOST_ROUNDS];
    double stream[MOST_ROUNDS];
    double shares[MOST_ROUNDS];
    speed_of(kernels->stream, t);
    for (size_t round = 0; round < rounds; round++) {
        if (round % 2) {
            update[round] = speed_of(kernels->update, t);
            stream[round] = speed_of(kernels->stream, t);
        } else {
            stream[round] = speed_of(kernels->stream, t);
            update[round] = speed_of(kernels->update, t);
        }
        shares[round] = update[round] / stream[round];
    }
    double update_speed = summarize(update, rounds).median / 1e9;
    double stream_speed = summarize(stream, rounds).median / 1e9;
    summary share = summarize(shares, rounds);
    table_count(sheet, (int64_t)t.lane_bytes * 8);
    table_number(sheet, (double)t.bytes);
    table_number(sheet, update_speed);
    table_number(sheet, stream_speed);
    table_interval(sheet, share.median, share.low, share.high);
    FIGURE_ROW(plot, (double)t.bytes, update_speed, stream_speed, 100 * share.median,
               100 * share.low, 100 * share.high);
}

static table *new_table(const char *title, size_t rounds) {
    table *sheet = table_new("kernels", title);
    table_add_column(sheet, "Lane bits", UNIT_COUNT);
    table_add_column(sheet, "Row", UNIT_BINARY);
    table_add_column(sheet, "Kernel Gcell/s", UNIT_NUMBER);
    table_add_column(sheet, "Plain Gcell/s", UNIT_NUMBER);
    table_add_column(sheet, "Share", UNIT_PERCENT);
    table_note(sheet, "Medians of %zu rounds on one thread, with the share's 95%% interval.",
               rounds);
    return sheet;
}

static bool measure(const arguments *given, const knap_kernels *kernels, char *row,
                    GError **error) {
    g_autofree char *title =
        g_strdup_printf("Row kernel (%s) against a plain loop", knap_isa_name(kernels->isa));
    g_autoptr(table) sheet = new_table(title, given->rounds);
    g_autoptr(figure) plot = figure_new(
        "kernels", "kernels", "row bytes, kernel Gcell/s, plain Gcell/s, share %, low, high");
    figure_text(plot, "heading", title);
    figure_number(plot, "height", 5);
    figure_number(plot, "largest", (double)given->largest);
    for (knap_lane lane = 0; lane < KNAP_LANE_COUNT; lane++) {
        g_autofree char *label = g_strdup_printf("%zu-bit lanes", 8 * knap_lane_bytes(lane));
        figure_series(plot, label, (int)lane + 1);
        for (size_t bytes = SMALLEST_BYTES; bytes <= given->largest; bytes *= 2) {
            compare_loops(&kernels->rows[lane], (timed_row){row, bytes, knap_lane_bytes(lane)},
                          given->rounds, sheet, plot);
        }
    }
    exhibit_print(sheet, given->csv ? TABLE_CSV : TABLE_TERMINAL);
    return !given->out || exhibit_save(sheet, plot, given->out, error);
}

static exit_status run(int argc, char **argv) {
    arguments given = {.largest = DEFAULT_LARGEST_BYTES, .rounds = DEFAULT_ROUNDS};
    const option_row options[] = {
        {OPTION("largest", "SIZE", BYTES, given.largest, "The longest row (512MiB)")},
        {OPTION("rounds", "N", WHOLE, given.rounds, "Timings of each loop at each size (21)"), 1,
         MOST_ROUNDS},
        {OPTION("csv", NULL, FLAG, given.csv, "Print CSV")},
        {OPTION("out", "DIR", TEXT, given.out,
                "Also write the figure (SVG, PNG, PDF) and the table there")},
        {0}};
    options_parse(argc, argv, (usage){options, .doc = doc});
    if (given.largest < SMALLEST_BYTES) {
        usage_error("--largest must be at least 8KiB");
    }
    GError *error = NULL;
    g_autoptr(plan) settings = plan_new(&(plan_options){0}, &error);
    if (!settings) {
        return cli_report(error);
    }
    char *row =
        given.largest > (size_t)machine_spare_memory()
            ? MAP_FAILED
            : mmap(NULL, given.largest, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (row == MAP_FAILED) {
        fail(&error, "there is no room for a row of %s; lower --largest",
             format_binary((double)given.largest).text);
        return cli_report(error);
    }
    (void)madvise(row, given.largest, MADV_HUGEPAGE);
    /* Pages that were never written all share one page of zeros. */
    memset(row, 1, given.largest);
    bool done = measure(&given, knap_kernels_for(settings->max_isa), row, &error);
    munmap(row, given.largest);
    return done ? EXIT_DONE : cli_report(error);
}

const command kernels_command = {"Time the row kernel from cache to main memory", run};
