/* A strand is one signal of one cell along one line of commits, as far as its figures can be
 * compared. A new compiler starts a new strand of instructions, say, and leaves that of the answers
 * whole. */
#pragma once

#include "past.h"

/* A commit. Several runs of it count as one. */
typedef struct strand_point {
    const past_cell *last;
    int runs;        /* that agree with the figure */
    int64_t figure;  /* of any signal but the time */
    double log_time; /* of seconds */
    double variance; /* of a paired time */
    double freedom;
    bool is_anchor; /* later times were measured against this commit, and so share its error */
} strand_point;

typedef struct strand {
    cell_signal signal;
    bool is_paired;
    GArray *points; /* never empty */
} strand;

/* Of every signal. `cells` are those of one trend on one line, in order. */
GPtrArray *strands_of(const GPtrArray *cells);

leeway past_leeway(const past_cell *one, cell_signal signal);
