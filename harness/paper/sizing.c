/* Each part of the tables is a dial: a group of a suite, with a divisor of its capacity and a
 * number of rounds. Every dial starts at the least that is worth measuring. They are then turned
 * up, in the order of their claims' importance, for as long as the forecast stays within the time
 * and what the solvers need within the memory. */
#include "sizing.h"

#include "harness/base/process.h"
#include "harness/plan/machine.h"
#include "harness/records/folder.h"
#include "harness/render/format.h"
#include "harness/run/pace.h"
#include "harness/worker/touch.h"
#include "rows.h"
#include "saving.h"

#include <inttypes.h>
#include <math.h>

#define DEFAULT_SECONDS 600.0
/* The rest of the time is for the build, the pilot, the report and the forecast's error. */
#define MEASURING_SHARE 0.98
#define SET_UP_SECONDS 45.0
/* A verdict may hang on the pairs that run last, so a slow cell does not take all their time. */
#define LEAST_SPARE_SHARE 0.1
/* For timings, which the paper's limit, once divided, would only get in the way of. */
#define NO_LIMIT "1000TB"

enum {
    LEAST_MEMORY_CAPACITY = 2000000, /* these two: where evidence.c multiplies RSS back */
    LEAST_PYTORCH_CAPACITY = 8000000,
    LEAST_TIMED_CAPACITY = 16000,    /* of the largest timed row */
    WIDE_TIMED_CAPACITY = 1000000,   /* of the smallest: rows beyond L2 */
    HUGE_PAGED_CAPACITY = 100000000, /* whole huge pages then add under 0.5% to a peak */
    LEAST_PAIRED_CAPACITY = 8000000, /* rows of 32 MB, beyond the cache as the paper's are */
    LEAST_PAIRS = 2,                 /* for an interval */
    FEW_PAIRS = 4,                   /* for a pair to stop early */
    SOME_PAIRS = 6,
    MANY_PAIRS = 16, /* the trimmed mean then survives three slow solves */
    MOST_PAIRS = 30,
    MOST_TUNED_THREADS = 8 /* more only wait for memory */
};

typedef enum purpose {
    FIRST_PAIRS, /* dp against hirschberg on the first timed row */
    OTHER_PAIRS,
    FIRST_MEMORY,   /* the smallest row that a claim names */
    CLAIMED_MEMORY, /* the others that one does */
    OTHER_MEMORY,
    FIRST_PYTORCH_MEMORY,
    OTHER_PYTORCH_MEMORY,
    REFUSAL,         /* dp alone at full size, which takes no time where it is refused */
    TUNED_MEMORY,    /* hirschberg-simd, only ever at full size */
    TUNED_LARGEST,   /* the same on the largest row */
    REPETITIONS,     /* the table of 1,000 repetitions */
    WIDE_REPETITIONS /* the same on wider rows, in huge pages since those take a third of the time
                      */
} purpose;

typedef struct dial {
    purpose use;
    int64_t items, capacity; /* of its row */
    const char *pages;
    int64_t divisor;
    int64_t pairs; /* 0: it is left out */
    double seconds;
} dial;

typedef struct sizing {
    const plan *work;
    study published;
    const char *folder;
    GArray *dials;
    double seconds_left;
    int64_t repetitions;
    const published_claim *saving;
} sizing;

static void add_group(json_t *groups, const dial *part, const char *name, const char *solvers,
                      json_t *settings) {
    g_auto(GStrv) names = g_strsplit(solvers, " ", 0);
    json_t *list = json_array();
    for (char **each = names; *each; each++) {
        json_array_append_new(list, json_string(*each));
    }
    json_t *added = json_pack("{ss so sf}", "name", name, "solvers", list, "time_limit", 1e6);
    json_object_update_new(added, json_pack("{s[{sI sI}] sI}", "paper_rows", "items",
                                            (json_int_t)part->items, "capacity",
                                            (json_int_t)part->capacity, "divisor",
                                            (json_int_t)part->divisor));
    json_object_set_new(added, "pages", part->pages ? json_pack("[s]", part->pages) : NULL);
    json_object_update_new(added, settings);
    json_array_append_new(groups, added);
}

/* The pairs that a verdict rests on stop once they are clear of its band. */
static json_t *paired(const sizing *sizes, const dial *part, bool is_judged) {
    json_t *settings = json_pack("{sb sb sI ss}", "once", true, "probe_memory", true, "rounds",
                                 (json_int_t)part->pairs, "memory_limit", NO_LIMIT);
    double least = 1 - sizes->saving->high - sizes->saving->tolerance;
    double most = 1 - sizes->saving->low + sizes->saving->tolerance;
    if (is_judged && least > 0 && least <= most) {
        json_object_set_new(settings, "stop_outside", json_pack("[ff]", least, most));
    }
    return settings;
}

