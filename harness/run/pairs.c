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

/* The other cell of its pair, or NULL. */
static const cell *partner_of(const cell *entry) {
    FOR_EACH(const cell, other, entry->contest->cells) {
        if (other->baseline == entry || entry->baseline == other) {
            return other;
        }
    }
    return NULL;
}

void pairs_settle(const contest *rivals, bool is_late) {
    FOR_EACH(const cell, entry, rivals->cells) {
        record *result = entry->record;
        if (!pair_has_only_spare_rounds(result) || record_finished(result)) {
            continue;
        }
        const cell *partner = partner_of(entry);
        const record *other = partner ? partner->record : NULL;
        if (!other ||
            (record_finished(other) && other->finished_rounds <= result->finished_rounds)) {
            result->settled = true;
        } else if (entry->baseline && other->finished_rounds == result->finished_rounds) {
            result->settled = partner->record->settled = is_late || is_clear(result, other);
        }
    }
}

cell *pair_first_turn(cell *entry) {
    const cell *partner = partner_of(entry);
    int64_t round = entry->record->finished_rounds;
    bool is_level =
        partner && partner->record->finished_rounds == round && !record_finished(partner->record);
    return is_level && (entry->baseline != NULL) != (round % 2 == 1) ? (cell *)partner : entry;
}
