#include "history_text.h"

#include "conditions.h"
#include "harness/base/escape.h"

#include <math.h>
#include <stdio.h>

enum {
    OUTPUT_FORMAT = 1,
    SHOWN_DIGITS = 10
};

static const char *const standings[] = {[STANDING_OPEN] = "open",
                                        [STANDING_UNDONE] = "undone",
                                        [STANDING_ACCEPTED] = "accepted",
                                        [STANDING_OFF_MAIN_LINE] = "on another branch"};

const char *short_commit(const char *commit) {
    return is_hash(commit) ? interned("%.*s", SHOWN_DIGITS, commit) : commit;
}

const char *environment_change(const environment *before, const environment *after) {
    g_autoptr(GPtrArray) phrases = context_differences(before->context, after->context);
    g_ptr_array_add(phrases, NULL);
    g_autofree char *text = g_strjoinv("; ", (char **)phrases->pdata);
    return intern(text);
}

table *history_run_table(const history *past) {
    table *sheet = TABLE_NEW("history-runs", "Stored runs, oldest commit first",
                             {"Commit", UNIT_TEXT}, {"Machine", UNIT_TEXT}, {"Suite", UNIT_TEXT},
                             {"Cells", UNIT_COUNT}, {"Subject", UNIT_PROSE}, {"Note", UNIT_TEXT});
    FOR_EACH(const past_run, run, past->runs) {
        table_text(sheet, short_commit(run->commit->where.commit));
        table_text(sheet, run->on->name);
        table_text(sheet, run->suite);
        table_count(sheet, (int64_t)run->cell_count);
        table_text(sheet, run->commit->where.subject);
        table_text(sheet, run->how.unbuilt                 ? "does not build"
                          : run->commit->line != MAIN_LINE ? standings[STANDING_OFF_MAIN_LINE]
                                                           : NULL);
    }
    return sheet;
}

/* Calls back with the run before each new environment's first. */
static void each_new_environment(const history *past,
                                 void (*visit)(void *, const past_run *, const past_run *),
                                 void *context) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    const past_run *before = NULL;
    FOR_EACH(const past_run, run, past->runs) {
        if (run->commit->line == MAIN_LINE) {
            if (g_hash_table_add(seen, (void *)run->on) && before) {
                visit(context, before, run);
            }
            before = run;
        }
    }
}

static void add_environment_row(void *sheet, const past_run *before, const past_run *first) {
    table_text(sheet, short_commit(first->commit->where.commit));
    table_text(sheet, environment_change(before->on, first->on));
}

table *history_environment_table(const history *past) {
    table *sheet = TABLE_NEW("history-environments", "New machines and compilers",
                             {"From commit", UNIT_TEXT}, {"Before and after", UNIT_PROSE});
    each_new_environment(past, add_environment_row, sheet);
    table_note(sheet, "Times from separate runs, and instructions, are not compared across these.");
    return sheet;
}

static const past_run *run_before(const trend_step *found) {
    return found->last_before.last->run;
}

static const past_run *run_after(const trend_step *found) {
    return found->first_after.last->run;
}

/* No ratio spans two environments, so theirs cannot be the cause of a paired step. */
static const char *other_cause(const trend_step *found) {
    return found->signal == SIGNAL_TIME
               ? ""
               : environment_change(run_before(found)->on, run_after(found)->on);
}

static const char *note_on(const trend_step *found) {
    g_autoptr(GString) note = g_string_new(NULL);
    int64_t span = run_after(found)->commit->distance - run_before(found)->commit->distance;
    if (span > 1) {
        g_string_append_printf(
            note, found->is_creep ? "; a creep over %s commits" : "; at one of %s commits",
            format_count(span).text);
    }
    if (found->standing > STANDING_OPEN || run_after(found)->commit->line != MAIN_LINE) {
        g_string_append_printf(
            note, "; %s", standings[found->standing ? found->standing : STANDING_OFF_MAIN_LINE]);
    }
    if (found->reason) {
        g_string_append_printf(note, ": %s", found->reason);
    }
    if (*other_cause(found)) {
        g_string_append_printf(note, "; with a change of %s", other_cause(found));
    }
    return note->len ? intern(note->str + 2) : NULL;
}

static void add_time_entries(table *sheet, const trend_step *found) {
    bool is_worse = found->standing != STANDING_NO_REGRESSION;
    table_text(sheet, signal_names[SIGNAL_TIME]);
    table_text(sheet, format_seconds(found->seconds_before).text);
    table_text(sheet, format_seconds(found->seconds_after).text);
    table_number(sheet, step_ratio(found) - 1);
    table_text(sheet, is_worse ? "slower" : "faster");
    table_mark(sheet, is_worse ? TONE_BAD : TONE_GOOD, NULL);
}

static table *step_table(const history *past, const char *name, const char *title,
                         const GArray *steps) {
    table *sheet = TABLE_NEW(name, title, {"Commits", UNIT_TEXT}, {"Cell", UNIT_TEXT});
    signal_columns(sheet);
    table_add_column(sheet, "Machine", UNIT_TEXT);
    table_add_column(sheet, "Note", UNIT_PROSE);
    bool has_one_machine = true;
    FOR_EACH(const environment, each, past->environments) {
        has_one_machine &= each->name == ((const environment *)past->environments->pdata[0])->name;
    }
    FOR_EACH_VALUE(const trend_step, found, steps) {
        table_printf(sheet, "%s..%s", short_commit(run_before(found)->commit->where.commit),
                     short_commit(run_after(found)->commit->where.commit));
        table_text(sheet, found->series->name);
        if (found->signal == SIGNAL_TIME) {
            add_time_entries(sheet, found);
        } else {
            signal_entries(sheet, signal_changed(found->signal, found->before, found->after));
        }
        table_text(sheet, has_one_machine ? NULL : run_after(found)->on->name);
        const char *note = note_on(found);
        table_text(sheet, note ? note : run_after(found)->commit->where.subject);
    }
    table_note(sheet, "A..B: the change came after commit A, and no later than commit B.");
    return sheet;
}