static json_t *repeated(int64_t repetitions, int rounds, double round_seconds) {
    return json_pack("{sI si sf sb ss}", "repetitions", (json_int_t)repetitions, "rounds", rounds,
                     "round_seconds", round_seconds, "fresh_memory", true, "memory_limit",
                     NO_LIMIT);
}

static void add_pairs(const sizing *sizes, const dial *part, json_t *groups) {
    bool is_judged = part->divisor == 1 && !g_str_equal(part->pages, "touched");
    add_group(groups, part, "timing", "dp hirschberg", paired(sizes, part, is_judged));
    add_group(groups, part, "timing", "torch:dp torch:hirschberg", paired(sizes, part, is_judged));
    if (is_judged) {
        add_group(groups, part, "timing", "hirschberg-simd", repeated(sizes->repetitions, 4, 0.05));
        add_group(groups, part, "timing", "core greedy ilp", repeated(sizes->repetitions, 6, 0.05));
        add_group(groups, part, "timing", "torch:greedy torch:ilp",
                  repeated(sizes->repetitions, 2, 0.2));
    }
}

static void add_repetitions(const sizing *sizes, const dial *part, json_t *groups) {
    double cut_to =
        part->use == WIDE_REPETITIONS ? 5 : 0.3; /* seconds a round, for the slow ones */
    add_group(groups, part, "timing", "dp hirschberg hirschberg-simd core greedy",
              repeated(sizes->repetitions, 10, 0));
    add_group(groups, part, "timing", "ilp", repeated(sizes->repetitions, 3, cut_to));
    add_group(groups, part, "timing", "torch:dp torch:hirschberg torch:greedy torch:ilp",
              repeated(sizes->repetitions, part->use == WIDE_REPETITIONS ? 3 : 1, cut_to));
}

static void add_groups(const sizing *sizes, const dial *part, json_t *groups) {
    static const char *const weighed[] = {
        [FIRST_MEMORY] = "dp hirschberg core",
        [CLAIMED_MEMORY] = "dp hirschberg core",
        [OTHER_MEMORY] = "dp hirschberg core",
        [FIRST_PYTORCH_MEMORY] = "torch:dp torch:hirschberg",
        [OTHER_PYTORCH_MEMORY] = "torch:dp torch:hirschberg",
        [REFUSAL] = "dp torch:dp",
        [TUNED_MEMORY] = "hirschberg-simd",
    };
    if (part->pairs == 0) {
        return;
    }
    if (part->use == FIRST_PAIRS || part->use == OTHER_PAIRS) {
        add_pairs(sizes, part, groups);
    } else if (part->use == REPETITIONS || part->use == WIDE_REPETITIONS) {
        add_repetitions(sizes, part, groups);
    } else if (part->use == TUNED_LARGEST) {
        int threads = (int)MIN(g_get_num_processors(), MOST_TUNED_THREADS);
        add_group(groups, part, "full-size", "hirschberg-simd",
                  json_pack("{sb si}", "once", true, "threads", threads));
    } else {
        dial quicker = *part;
        quicker.pages = part->capacity / part->divisor >= HUGE_PAGED_CAPACITY ? "huge" : NULL;
        add_group(groups, &quicker, "memory", weighed[part->use], json_pack("{sb}", "once", true));
    }
}

/* The forecast for these groups. INFINITY if this machine would refuse memory that the paper's
 * limit allows; `needed` is then what it would take. */
static double forecast(const sizing *sizes, json_t *groups, size_t *needed) {
    plan_options options = {.machine_memory = sizes->work->options.machine_memory,
                            .instances = sizes->folder};
    g_autoptr(plan) draft = plan_new(&options, NULL);
    json_auto_t *suite = json_pack("{sO}", "groups", groups);
    draft->omits_missing_solvers = sizes->work->omits_missing_solvers;
    *needed = 0;
    if (json_array_size(groups) == 0 ||
        !plan_add_suite(draft, suite, sizes->folder, sizes->published, NULL)) {
        return 0; /* the real plan reports any error */
    }
    FOR_EACH(const cell, entry, draft->cells) {
        bool is_allowed = entry->need.bytes <= (size_t)entry->spec.asked_memory_limit;
        size_t bytes = g_str_equal(entry->spec.pages, "touched")
                           ? touch_pool_bytes(entry->need.bytes, SIZE_MAX, entry->solver->command)
                           : entry->need.bytes;
        *needed = MAX(*needed, is_allowed ? bytes : 0);
    }
    int64_t limit = sizes->work->options.how.memory_limit;
    return *needed > (size_t)MIN(sizes->work->spare_memory, limit ? limit : INT64_MAX)
               ? INFINITY
               : pace_seconds(draft->cells);
}

