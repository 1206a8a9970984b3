/* The paper's part of a report. */
#pragma once

#include "harness/report/report.h"
#include "paper_file.h"

typedef struct paper_survey {
    report_extension extension; /* first, so that its functions can find the rest */
    const results *run;
    paper_file *paper; /* the run's own copy, with the figures that it is judged against */
    double limit;      /* the memory of the paper's machine */
    bool has_paper;    /* the run measured some of the paper's tables */
    /* One that the run lacks is empty. */
    const group *memory, *timing, *speedup, *greedy_gap, *full_size, *models;
    /* The memory group's records, and those of the timing and full-size groups that have a peak at
     * full size. */
    GPtrArray *weighed;
    /* The same of the whole run, where the page shows a part of it; or NULL. */
    struct paper_survey *judged;
} paper_survey;

/* Borrows from `whole`, and marks the groups that the paper's sections show. */
paper_survey *paper_survey_new(survey *whole);
void paper_survey_free(paper_survey *all);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(paper_survey, paper_survey_free)
