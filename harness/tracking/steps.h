/* The lasting changes in a strand. docs/history.md gives the rules. */
#pragma once

#include "strands.h"

#define PAIRED_THRESHOLD 0.01

typedef enum standing {
    STANDING_NO_REGRESSION,
    STANDING_OPEN,
    STANDING_UNDONE,
    STANDING_ACCEPTED,
    STANDING_OFF_MAIN_LINE
} standing;

typedef struct trend_step {
    const trend *series;
    cell_signal signal;
    /* It came after the first of these and no later than the second. */
    strand_point last_before, first_after;
    bool is_creep;
    bool is_sure_before, is_sure_after; /* a second run at that end would add little */
    /* Unless they are one commit, more runs of those from the one to the other would decide it. */
    const past_commit *first_doubt, *last_doubt;
    double seconds_before, seconds_after; /* the two levels of a time */
    int64_t before, after;                /* or of any other signal */
    standing standing;
    const char *reason; /* for which it was accepted */
} trend_step;

typedef struct step_rules {
    double threshold; /* the least change in time, as a share; 0 for the usual ones */
    bool suspects;    /* also what a second measurement might confirm */
} step_rules;

/* Appends to `steps`. A regression is open or undone. */
void steps_find(const trend *series, const strand *along, step_rules rules, GArray *steps);

/* The new level over the old one; NAN for a status. */
double step_ratio(const trend_step *found);
