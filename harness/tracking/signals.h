/* The figures of a cell that are judged by a rule, where its times get a test. */
#pragma once

#include "harness/records/record.h"
#include "harness/render/table.h"

typedef enum cell_signal {
    SIGNAL_STATUS,
    SIGNAL_OPTIMUM,
    SIGNAL_VALUE,
    SIGNAL_BYTES,
    SIGNAL_WORK,
    SIGNAL_INSTRUCTIONS,
    SIGNAL_STEP_PEAK,
    /* Those above have no noise: the same code gives the same figure on every run. */
    SIGNAL_PEAK_RSS,
    SIGNAL_COLD, /* in nanoseconds */
    SIGNAL_COUNT,
    SIGNAL_TIME = SIGNAL_COUNT /* which a history follows beside them */
} cell_signal;

/* The record's keys for them, then "time", then NULL. */
extern const char *const signal_names[];
/* RECORD_UNKNOWN where it was not measured, or where a failure cut the solve short. */
int64_t signal_read(cell_signal signal, const record *cell);

/* How far a figure may move, up or down, and still count as the same. */
typedef struct leeway {
    double share; /* of the smaller figure */
    double floor;
} leeway;

leeway signal_usual_leeway(cell_signal signal);
/* That of a value, or of a first solve, depends on the cell. */
leeway signal_leeway(cell_signal signal, const record *cell);
bool leeway_covers(leeway allowed, int64_t before, int64_t after);

/* Whether going from one figure to another, beyond its leeway, is a regression. */
bool signal_is_worse(cell_signal signal, int64_t before, int64_t after);

typedef struct signal_change {
    cell_signal signal;
    int64_t before, after;
    bool regression;
    bool fixed; /* a status that became ok */
} signal_change;

/* The change, as it is judged where nothing excuses it. */
signal_change signal_changed(cell_signal signal, int64_t before, int64_t after);

/* The columns of a change (signal, old, new, change, verdict), and one row's entries for them. */
void signal_columns(table *sheet);
void signal_entries(table *sheet, signal_change change);
json_t *signal_json(cell_signal signal, int64_t figure);
