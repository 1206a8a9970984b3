/* Numbers as people read them. Each comes back by value, for use within one expression:
 * printf("%s", format_seconds(0.0123).text). NAN is shown as "-". */
#pragma once

#include <stdint.h>

/* How a column's numbers are shown. CSV has them unrounded, in seconds and bytes. */
typedef enum unit {
    UNIT_TEXT,
    UNIT_PROSE, /* sentences, which may wrap */
    UNIT_COUNT,
    UNIT_NUMBER,
    UNIT_SECONDS,
    UNIT_BYTES,
    UNIT_BINARY,
    UNIT_PERCENT, /* given as a share: 0.074 */
    UNIT_CHANGE,  /* the same, with its sign */
    UNIT_RATIO
} unit;

/* Their names in a view, up to a NULL. Any other name is UNIT_NUMBER. */
extern const char *const unit_names[];
unit unit_named(const char *name);

typedef struct formatted {
    char text[64];
} formatted;

formatted format_count(int64_t count);    /* 2,920,000,000 */
formatted format_number(double number);   /* 20.1, 1,530, 2.92e9 */
formatted format_seconds(double seconds); /* 12.3 ms */
formatted format_clock(double seconds);   /* 1:02:03 */
formatted format_bytes(double bytes);     /* 58.4 GB, where GB is 10^9 */
formatted format_binary(double bytes);    /* 64 GiB, for limits and caches */
formatted format_percent(double share);   /* 0.074 is 7.4% */
formatted format_change(double share);    /* +7.4% */
formatted format_ratio(double ratio);     /* 12.3× */
formatted format_in(unit shown_as, double value);
/* "1.2 to 3.4", or one figure where both ends read the same. */
formatted format_range(unit shown_as, double least, double most);

/* For programs: the fewest digits that read back as the same number, and nothing for NAN. */
formatted format_unrounded(double number);
