#include "campaign.h"

#include "forecast.h"
#include "harness/base/interrupts.h"
#include "harness/plan/machine.h"
#include "harness/records/findings.h"
#include "harness/records/folder.h"
#include "harness/records/journal.h"
#include "harness/records/ledger.h"
#include "referee.h"
#include "schedule.h"
#include "shrink.h"

#include <stdio.h>
#include <string.h>

results *campaign_results(const plan *work) {
    results *run = results_new(machine_context());
    g_autofree char *digest = plan_digest(work);
    json_object_set_new(run->context, "plan", json_string(digest));
    json_object_update(run->context, work->context);
    g_ptr_array_set_free_func(run->records, NULL);
    FOR_EACH(record, result, work->records) {
        g_ptr_array_add(run->records, result);
        traits_store(run->context, result->spec.solver, result->traits);
    }
    return run;
}

/* Whether the last round failed for a reason outside the solver, which may be gone by now. */
static bool deserves_retry(const record *stored, int64_t memory_limit) {
    return stored->status == OUTCOME_SKIPPED ||
           (stored->machine_limited && stored->counters.bytes_refused > 0 &&
            stored->counters.bytes_refused <= memory_limit) ||
           (stored->status == OUTCOME_CRASHED && stored->disturbed);
}

static void drop_last_round(record *stored) {
    stored->finished_rounds--;
    stored->status = OUTCOME_OK;
    stored->machine_limited = stored->disturbed = false;
    stored->message = NULL;
    guint kept = 0;
    while (kept < stored->samples->len &&
           g_array_index(stored->samples, sample, kept).round < stored->finished_rounds) {
        kept++;
    }
    g_array_set_size(stored->samples, kept);
}

static void take_over(const plan *work, results *run, const results *earlier) {
    for (size_t i = 0; i < run->records->len; i++) {
        record *planned = run->records->pdata[i];
        g_autoptr(record) stored = record_copy(earlier->records->pdata[i]);
        if (deserves_retry(stored, planned->memory_limit)) {
            drop_last_round(stored);
        }
        if (stored->finished_rounds > 0) {
            stored->memory_limit =
                record_finished(stored) ? stored->memory_limit : planned->memory_limit;
            record_absorb(planned, g_steal_pointer(&stored));
        }
    }
    /* A round's verdict on the other cells of its contest is not in the journal. */
    for (size_t i = 0; i < work->contests->len; i++) {
        referee_settle(work->contests->pdata[i]);
    }
    json_object_update_recursive(run->context,
                                 earlier->context); /* in place: the plan shares the ledger */
    findings_merge(run->findings, earlier->findings);
}

/* The error's message follows "it was run". */
static bool check_resumable(const plan *work, const results *run, const results *earlier,
                            GError **error) {
    if (!results_check_same_run(run, earlier, false, error)) {
        return false;
    }
    const json_t *ledger = json_object_get(earlier->context, LEDGER_KEY);
    FOR_EACH(const contender, solver, work->contenders) {
        if (!ledger_check(ledger, solver->name, solver->invocation, error)) {
            return false;
        }
    }
    return g_strcmp0(results_text(run, NULL, "shard"), results_text(earlier, NULL, "shard")) == 0 ||
           fail(error, "as another shard");
}

static bool resume(const plan *work, results *run, const campaign_options *options,
                   GError **error) {
    if (!folder_has_run(options->folder)) {
        return true;
    }
    g_autoptr(results) earlier = results_read_own(options->folder, error);
    g_autoptr(GError) conflict = NULL;
    if (!earlier) {
        return false;
    }
    if (check_resumable(work, run, earlier, &conflict)) {
        take_over(work, run, earlier);
        return true;
    }
    if (!options->set_aside) {
        return fail(error,
                    "%s holds results that were run %s, so this run cannot resume them. Choose "
                    "another folder, or add --set-aside to move them out of the way",
                    options->folder, conflict->message);
    }
    if (options->dry_run) {
        return true;
    }
    g_autofree char *aside = folder_set_aside(options->folder, earlier, error);
    if (aside) {
        fprintf(stderr, "Results that were run %s are now in %s.\n", conflict->message, aside);
    }
    return aside != NULL;
}

static bool check_size(const plan *work, GError **error) {
    const double entry_bytes = 440; /* of one repetition in results.json, without its two names */
    double bytes = 0;
    FOR_EACH(const cell, entry, work->cells) {
        bytes += (double)entry->spec.planned_repetitions *
                 (entry_bytes + 2 * (double)strlen(entry->record->spec.name));
    }
    return bytes <= RESULTS_MOST_BYTES ||
           fail(error,
                "the samples would take about %.0f MiB, past the limit of %d MiB for one run; "
                "lower --repetitions, or split the run",
                bytes / (1 << 20), RESULTS_MOST_BYTES >> 20);
}

bool campaign_run(plan *work, const campaign_options *options, GError **error) {
    g_autoptr(runner) worker = runner_new(work, NULL, error);
    g_autoptr(results) run = campaign_results(work);
    g_autofree char *id = g_uuid_string_random(); /* a run that is resumed takes back its own */
    json_object_set_new(run->context, RUN_ID_KEY, json_string(id));
    if (options->shards > 1) {
        json_object_set_new(run->context, "shard",
                            json_sprintf("%zu/%zu", options->shard, options->shards));
    }
    const char *folder = options->folder;
    if (!worker || !check_size(work, error) ||
        (folder && (!(options->dry_run ? folder_check : folder_claim)(folder, error) ||
                    !resume(work, run, options, error))) ||
        (!options->dry_run && !journal_commit(folder, run, error))) {
        return false;
    }
    g_autoptr(GPtrArray) contests = schedule_shard(work, options->shard, options->shards);
    bool forecast = forecast_print_plan(work, contests, error);
    if (!forecast || options->dry_run) {
        return forecast;
    }
    interrupts_catch();
    bool finished =
        schedule_run(worker, contests, &(journal){.folder = folder, .run = run}, error) &&
        shrink_faults(worker, contests, run->findings, error);
    bool stored = journal_commit(options->folder, run, finished ? error : NULL);
    if (!finished || !stored) {
        GError *cause = g_steal_pointer(error);
        fail(error, "%s. What has finished is kept in %s; the same command resumes", cause->message,
             options->folder);
        g_error_free(cause);
    }
    return finished && stored;
}
