#include "route.h"

#include "conditions.h"
#include "harness/base/tool.h"

#include <string.h>

enum {
    CONFIRMING_RUNS = 2,
    /* While a step is in doubt, for the commits this near its middle; the others get half. */
    DECIDING_RUNS = 5,
    DOUBT_REACH = 2,
    MOST_DOUBT_REACH = 8,
    MOST_STEPS_BACK = 20, /* to a commit at which a failing cell still ran */
    MOST_RUNS = 6,        /* of one commit, whichever of its cells they are for */
    /* A creep's middle is filled in to about this many commits, in case it hides steps. */
    CREEP_PARTS = 8
};

void route_free(route *way) {
    if (way) {
        g_array_unref(way->stops);
        g_hash_table_unref(way->places);
        g_free(way);
    }
}

stop *route_stop(const route *way, size_t at) {
    return &g_array_index(way->stops, stop, at);
}

bool stop_is_measured(const stop *one) {
    return one->runs_against_earlier + one->runs_against_itself > 0;
}

/* SIZE_MAX if it is not on the line. */
static size_t index_of(const route *way, const char *commit) {
    return GPOINTER_TO_SIZE(g_hash_table_lookup(way->places, commit_key(commit))) - 1;
}

static char **first_parents(const char *repository, const char *range, GError **error) {
    g_autofree char *listed = TOOL_OUTPUT(repository, error, "git", "rev-list", "--first-parent",
                                          "--reverse", "--end-of-options", range, "--");
    if (listed && !*listed) {
        fail(error, "it has no commits; the older one comes first, as in v1.0..HEAD");
    }
    if (!listed || !*listed) {
        g_prefix_error(error, "the range '%s': ", range);
        return NULL;
    }
    return g_strsplit(listed, "\n", 0);
}

route *route_new(const char *repository, const char *range, GError **error) {
    g_auto(GStrv) asked = first_parents(repository, range ? range : "HEAD", error);
    g_auto(GStrv) line =
        asked ? first_parents(repository, asked[g_strv_length(asked) - 1], error) : NULL;
    if (!line) {
        return NULL;
    }
    g_autoptr(route) way = g_new0(route, 1);
    way->stops = g_array_new(false, false, sizeof(stop));
    way->places = g_hash_table_new(NULL, NULL);
    for (char **hash = line; *hash; hash++) {
        g_array_append_vals(way->stops, &(stop){.commit = intern(*hash)}, 1);
        g_hash_table_insert(way->places, (char *)commit_key(*hash),
                            GSIZE_TO_POINTER(way->stops->len));
    }
    for (char **hash = asked; *hash; hash++) {
        if (index_of(way, *hash) == SIZE_MAX) {
            fail(error, "the range '%s' is not one line of commits; write it as A..B", range);
            return NULL;
        }
    }
    way->start = way->first = MAX(index_of(way, asked[0]), 1) - 1;
    way->last = way->stops->len - 1;
    return g_steal_pointer(&way);
}

void route_recall(route *way, const history *past, const json_t *here, const char *digest) {
    g_autoptr(GHashTable) alike = g_hash_table_new(NULL, NULL);
    FOR_EACH(environment, each, past->environments) {
        g_autoptr(GPtrArray) differences = context_differences(each->context, here);
        if (differences->len == 0) {
            g_hash_table_add(alike, each);
        }
    }
    FOR_EACH(const past_run, run, past->runs) {
        size_t at = index_of(way, run->commit->where.commit);
        if (at == SIZE_MAX) {
            continue;
        }
        stop *one = route_stop(way, at);
        size_t reference = run->how.reference ? index_of(way, run->how.reference) : SIZE_MAX;
        if (reference != SIZE_MAX && run->timed_cells > one->timed_cells) {
            one->timed_cells = run->timed_cells;
            one->plan = run->plan;
        }
        /* If neither side ran, the fault may have been the machine's. */
        bool says_nothing = reference != SIZE_MAX &&
                            run->timed_cells + route_stop(way, reference)->timed_cells == 0;
        if (says_nothing || !g_hash_table_contains(alike, run->on) ||
            !g_str_equal(run->plan, digest)) {
            continue;
        }
        one->is_unbuilt |= run->how.unbuilt != NULL;
        one->runs_against_itself += reference == at;
        if (reference < at) {
            one->runs_against_earlier++;
            one->reference = reference;
            one->replaces_reference |= run->how.replaces_reference;
        }
    }
}

void route_skip_tracked(route *way) {
    way->first = way->last;
    while (way->first > 0 && route_stop(way, way->first)->timed_cells == 0) {
        way->first--;
    }
    for (size_t newest = way->first, at = newest; at-- > 0 && newest - at <= MOST_STEPS_BACK;) {
        const stop *best = route_stop(way, way->first);
        if (route_stop(way, at)->plan == best->plan &&
            route_stop(way, at)->timed_cells > best->timed_cells) {
            way->first = at;
        }
    }
    way->start = way->first;
}

void route_take_shard(route *way, size_t shard, size_t shards) {
    size_t span = way->last - way->start;
    way->first = way->start + span * (shard - 1) / shards;
    way->last = way->start + span * shard / shards;
}

