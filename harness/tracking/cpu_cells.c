#include "cpu_cells.h"

#include "harness/records/timings.h"

#include <math.h>
#include <string.h>

/* A benchmark that only computes has two times that are closer than this. */
#define SAME_TIME_SHARE 0.1

static record *cpu_cell(const record *timed) {
    record *twin = record_copy(timed);
    twin->spec.name = interned("%s (cpu_time)", timed->spec.name);
    twin->aggregates = timed->cpu_aggregates;
    FOR_EACH_VALUE(sample, each, twin->samples) {
        each->seconds = each->cpu_seconds;
    }
    return twin;
}

/* The library puts the clocks that the benchmark's author chose in its name. */
static bool cpu_time_counts(const record *timed) {
    g_autoptr(record) twin = cpu_cell(timed);
    double share = median_seconds(twin) / median_seconds(timed);
    const char *name = timed->spec.name;
    bool chose_another = strstr(name, "/real_time") || strstr(name, "/manual_time");
    return share > 0 &&
           (strstr(name, "/process_time") || (!chose_another && fabs(share - 1) > SAME_TIME_SHARE));
}

void add_cpu_cells(results *before, results *after) {
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH(record, old, before->records) {
        g_hash_table_insert(by_name, (char *)old->spec.name, old);
    }
    for (guint i = 0, count = after->records->len; i < count; i++) {
        const record *new = after->records->pdata[i];
        const record *old = g_hash_table_lookup(by_name, new->spec.name);
        if (old && !old->spec.solver && !new->spec.solver &&
            (cpu_time_counts(old) || cpu_time_counts(new))) {
            g_ptr_array_add(before->records, cpu_cell(old));
            g_ptr_array_add(after->records, cpu_cell(new));
        }
    }
}
