#include "pairs.h"

#include "harness/records/timings.h"

#include <math.h>

/* The interval is looked at after every pair, which gives chance many tries. Ten looks at 99% err
 * about as often as one at 95% (Pocock's boundary). */
#define STOPPING_MISS 0.01

enum {
    LEAST_PAIRS = 4
};

bool pair_has_only_spare_rounds(const record *result) {
    return !isnan(result->spec.stop_above) && result->finished_rounds >= LEAST_PAIRS;
}

static bool is_clear(const record *result, const record *baseline) {
    ratio times = paired_ratio(result, baseline, STOPPING_MISS);
    return (times.high < result->spec.stop_below || times.low > result->spec.stop_above) &&
           (times.high < 1 || times.low > 1);
}

void pairs_settle(const contest *rivals, bool is_late) {
    FOR_EACH(const cell, entry, rivals->cells) {
        record *result = entry->record;
        record *baseline = entry->baseline ? entry->baseline->record : NULL;
        if (baseline && pair_has_only_spare_rounds(result) && !record_finished(result) &&
            result->finished_rounds == baseline->finished_rounds) {
            result->settled = baseline->settled = is_late || is_clear(result, baseline);
        }
    }
}
