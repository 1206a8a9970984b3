/* Any number of runs as tables of an SQLite database in memory. `cells` has one row for each cell,
 * and `samples` one for each sample. docs/views.md lists their columns. */
#pragma once

#include "harness/records/results.h"

#include <sqlite3.h>

typedef struct named_run {
    const char *name; /* interned */
    const char *path; /* borrowed */
    results *run;
} named_run;

typedef struct tidy {
    sqlite3 *database;
    GArray *runs;        /* of `named_run` */
    GHashTable *numbers; /* of each record: its column `cell` */
    GHashTable *inserts; /* how to add a row to each table, by its name */
    bool is_partial;     /* after tidy_choose() */
} tidy;

tidy *tidy_new(void);
void tidy_free(tidy *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(tidy, tidy_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3_stmt, sqlite3_finalize)

/* Takes ownership of its results. */
void tidy_add_run(tidy *store, named_run added);
/* Each operand is a run's folder or file, with NAME= before it or not. */
bool tidy_read_runs(tidy *store, char **operands, GError **error);
json_int_t tidy_cell_number(const tidy *store, const record *result);
/* Removes the cells of other solvers, and of groups with another name and role. A list that is
 * NULL chooses everything. Fails on a name that no run has, or if nothing is left. */
bool tidy_choose(tidy *store, char **solvers, char **groups, GError **error);

/* `columns` are apart by spaces. */
void tidy_create(tidy *store, const char *name, const char *columns);
/* Takes the reference to `row`. A key that it lacks is NULL. */
void tidy_insert(tidy *store, const char *name, json_t *row);

/* Adds the tables of plots/tables.sql. From then on, SQL can only read. */
bool tidy_finish(tidy *store, GError **error);
