/* Made-up records for the report's tests, judged against the real results/paper.json. */
#pragma once

#include "harness/paper/paper.h"

#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#undef fail
#include <cmocka.h>

#define PAPER_LIMIT (INT64_C(64) << 30)

static inline results *empty_run(void) {
    json_t *paper = json_load_file(SOURCE_DIR "/results/paper.json", 0, NULL);
    return results_new(json_pack("{so}", "paper", paper));
}

/* A finished record with an optimal answer of 1,000 and one sample. */
static inline record *add_record(results *run, const char *part, const char *solver, int64_t items,
                                 int64_t capacity, double seconds) {
    record *result = record_new();
    result->spec.instance = interned("n%" PRId64 "-w%" PRId64, items, capacity);
    result->spec.name = interned("%s/%s", solver, result->spec.instance);
    result->spec.solver = intern(solver);
    result->traits = traits_by_name(solver);
    result->spec.group = part;
    result->spec.label = "paper";
    result->spec.items = items;
    result->spec.capacity = result->answer.weight = capacity;
    result->spec.divisor = result->spec.planned_rounds = result->finished_rounds = 1;
    result->memory_limit = PAPER_LIMIT;
    result->answer.has_answer = true;
    result->answer.value = result->optimum = 1000;
    sample only = {seconds, seconds, 0};
    g_array_append_val(result->samples, only);
    g_ptr_array_add(run->records, result);
    return result;
}

static inline void end_with(record *result, outcome status) {
    result->status = status;
    result->answer.has_answer = false;
    g_array_set_size(result->samples, 0);
}

/* A row of the memory table at 1/divisor. It is refused if it needs more than the limit. */
static inline record *add_memory(results *run, const char *solver, int64_t items,
                                 int64_t full_capacity, int64_t divisor, int64_t bytes_per_unit) {
    record *result = add_record(run, "memory", solver, items, full_capacity / divisor, 1);
    result->spec.divisor = divisor;
    result->memory_limit = PAPER_LIMIT / divisor;
    int64_t bytes = result->spec.capacity * bytes_per_unit;
    if (bytes > result->memory_limit) {
        end_with(result, OUTCOME_OUT_OF_MEMORY);
        result->counters.bytes_refused = bytes;
    } else {
        result->counters.peak_rss = bytes;
    }
    return result;
}

static inline void assert_holds(const char *text, const char *part) {
    if (!strstr(text, part)) {
        fail_msg("no '%s' in:\n%s", part, text);
    }
}