table *history_step_table(const history *past) {
    return step_table(past, "history-steps", "Lasting changes", past->steps);
}

/* What is wrong comes before what is dear. */
static double badness(const trend_step *found) {
    return found->signal <= SIGNAL_VALUE ? INFINITY : step_ratio(found);
}

static int worst_first(gconstpointer left, gconstpointer right) {
    return (badness(left) < badness(right)) - (badness(left) > badness(right));
}

table *history_open_table(const history *past) {
    g_autoptr(GArray) open = g_array_new(false, false, sizeof(trend_step));
    FOR_EACH_VALUE(const trend_step, found, past->steps) {
        g_array_append_vals(open, found, found->standing == STANDING_OPEN);
    }
    g_array_sort(open, worst_first);
    return step_table(past, "history-open", NULL, open);
}

const past_run *history_broken_tip(const history *past) {
    const past_run *broken = NULL;
    FOR_EACH(const past_run, run, past->runs) {
        if (run->commit == past->tree->tips->pdata[MAIN_LINE]) {
            if (!run->how.unbuilt) {
                return NULL;
            }
            broken = run;
        }
    }
    return broken;
}

/* A chain starts at a commit that was tracked only against itself. */
static void warn_of_gaps(const history *past, GPtrArray *warnings) {
    g_autoptr(GHashTable) joined = g_hash_table_new(NULL, NULL);
    FOR_EACH(const past_run, run, past->runs) {
        if (run->how.reference && run->reference != run->commit && run->timed_cells > 0) {
            g_hash_table_add(joined, (void *)run->commit);
        }
    }
    const past_commit *before = NULL;
    FOR_EACH(const past_run, run, past->runs) {
        if (!run->how.reference || run->commit->line != MAIN_LINE || run->timed_cells == 0) {
            continue;
        }
        if (before && g_hash_table_add(joined, (void *)run->commit) && before != run->commit) {
            const char *range = interned("%s..%s", short_commit(before->where.commit),
                                         short_commit(run->commit->where.commit));
            g_ptr_array_add(warnings,
                            (char *)interned(
                                "No times were compared across %s; `knapbench track %s` does that.",
                                range, range));
        }
        before = run->commit;
    }
}

GPtrArray *history_warnings(const history *past) {
    GPtrArray *warnings = g_ptr_array_new();
    const past_run *broken = history_broken_tip(past);
    if (broken) {
        g_ptr_array_add(
            warnings,
            (char *)interned("The newest commit, %s, does not build, and so was not measured.",
                             short_commit(broken->commit->where.commit)));
    }
    warn_of_gaps(past, warnings);
    FOR_EACH(const char, commit, past->idle_acceptances) {
        g_ptr_array_add(
            warnings,
            (char *)interned(
                "The accepted entry for '%s' matches no regression. Check its commit, and "
                "any cell, which is a pattern such as mine/*.",
                commit));
    }
    return warnings;
}

void history_print_warnings(const history *past) {
    fflush(stdout);
    g_autoptr(GPtrArray) warnings = history_warnings(past);
    FOR_EACH(const char, warning, warnings) {
        g_autofree char *shown = printable(warning);
        fprintf(stderr, "knapbench: %s\n", shown);
    }
}

static json_t *step_json(const trend_step *found) {
    bool is_time = found->signal == SIGNAL_TIME;
    return json_pack(
        "{ss ss ss ss ss so so sb sb ss? ss? ss?}", "name", found->series->name, "machine",
        run_after(found)->on->name, "signal", is_time ? "seconds" : signal_names[found->signal],
        "last_before", run_before(found)->commit->where.commit, "first_after",
        run_after(found)->commit->where.commit, "old",
        is_time ? json_real(found->seconds_before) : signal_json(found->signal, found->before),
        "new", is_time ? json_real(found->seconds_after) : signal_json(found->signal, found->after),
        "regression", found->standing != STANDING_NO_REGRESSION, "creep", found->is_creep,
        "standing", standings[found->standing], "reason", found->reason, "note", note_on(found));
}

static void add_environment_json(void *list, const past_run *before, const past_run *first) {
    json_array_append_new(list, json_pack("{ss ss}", "commit", first->commit->where.commit,
                                          "change", environment_change(before->on, first->on)));
}

json_t *history_json(const history *past) {
    json_t *runs = json_array();
    FOR_EACH(const past_run, run, past->runs) {
        json_array_append_new(runs, json_pack("{ss ss ss ss ss ss? ss? sb}", "commit",
                                              run->commit->where.commit, "subject",
                                              run->commit->where.subject, "machine", run->on->name,
                                              "suite", run->suite, "file", run->file, "reference",
                                              run->how.reference, "unbuilt", run->how.unbuilt,
                                              "main_line", run->commit->line == MAIN_LINE));
    }
    json_t *steps = json_array();
    FOR_EACH_VALUE(const trend_step, found, past->steps) {
        json_array_append_new(steps, step_json(found));
    }
    json_t *environments = json_array();
    each_new_environment(past, add_environment_json, environments);
    return json_pack("{si so so so}", "format", OUTPUT_FORMAT, "runs", runs, "steps", steps,
                     "environments", environments);
}