static double dial_seconds(const sizing *sizes, const dial *part, size_t *needed) {
    json_auto_t *groups = json_array();
    add_groups(sizes, part, groups);
    return forecast(sizes, groups, needed);
}

/* Sets the dial if the step takes at most this share of the time that is left. */
static bool turn(sizing *sizes, dial *part, int64_t divisor, int64_t pairs, double share) {
    dial next = *part;
    size_t needed = 0;
    next.divisor = divisor;
    next.pairs = pairs;
    next.seconds = dial_seconds(sizes, &next, &needed);
    if (isinf(next.seconds) ||
        next.seconds - part->seconds > share * fmax(sizes->seconds_left, 1)) {
        return false;
    }
    sizes->seconds_left -= next.seconds - part->seconds;
    *part = next;
    return true;
}

/* The largest power of two that leaves at least `least` of the capacity. */
static int64_t divisor_for(int64_t capacity, int64_t least) {
    int64_t divisor = 1;
    while (capacity / (2 * divisor) >= least) {
        divisor *= 2;
    }
    return divisor;
}

static void add_dial(sizing *sizes, purpose use, const paper_row *row, const char *pages,
                     int64_t divisor, int64_t pairs) {
    dial part = {use, row->items, row->capacity, pages, divisor, 0, 0};
    /* A cell that cannot fit even so is kept, for the report to say that the machine is too small.
     */
    if (!turn(sizes, &part, divisor, pairs, INFINITY)) {
        part.pairs = pairs;
    }
    g_array_append_val(sizes->dials, part);
}

static void add_timing_dials(sizing *sizes, const paper_file *paper) {
    int64_t deciding = sizes->saving->least_capacity;
    const paper_row *first = NULL;
    int64_t smallest = INT64_MAX;
    int64_t largest = 0;
    for (const paper_row *row = paper->rows.at; row->items; row++) {
        if (row->timed) {
            first =
                !first || (first->capacity < deciding && row->capacity >= deciding) ? row : first;
            smallest = MIN(smallest, row->capacity);
            largest = MAX(largest, row->capacity);
        }
    }
    for (const paper_row *row = paper->rows.at; row->items; row++) {
        static const char *const pages[] = {"huge", "small", "touched"};
        for (size_t i = 0; row->timed && i < G_N_ELEMENTS(pages); i++) {
            if (row == first) {
                add_dial(sizes, FIRST_PAIRS, row, pages[i],
                         divisor_for(row->capacity, LEAST_MEMORY_CAPACITY), LEAST_PAIRS);
            } else {
                add_dial(sizes, OTHER_PAIRS, row, pages[i],
                         divisor_for(row->capacity, LEAST_PAIRED_CAPACITY), 0);
            }
        }
        if (row->timed) {
            /* One divisor for all, so that their times can stand on one line. */
            add_dial(sizes, REPETITIONS, row, NULL, divisor_for(largest, LEAST_TIMED_CAPACITY), 1);
            add_dial(sizes, WIDE_REPETITIONS, row, "huge",
                     divisor_for(smallest, WIDE_TIMED_CAPACITY), 0);
        }
    }
}

static void add_memory_dials(sizing *sizes, const paper_file *paper) {
    bool has_first = false;
    for (const paper_row *row = paper->rows.at; row->items; row++) {
        bool claimed = is_claimed(paper, row);
        bool is_first = claimed && !has_first;
        has_first |= claimed;
        add_dial(sizes,
                 is_first  ? FIRST_MEMORY
                 : claimed ? CLAIMED_MEMORY
                           : OTHER_MEMORY,
                 row, NULL, divisor_for(row->capacity, LEAST_MEMORY_CAPACITY), 1);
        add_dial(sizes, is_first ? FIRST_PYTORCH_MEMORY : OTHER_PYTORCH_MEMORY, row, NULL,
                 divisor_for(row->capacity, LEAST_PYTORCH_CAPACITY), claimed);
        add_dial(sizes, row[1].items ? TUNED_MEMORY : TUNED_LARGEST, row, NULL, 1, 0);
        if (is_first) {
            add_dial(sizes, REFUSAL, row, NULL, 1, 0);
        }
    }
}

