#include "track.h"

#include "harness/base/escape.h"
#include "harness/base/files.h"
#include "harness/base/interrupts.h"
#include "harness/base/process.h"
#include "harness/plan/machine.h"
#include "harness/records/timings.h"
#include "harness/run/campaign.h"
#include "history_text.h"
#include "interleave.h"
#include "route.h"
#include "time_change.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* A cell gets rounds until the standard error of its ratio is this, or the time is up. */
#define WANTED_ERROR 0.002
#define SECONDS_FOR_CELL 1.0
#define SECONDS_FOR_RERUN 2.5 /* which decides, and so is worth more */
/* Builds whose times differ by more than this no longer meet the same noise. */
#define MOST_RATIO 3.0

enum {
    LEAST_ROUNDS = 5,  /* the fewest of which a disturbed one is trimmed */
    MOST_STAND_INS = 8 /* for a sample that does not build */
};

typedef struct tracker {
    const project *owner;
    const track_options *options;
    route *way;
    json_t *context; /* what every run of today stores */
    revision *reference;
    /* By hash, why commits did not build. They are stored once another has built, since until then
     * the fault may be the machine's or the build command's. */
    GHashTable *failures;
    size_t done, planned; /* for the progress */
    double started;
    bool has_timed;
} tracker;

static void tracker_clear(tracker *self) {
    route_free(self->way);
    json_decref(self->context);
    revision_free(self->reference);
    g_hash_table_unref(self->failures);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(tracker, tracker_clear)

/* Where a tool says what went wrong. */
static const char *last_line(const char *message) {
    g_autofree char *text = g_strstrip(g_strdup(message ? message : ""));
    const char *line_break = strrchr(text, '\n');
    g_autofree char *shown = printable(line_break ? line_break + 1 : text);
    return intern(shown);
}

static void print_progress(const tracker *self, place where, const char *news) {
    double spent = monotonic_seconds() - self->started;
    double left =
        spent / (double)self->done * (double)(MAX(self->planned, self->done) - self->done);
    g_autofree char *subject = printable(where.subject);
    fprintf(stderr, "[%zu/%zu] %s left: %s %s: %s\n", self->done, MAX(self->planned, self->done),
            format_clock(left).text, short_commit(where.commit), subject, news);
}

static bool store_failures(tracker *self, GError **error) {
    GHashTableIter each;
    g_hash_table_iter_init(&each, self->failures);
    for (void *commit, *why; g_hash_table_iter_next(&each, &commit, &why);) {
        g_autoptr(results) run = results_new(json_copy(self->context));
        g_autofree char *file = store_add_tracked(self->options->store, run, NULL,
                                                  place_of_commit(commit, self->owner->root),
                                                  (tracked){.unbuilt = why}, error);
        if (!file) {
            return false;
        }
        g_hash_table_iter_remove(&each);
    }
    return true;
}

static plan *plan_for(const tracker *self, const revision *code, GError **error) {
    return project_plan(self->owner, code, self->options->suite, self->options->plan, error);
}

/* A commit may predate one solver, but one that has none has nothing to measure. */
static bool check_solvers(const plan *work, GError **error) {
    const char *absence = "the suite has no cells";
    FOR_EACH(const cell, entry, work->cells) {
        absence = absence ? entry->solver->absence : NULL;
    }
    return !absence || fail(error, "%s", absence);
}

/* Leaves `code` NULL, which is no error, if the commit does not build. */
static bool build(tracker *self, size_t at, revision **code, plan **work, GError **error) {
    stop *one = route_stop(self->way, at);
    g_autoptr(GError) fault = NULL;
    g_autoptr(revision) made = project_build(self->owner, one->commit, self->options->suite,
                                             self->options->plan, work, &fault);
    if (!made || interrupts_pending()) {
        return fail(error, "%s", made ? "interrupted" : fault->message);
    }
    bool is_built = *work && check_solvers(*work, &fault);
    if (is_built) {
        *code = g_steal_pointer(&made);
        return true;
    }
    one->is_unbuilt = true;
    if (!stop_is_measured(one)) {
        g_hash_table_insert(self->failures, (char *)one->commit, (char *)intern(fault->message));
    }
    self->done++;
    print_progress(self, place_of_commit(one->commit, self->owner->root),
                   interned("does not build: %s", last_line(fault->message)));
    return true;
}

/* It does if it runs cells that the reference cannot, or has left it far behind. */
static bool replaces_reference(const plan *old, const plan *new) {
    bool is_better = false;
    for (guint i = 0; i < new->records->len; i++) {
        const record *before = old->records->pdata[i];
        const record *after = new->records->pdata[i];
        if (is_timed(before) && after->status != OUTCOME_OK && after->status != before->status) {
            return false;
        }
        is_better |=
            is_timed(after) && (!is_timed(before) ||
                                fabs(time_change_paired(before, after).estimate) > log(MOST_RATIO));
    }
    return is_better;
}

static const char *summarise(const plan *old, const plan *new, const char *reference) {
    double least = NAN;
    double most = NAN;
    const char *fault = "";
    for (guint i = 0; i < new->records->len; i++) {
        const record *after = new->records->pdata[i];
        double change = expm1(time_change_paired(old->records->pdata[i], after).estimate);
        least = fmin(least, change);
        most = fmax(most, change);
        fault = after->status == OUTCOME_OK
                    ? fault
                    : interned(", some %s%s%s", outcome_name(after->status),
                               after->message ? ": " : "", last_line(after->message));
    }
    return interned("%s against %s%s", format_range(UNIT_CHANGE, least, most).text,
                    short_commit(reference), fault);
}

static results *results_of(const tracker *self, const plan *work, const revision *code) {
    results *run = campaign_results(work);
    json_t *build = json_copy(json_object_get(self->context, "build"));
    json_object_set_new(build, "commit", json_string(code->commit));
    json_object_set_new(run->context, "build", build);
    json_object_set(run->context, "plan", json_object_get(self->context, "plan"));
    json_object_del(run->context, "paper");
    return run;
}

static bool measure_pair(tracker *self, errand task, size_t against, const revision *code,
                         plan *new, GError **error) {
    g_autoptr(plan) old = plan_for(self, self->reference, error);
    if (!old) {
        return false;
    }
    if (task.cells) {
        plan_keep_cells(old, task.cells);
        plan_keep_cells(new, task.cells);
    }
    size_t at = task.at;
    double usual = (task.cells ? SECONDS_FOR_RERUN : SECONDS_FOR_CELL) * new->cells->len;
    double seconds = self->options->seconds > 0 ? self->options->seconds : usual;
    const side sides[] = {{old, self->reference->worker}, {new, code->worker}};
    if (!interleave(sides,
                    (interleaving){.wanted_error = WANTED_ERROR,
                                   .seconds = seconds,
                                   .least_rounds = LEAST_ROUNDS},
                    error)) {
        return false;
    }
    stop *one = route_stop(self->way, at);
    tracked how = {self->reference->commit,
                   against != at && !task.cells && replaces_reference(old, new), NULL};
    place where = place_of_commit(one->commit, self->owner->root);
    g_autoptr(results) before = results_of(self, old, self->reference);
    g_autoptr(results) after = results_of(self, new, code);
    g_autofree char *file =
        store_add_tracked(self->options->store, after, before, where, how, error);
    one->runs_against_itself += against == at;
    one->runs_against_earlier += against != at;
    one->reference = against != at ? against : one->reference;
    one->replaces_reference |= how.replaces_reference;
    FOR_EACH(const record, result, new->records) {
        self->has_timed |= is_timed(result);
    }
    self->done++;
    print_progress(self, where, summarise(old, new, how.reference));
    return file != NULL;
}

/* Against a reference from `lowest` on. One that is its own reference is still built twice, so that
 * it has the same luck in its files as any other commit. */
static bool measure(tracker *self, errand task, size_t lowest, GError **error) {
    size_t at = task.at;
    stop *one = route_stop(self->way, at);
    size_t against = route_reference(self->way, at, lowest);
    while (!self->reference ||
           !g_str_equal(self->reference->commit, route_stop(self->way, against)->commit)) {
        g_clear_pointer(&self->reference, revision_free);
        g_autoptr(plan) unused = NULL;
        if (!build(self, against, &self->reference, &unused, error)) {
            return false;
        }
        if (one->is_unbuilt) {
            return true;
        }
        against = route_reference(self->way, at, lowest);
    }
    g_autoptr(revision) code = NULL;
    g_autoptr(plan) work = NULL;
    return build(self, at, &code, &work, error) && store_failures(self, error) &&
           (!code || measure_pair(self, task, against, code, work, error));
}

/* The nearest earlier commit that builds stands in for one that does not. */
static bool measure_sample(tracker *self, size_t wanted, GError **error) {
    route *way = self->way;
    for (size_t at = wanted; wanted - at < MOST_STAND_INS; at--) {
        way->first = MIN(way->first, at);
        if (!route_stop(way, at)->is_unbuilt && !route_is_done(way, at) &&
            !measure(self, (errand){at, NULL}, way->first, error)) {
            return false;
        }
        if (!route_stop(way, at)->is_unbuilt || at == way->start) {
            break;
        }
    }
    return true;
}

static bool has_measured(const route *way) {
    bool found = false;
    for (size_t at = way->first; at <= way->last; at++) {
        found |= stop_is_measured(route_stop(way, at)) && !route_stop(way, at)->is_unbuilt;
    }
    return found;
}

static bool measure_samples(tracker *self, GError **error) {
    route *way = self->way;
    g_autoptr(GArray) samples = route_samples(way, (size_t)self->options->samples);
    self->planned = !route_is_done(way, way->first);
    FOR_EACH_VALUE(const size_t, at, samples) {
        self->planned += !route_is_done(way, *at) && !route_stop(way, *at)->is_unbuilt;
    }
    if (samples->len < way->last - way->first) {
        fprintf(stderr, "Sampling %u of %zu commits, and then narrowing down what changes.\n",
                samples->len, way->last - way->first);
    }
    /* A project's first few commits often have nothing to build. */
    size_t first = way->first;
    for (size_t at = first;
         at <= MIN(way->last, first + MOST_STAND_INS) && (at == first || !has_measured(way));
         at++) {
        if (!measure_sample(self, at, error)) {
            return false;
        }
    }
    FOR_EACH_VALUE(const size_t, at, samples) {
        if (!measure_sample(self, *at, error)) {
            return false;
        }
    }
    for (size_t at = way->last + 1; !has_measured(way) && at-- > way->first;) {
        const char *why = g_hash_table_lookup(self->failures, route_stop(way, at)->commit);
        if (why) {
            return fail(error, "no commit of the range builds. At %s, %s",
                        short_commit(route_stop(way, at)->commit), why);
        }
    }
    for (size_t at = way->first; at <= way->last; at++) {
        self->has_timed |= route_stop(way, at)->timed_cells > 0;
    }
    return store_failures(self, error) &&
           (self->has_timed || fail(error, "no solver gave an answer at any commit of the range"));
}

static bool narrow_down(tracker *self, size_t lowest, GError **error) {
    while (true) {
        g_autoptr(history) past =
            history_read(self->options->store, self->owner,
                         (step_rules){self->options->threshold, .suspects = true}, error);
        g_autoptr(GArray) wanted = past ? route_narrowing(self->way, past->steps, lowest) : NULL;
        if (!wanted || wanted->len == 0) {
            return wanted != NULL;
        }
        self->planned = self->done + wanted->len;
        fprintf(stderr, "Measuring %u more, to place and confirm the changes.\n", wanted->len);
        FOR_EACH_VALUE(const errand, task, wanted) {
            if (!measure(self, *task, task->cells ? task->at : 0, error)) {
                return false;
            }
        }
    }
}

static bool prepare(tracker *self, GError **error) {
    const track_options *options = self->options;
    g_autoptr(plan) unbuilt = plan_for(self, NULL, error);
    self->way = unbuilt ? route_new(self->owner->root, options->range, error) : NULL;
    g_autoptr(history) past =
        self->way ? history_read(options->store, self->owner, (step_rules){0}, error) : NULL;
    if (!past || !folder_make_writable(options->store, error)) {
        return false;
    }
    g_autofree char *digest = plan_digest(unbuilt);
    self->context = machine_context();
    json_object_update_new(
        self->context, json_pack("{so ss sO}", "build", project_describe_build(self->owner), "plan",
                                 digest, "suite", json_object_get(unbuilt->context, "suite")));
    route_recall(self->way, past, self->context, digest);
    if (!options->range) {
        route_skip_tracked(self->way);
    }
    route_take_shard(self->way, options->shard, options->shards);
    return true;
}

bool track(const project *owner, const track_options *options, GError **error) {
    g_auto(tracker) self = {owner, options, .failures = g_hash_table_new(NULL, NULL),
                            .started = monotonic_seconds()};
    if (!prepare(&self, error)) {
        return false;
    }
    bool has_news = options->range || self.way->first < self.way->last ||
                    route_stop(self.way, self.way->last)->timed_cells == 0;
    bool finished = (!has_news || measure_samples(&self, error)) &&
                    narrow_down(&self, options->range ? self.way->first : 0, error);
    if (finished && self.done == 0) {
        fputs("There was nothing new to measure.\n", stderr);
    }
    if (!finished && self.has_timed) {
        g_autoptr(GError) cause = g_steal_pointer(error);
        fail(error, "%s. What has finished is kept in %s; the same command resumes", cause->message,
             options->store);
    }
    return finished;
}
