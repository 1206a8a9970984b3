/* What a record's samples say. Every GArray here holds doubles, and the caller frees it. */
#pragma once

#include "harness/stats/shift.h"
#include "harness/stats/summary.h"
#include "harness/stats/values.h"
#include "record.h"

/* It gave an answer, right or wrong, and has timings. These three take NULL. */
bool is_timed(const record *result);
/* NAN unless it is timed. */
double median_seconds(const record *result);
/* Of its seconds; empty unless it is timed. The interval allows for repetitions in one round being
 * alike. */
summary summarize_record(const record *result);

/* Every repetition's seconds. */
GArray *record_seconds(const record *result);
/* The times that can be taken as independent: the rounds' medians, or, where there is only one
 * round, its repetitions. */
GArray *record_units(const record *result);

/* Solvers take turns, so their n-th rounds met the same machine. This is how many such pairs two
 * records have; 0 unless both are timed, in the same plan of two or more rounds. */
size_t paired_rounds(const record *result, const record *baseline);
/* From a change in the logarithm. Its interval misses with chance `miss`. */
ratio ratio_of_shift(shift change, double miss);
/* The trimmed geometric mean of the pairs' ratios of time. Its interval misses with chance `miss`.
 * All NAN without pairs. */
ratio paired_ratio(const record *result, const record *baseline, double miss);
