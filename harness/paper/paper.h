/* The part of a run that is about the paper. */
#pragma once

#include "harness/records/results.h"
#include "paper_file.h"

typedef struct paper_evidence {
    const results *run;
    paper_file *paper; /* the run's own copy, with the figures that it is judged against */
    double limit;      /* the memory of the paper's machine */
    bool has_paper;    /* the run measured some of the paper's tables */
    /* The contests of each role, by pages, then items, then capacity. A contest is a GPtrArray of
     * the records on one problem. */
    GPtrArray *memory, *timing, *speedup, *greedy_gap, *full_size;
    /* The memory group's records, and those of the timing and full-size groups that have a peak at
     * full size. */
    GPtrArray *weighed;
} paper_evidence;

/* Borrows from `run`. */
paper_evidence *paper_evidence_new(const results *run);
void paper_evidence_free(paper_evidence *all);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(paper_evidence, paper_evidence_free)

/* NULL where the solver has no record. */
const record *contest_find(const GPtrArray *contest, const char *solver);
