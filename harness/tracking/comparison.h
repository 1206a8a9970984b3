/* What changed between two runs. docs/regressions.md gives the method. */
#pragma once

#include "harness/records/results.h"
#include "harness/stats/shift.h"
#include "harness/stats/summary.h"
#include "signals.h"

#define DEFAULT_THRESHOLD 0.05
/* Below the 3% that `ab` is meant to catch, since an estimate falls short half the time. */
#define INTERLEAVED_THRESHOLD 0.02
/* How often interleaved runs may be compared as their rounds grow. */
#define MOST_LOOKS 10

typedef struct comparison_rules {
    double threshold; /* the least change in time that counts, as a share */
    bool force;       /* compare across machines and settings */
    bool exact_only;  /* judge no times */
    bool require_all; /* an old cell that is not wholly judged is a regression */
    /* The runs took turns, so their n-th cells, rounds and samples form pairs. */
    bool interleaved;
} comparison_rules;

typedef enum time_verdict {
    TIME_NOT_COMPARED,
    TIME_NO_DIFFERENCE,
    TIME_FASTER,
    TIME_SLOWER,
    TIME_TOO_NOISY
} time_verdict;

typedef enum coverage {
    JUDGED_NOT,
    JUDGED_PARTLY, /* its time, say, was too noisy or is from another machine */
    JUDGED_WHOLLY,
    COVERAGE_COUNT
} coverage;

typedef struct cell_change {
    const record *before, *after;
    /* The medians, or NAN. Where there is a change, the second is the first with that change. */
    double before_seconds, after_seconds;
    time_verdict verdict;
    ratio time;     /* after over before; NAN where not compared */
    double p;       /* corrected for the number of cells; NAN where there was no test */
    bool far_apart; /* by a factor of two or more, which needs no test */
    char *note;     /* why something was not judged, or NULL */
    signal_change signals[SIGNAL_COUNT];
    size_t signal_count;
    coverage judged;
    bool fixed; /* it failed or was wrong, and is now ok */
    bool regression;
} cell_change;

/* The mean change over a solver's cells, which can be clear where no single cell's is. */
typedef struct solver_change {
    const char *solver;
    size_t cell_count;
    time_verdict verdict;
    ratio time;
    double p;
    bool regression; /* it is slower, and none of its cells is on its own */
} solver_change;

typedef struct comparison {
    comparison_rules rules;
    GArray *cells;          /* of `cell_change`, for the cells in both runs, in the new order */
    GArray *solvers;        /* of `solver_change`, for interleaved runs */
    GPtrArray *added;       /* of names */
    GPtrArray *missing;     /* of names */
    GPtrArray *differences; /* of phrases: how the machines and builds differ */
    bool same_code;         /* one processor model, compiler and set of flags */
    bool threads_alike;     /* both files give the time of several threads in the same way */
    double geometric_mean;  /* of the time ratios of the cells that are ok in both; or NAN */
    size_t mean_count;
    size_t regressions, fixes;
    size_t times_judged;                 /* the cells whose slowdown was shown or ruled out */
    size_t cells_judged[COVERAGE_COUNT]; /* the missing ones are among those not judged */
} comparison;

/* Whether the time was tested, and a slowdown could be neither shown nor ruled out. */
bool may_be_slower(const cell_change *cell, comparison_rules rules);

/* The same, of the mean over this cell's solver. */
bool solver_may_be_slower(const comparison *changes, const cell_change *cell);

/* Points into both runs, which must outlive it. */
comparison *comparison_new(const results *before, const results *after, comparison_rules rules);
void comparison_free(comparison *changes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(comparison, comparison_free)