GArray *route_samples(const route *way, size_t most) {
    GArray *samples = g_array_new(false, false, sizeof(size_t));
    size_t span = way->last - way->first;
    size_t count = MIN(span, most);
    for (size_t at = way->first + 1, taken = 1; at <= way->last; at++) {
        bool is_due = at == way->first + span * taken / count;
        taken += is_due;
        /* An earlier range began at such a commit, and is joined to this one there. */
        if (is_due || route_stop(way, at)->runs_against_itself > 0) {
            g_array_append_val(samples, at);
        }
    }
    return samples;
}

bool route_is_done(const route *way, size_t at) {
    const stop *one = route_stop(way, at);
    return one->runs_against_earlier > 0 ||
           (stop_is_measured(one) && route_reference(way, at, way->first) == at);
}

size_t route_reference(const route *way, size_t at, size_t lowest) {
    const stop *own = route_stop(way, at);
    if (own->runs_against_earlier > 0 && !route_stop(way, own->reference)->is_unbuilt) {
        return own->reference;
    }
    for (size_t before = at; before-- > lowest;) {
        const stop *one = route_stop(way, before);
        if (one->runs_against_earlier > 0 && !one->replaces_reference &&
            !route_stop(way, one->reference)->is_unbuilt) {
            return one->reference;
        }
        if (stop_is_measured(one) && !one->is_unbuilt) {
            return before;
        }
    }
    return at;
}

/* The commit nearest to the middle that may still build; `from` if there is none. */
static size_t middle_of(const route *way, size_t from, size_t to) {
    size_t best = from;
    for (size_t at = from + 1; at < to; at++) {
        if (!route_stop(way, at)->is_unbuilt &&
            (best == from || MIN(at - from, to - at) > MIN(best - from, to - best))) {
            best = at;
        }
    }
    return best;
}

static bool want_middles(const route *way, size_t from, size_t to, bool is_creep, errand *errands) {
    bool found = false;
    for (size_t before = from, at = from + 1; at <= to; at++) {
        if (!stop_is_measured(route_stop(way, at))) {
            continue;
        }
        size_t middle = middle_of(way, before, at);
        bool matters =
            !is_creep || before == from || at == to || (at - before) * CREEP_PARTS > to - from;
        if (middle > before && matters) {
            errands[middle].at = middle;
            found = true;
        }
        before = at;
    }
    return found;
}

static void want_rerun(const route *way, const trend_step *found, size_t at, int most_runs,
                       errand *errands) {
    const stop *one = route_stop(way, at);
    bool is_own_reference = one->runs_against_earlier == 0;
    if (stop_is_measured(one) && !one->is_unbuilt &&
        (is_own_reference ? one->runs_against_itself : one->runs_against_earlier) < most_runs &&
        (is_own_reference || !route_stop(way, one->reference)->is_unbuilt)) {
        errands[at] = (errand){at, errands[at].cells ? errands[at].cells : g_ptr_array_new()};
        g_ptr_array_add(errands[at].cells, (char *)found->series->name);
    }
}

static void want_reruns(const route *way, const trend_step *found, size_t from, size_t to,
                        errand *errands) {
    if (found->first_doubt != found->last_doubt) {
        size_t first = index_of(way, found->first_doubt->where.commit);
        size_t last = index_of(way, found->last_doubt->where.commit);
        for (size_t at = first; at <= MIN(last, way->last); at++) {
            size_t distance = (MAX(2 * at, from + to) - MIN(2 * at, from + to) + 1) / 2;
            if (distance <= MOST_DOUBT_REACH) {
                want_rerun(way, found, at,
                           distance <= DOUBT_REACH ? DECIDING_RUNS : DECIDING_RUNS / 2, errands);
            }
        }
    }
    if (!found->is_sure_before && found->last_before.runs < CONFIRMING_RUNS) {
        want_rerun(way, found, from, MOST_RUNS, errands);
    }
    if (!found->is_sure_after && found->first_after.runs < CONFIRMING_RUNS) {
        want_rerun(way, found, to, MOST_RUNS, errands);
    }
}

static void clear_errand(gpointer element) {
    g_clear_pointer(&((errand *)element)->cells, g_ptr_array_unref);
}

GArray *route_narrowing(const route *way, const GArray *steps, size_t lowest) {
    GArray *all = g_array_new(false, false, sizeof(errand));
    g_array_set_clear_func(all, clear_errand);
    for (guint at = 0; at < way->stops->len; at++) {
        g_array_append_vals(all, &(errand){SIZE_MAX, NULL}, 1);
    }
    errand *errands = &g_array_index(all, errand, 0);
    FOR_EACH_VALUE(const trend_step, found, steps) {
        size_t from = index_of(way, found->last_before.last->run->commit->where.commit);
        size_t to = index_of(way, found->first_after.last->run->commit->where.commit);
        if (from < to && to <= way->last && stop_is_measured(route_stop(way, from)) &&
            stop_is_measured(route_stop(way, to)) &&
            !want_middles(way, from, to, found->is_creep, errands)) {
            want_reruns(way, found, from, to, errands);
        }
    }
    for (guint at = all->len; at-- > 0;) {
        if (at < lowest || g_array_index(all, errand, at).at != at) {
            g_array_remove_index(all, at);
        }
    }
    return all;
}