/* A part of the order in which the time is spent. */
typedef struct stage {
    purpose use;
    int most_pairs;    /* it adds pairs up to this, or, with 0, enlarges the problem */
    double share;      /* of the time that is left, for one step */
    const char *pages; /* if given, only dials with these pages are turned */
    int least_divisor; /* at which enlarging stops, if not 1 */
    bool together;     /* every dial takes the step, or none does */
} stage;

static bool is_turned_in(const stage *now, const dial *part) {
    bool lacks_pytorch = part->pairs && part->seconds == 0;
    return part->use == now->use && !lacks_pytorch &&
           (!now->pages || g_str_equal(now->pages, part->pages));
}

/* One step for each dial of this stage. Returns whether any was taken. */
static bool turn_stage(sizing *sizes, const stage *now) {
    g_autoptr(GArray) before = g_array_copy(sizes->dials);
    double seconds_before = sizes->seconds_left;
    bool enlarge = now->most_pairs == 0;
    bool any = false;
    bool all = true;
    FOR_EACH_VALUE(dial, part, sizes->dials) {
        int64_t pairs = part->pairs                ? part->pairs + !enlarge
                        : part->use == OTHER_PAIRS ? FEW_PAIRS
                                                   : 1;
        int64_t divisor = enlarge && part->pairs ? part->divisor / 2 : part->divisor;
        if (is_turned_in(now, part)) {
            bool turned = divisor >= MAX(now->least_divisor, 1) &&
                          (enlarge || pairs <= now->most_pairs) &&
                          turn(sizes, part, divisor, pairs, now->share);
            any |= turned;
            all &= turned;
        }
    }
    if (now->together && !all) {
        memcpy(sizes->dials->data, before->data, before->len * sizeof(dial));
        sizes->seconds_left = seconds_before;
    }
    return any && (all || !now->together);
}

static void turn_dials(sizing *sizes) {
    static const stage order[] = {
        {REFUSAL, 1, .share = 0.02},
        {FIRST_PAIRS, .share = 1, .together = true},
        {FIRST_MEMORY, .share = 1},
        {FIRST_PAIRS, FEW_PAIRS, .share = 1},
        {OTHER_PAIRS, FEW_PAIRS, .share = 1, .together = true},
        {TUNED_MEMORY, 1, .share = 0.02},
        /* A small saving has the widest margin. */
        {FIRST_PAIRS, MANY_PAIRS, .share = 1, .pages = "huge"},
        {FIRST_PAIRS, SOME_PAIRS, .share = 1},
        {FIRST_PYTORCH_MEMORY, .share = 1},
        {CLAIMED_MEMORY, .share = 1, .least_divisor = 16},
        {TUNED_LARGEST, 1, .share = 1},
        {WIDE_REPETITIONS, 1, .share = 1, .together = true},
        {OTHER_PAIRS, SOME_PAIRS, .share = 1, .together = true},
        {OTHER_PYTORCH_MEMORY, .share = 0.02},
        {CLAIMED_MEMORY, .share = 0.9},
        {OTHER_PAIRS, .share = 0.1},
        {OTHER_MEMORY, .share = 0.1},
        {TUNED_MEMORY, 1, .share = 0.1},
        {FIRST_PAIRS, MOST_PAIRS, .share = 0.5},
        {OTHER_PYTORCH_MEMORY, .share = 0.25},
        {OTHER_PAIRS, MOST_PAIRS, .share = 1},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(order); i++) {
        while (turn_stage(sizes, &order[i])) {
        }
    }
}

/* For each part that a claim rests on and that is not at full size. Returns the memory that the
 * speedup lacks, or 0. */
static int64_t say_what_more_would_add(const sizing *sizes) {
    int64_t lacking = 0;
    FOR_EACH_VALUE(const dial, part, sizes->dials) {
        bool is_pair = part->use == FIRST_PAIRS && g_str_equal(part->pages, "huge");
        bool is_deciding = is_pair || part->use == FIRST_MEMORY || part->use == CLAIMED_MEMORY;
        if (part->use == TUNED_LARGEST ? part->pairs : part->divisor == 1 || !is_deciding) {
            continue;
        }
        dial full = *part;
        full.divisor = 1;
        full.pairs = MAX(full.pairs, 1);
        size_t needed = 0;
        double seconds = dial_seconds(sizes, &full, &needed);
        if (is_deciding) {
            fprintf(stderr,
                    "%s at n = %" PRId64 " is measured at 1/%" PRId64
                    " of the capacity. Full size needs ",
                    is_pair ? "The speedup" : "Memory", part->items, part->divisor);
        } else {
            fprintf(stderr, "hirschberg-simd on the whole of n = %" PRId64 " needs ", part->items);
        }
        if (isinf(seconds)) {
            lacking = is_pair ? (int64_t)needed : lacking;
            fprintf(stderr, "more memory: %s free.\n",
                    format_bytes((double)machine_free_memory_for((int64_t)needed)).text);
        } else {
            fprintf(stderr, "more time: about %s for %s.\n", format_clock(seconds).text,
                    is_pair ? "each page size, at the least" : "that row");
        }
    }
    return lacking;
}

/* What the run in the output folder was fitted with, if it was asked for the same. Once there is
 * memory for a speedup that it could not time, it is fitted anew. */
static json_t *earlier_sizes(const plan *work, const json_t *asked) {
    const char *folder = work->options.out;
    g_autoptr(results) earlier =
        folder && folder_has_run(folder) ? results_read_own(folder, NULL) : NULL;
    json_t *fitted = earlier ? json_object_get(earlier->context, "fitted") : NULL;
    int64_t lacked = json_integer_value(json_object_get(fitted, "lacked_bytes"));
    bool stands = json_equal(json_object_get(fitted, "for"), asked) &&
                  (lacked == 0 || lacked > work->spare_memory);
    return stands ? json_incref(fitted) : NULL;
}

static json_t *describe_request(const plan *work, const paper_file *paper, double seconds) {
    json_auto_t *machine = machine_context();
    g_autofree char *inputs = json_dumps(paper->json, JSON_SORT_KEYS);
    const char *python = g_getenv("KNAPBENCH_PYTHON");
    g_autofree char *all = g_strconcat(inputs, python ? python : "", NULL);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, all, -1);
    return json_pack("{sf sI sO sO ss#}", "seconds", seconds, "machine_memory",
                     (json_int_t)work->options.machine_memory, "fingerprint",
                     json_object_get(machine, "fingerprint"), "build",
                     json_object_get(json_object_get(machine, "build"), "digest"), "inputs", digest,
                     16);
}

/* Greedy's gap can be tested only on the author's own items, and takes no time. */
static void add_own_problems(const paper_file *paper, json_t *groups) {
    for (const paper_row *row = paper->rows.at; row->items; row++) {
        if (row->instance) {
            add_group(groups, &(dial){.items = row->items, .capacity = row->capacity, .divisor = 1},
                      "own-problems", "greedy torch:greedy", json_pack("{sb}", "once", true));
        }
    }
}

bool add_sized_groups(study published, plan *work, json_t *groups, const char *folder,
                      GError **error) {
    const paper_file *paper = published.context;
    double seconds = work->options.seconds > 0 ? work->options.seconds : DEFAULT_SECONDS;
    json_auto_t *asked = describe_request(work, paper, rint(seconds));
    double measuring_seconds = MEASURING_SHARE * seconds - SET_UP_SECONDS;
    work->spare_rounds_until = monotonic_seconds() + measuring_seconds;
    work->least_spare_seconds = LEAST_SPARE_SHARE * seconds;
    json_auto_t *fitted = earlier_sizes(work, asked);
    if (!fitted) {
        if (!pace_pilot(work->contenders, error)) {
            return false;
        }
        g_autoptr(GArray) dials = g_array_new(false, false, sizeof(dial));
        sizing sizes = {work,
                        published,
                        folder,
                        dials,
                        0,
                        paper->repetitions > 0 ? paper->repetitions : 1000,
                        saving_claim(paper)};
        size_t needed = 0;
        sizes.seconds_left = measuring_seconds - forecast(&sizes, groups, &needed);
        add_timing_dials(&sizes, paper);
        add_memory_dials(&sizes, paper);
        turn_dials(&sizes);
        json_t *chosen = json_array();
        FOR_EACH_VALUE(const dial, part, dials) {
            add_groups(&sizes, part, chosen);
        }
        add_own_problems(paper, chosen);
        fitted = json_pack("{sO sI so}", "for", asked, "lacked_bytes",
                           (json_int_t)say_what_more_would_add(&sizes), "groups", chosen);
    }
    json_auto_t *rest = json_copy(groups);
    json_array_clear(groups);
    json_array_extend(groups, json_object_get(fitted, "groups"));
    json_array_extend(groups, rest);
    json_object_set(work->context, "fitted", fitted);
    return true;
}
