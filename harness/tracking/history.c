#include "history.h"

#include "accepted.h"
#include "conditions.h"
#include "echoes.h"
#include "harness/records/timings.h"

enum {
    /* A side line is judged against this many commits before its fork. */
    SHARED_COMMITS = 30
};

static void free_environment(gpointer element) {
    json_decref(((environment *)element)->context);
    g_free(element);
}

static void free_trend(gpointer element) {
    trend *series = element;
    g_array_unref(series->cells);
    g_clear_pointer(&series->strands, g_ptr_array_unref);
    g_free(series);
}

void history_free(history *past) {
    if (past) {
        lineage_free(past->tree);
        g_ptr_array_unref(past->runs);
        g_ptr_array_unref(past->environments);
        g_ptr_array_unref(past->trends);
        g_array_unref(past->steps);
        g_hash_table_unref(past->tags);
        g_ptr_array_unref(past->idle_acceptances);
        g_free(past);
    }
}

static const char *or_empty(const char *text) {
    return intern(text ? text : "");
}

static const environment *environment_of(history *past, const results *stored) {
    g_autofree char *fingerprint =
        g_str_to_ascii(or_empty(results_text(stored, NULL, "fingerprint")), "C");
    const char *name = interned("%s (%.8s)", stored->machine.cpu, fingerprint);
    FOR_EACH(const environment, known, past->environments) {
        g_autoptr(GPtrArray) differences = machine_differences(known->context, stored->context);
        if (differences->len == 0 && known->build.compiler == stored->build.compiler &&
            known->build.flags == stored->build.flags) {
            return known;
        }
        name = differences->len == 0 ? known->name : name;
    }
    environment *fresh = g_new(environment, 1);
    *fresh = (environment){json_incref(stored->context), stored->machine, stored->build, name};
    g_ptr_array_add(past->environments, fresh);
    return fresh;
}

static void add_cell(history *past, GHashTable *trends, const results *stored, const past_run *run,
                     const record *result) {
    const char *key = interned("%s %s", or_empty(result->spec.problem_digest), result->spec.name);
    trend *owner = g_hash_table_lookup(trends, key);
    if (!owner) {
        owner = g_new(trend, 1);
        *owner = (trend){result->spec.name, g_array_new(false, false, sizeof(past_cell)), NULL};
        g_ptr_array_add(past->trends, owner);
        g_hash_table_insert(trends, (char *)key, owner);
    }
    json_auto_t *conditions = record_fields(result, ROLE_CONDITION);
    g_autofree char *settings = json_dumps(conditions, JSON_COMPACT);
    summary times = summarize_record(result);
    past_cell one = {run,
                     intern(settings),
                     times.median,
                     times.low,
                     times.high,
                     result->counters.yardstick_seconds,
                     store_change(stored, result),
                     .value_leeway = signal_leeway(SIGNAL_VALUE, result).floor};
    for (cell_signal signal = 0; signal < SIGNAL_COUNT; signal++) {
        one.signals[signal] = signal_read(signal, result);
    }
    g_array_append_val(owner->cells, one);
}

static bool add_run(history *past, GHashTable *trends, const char *file, GError **error) {
    place where;
    tracked how;
    g_autoptr(results) stored = store_read(file, &where, &how, error);
    if (!stored) {
        return false;
    }
    past_run *run = g_new(past_run, 1);
    *run = (past_run){.commit = lineage_add(past->tree, where),
                      .on = environment_of(past, stored),
                      .how = how,
                      .added = where.added,
                      .file = interned("%s", file),
                      .suite = or_empty(results_text(stored, NULL, "suite")),
                      .plan = or_empty(results_text(stored, NULL, "plan")),
                      .cell_count = stored->records->len};
    g_ptr_array_add(past->runs, run);
    FOR_EACH(const record, result, stored->records) {
        add_cell(past, trends, stored, run, result);
        run->timed_cells += is_timed(result);
    }
    if (*where.tags && !g_hash_table_contains(past->tags, run->commit->key)) {
        g_hash_table_insert(past->tags, (char *)run->commit->key, (char *)where.tags);
    }
    past->link = *past->link ? past->link : where.link;
    return true;
}

static int by_run(gconstpointer left, gconstpointer right) {
    const past_run *a = *(const past_run *const *)left;
    const past_run *b = *(const past_run *const *)right;
    int order = ORDER(a->commit->position, b->commit->position);
    return order ? order : ORDER(a->added, b->added);
}

static int by_cell(gconstpointer left, gconstpointer right) {
    return by_run(&((const past_cell *)left)->run, &((const past_cell *)right)->run);
}

static const past_commit *end_of(const trend_step *found) {
    return found->first_after.last->run->commit;
}

static int by_step(gconstpointer left, gconstpointer right) {
    return ORDER(end_of(left)->position, end_of(right)->position);
}

/* Keeps the steps on the commits that no earlier line has. */
static void find_steps(history *past, size_t line, step_rules rules) {
    g_autofree bool *is_on_line = g_new0(bool, past->tree->commits->len);
    size_t shared = 0;
    for (const past_commit *each = past->tree->tips->pdata[line]; each && shared < SHARED_COMMITS;
         each = each->previous) {
        is_on_line[each->position] = true;
        shared += each->line != line;
    }
    FOR_EACH(trend, series, past->trends) {
        g_autoptr(GPtrArray) cells = g_ptr_array_new();
        FOR_EACH_VALUE(past_cell, one, series->cells) {
            if (is_on_line[one->run->commit->position]) {
                g_ptr_array_add(cells, one);
            }
        }
        g_autoptr(GPtrArray) strands = strands_of(cells);
        g_autoptr(GArray) steps = g_array_new(false, false, sizeof(trend_step));
        FOR_EACH(const strand, along, strands) {
            steps_find(series, along, rules, steps);
        }
        FOR_EACH_VALUE(trend_step, found, steps) {
            if (line != MAIN_LINE && found->standing != STANDING_NO_REGRESSION) {
                found->standing = STANDING_OFF_MAIN_LINE;
            }
            g_array_append_vals(past->steps, found, end_of(found)->line == line);
        }
        series->strands = line == MAIN_LINE ? g_steal_pointer(&strands) : series->strands;
    }
}

history *history_read(const char *store, const project *owner, step_rules rules, GError **error) {
    g_autoptr(GPtrArray) files = store_files(store, error);
    if (!files) {
        return NULL;
    }
    g_autoptr(history) past = g_new(history, 1);
    *past = (history){lineage_new(),
                      g_ptr_array_new_with_free_func(g_free),
                      g_ptr_array_new_with_free_func(free_environment),
                      g_ptr_array_new_with_free_func(free_trend),
                      g_array_new(false, false, sizeof(trend_step)),
                      repository_tags(owner->root),
                      or_empty(owner->link),
                      g_ptr_array_new()};
    g_autoptr(GHashTable) trends = g_hash_table_new(NULL, NULL);
    FOR_EACH(const char, file, files) {
        if (!add_run(past, trends, file, error)) {
            return NULL;
        }
    }
    lineage_link(past->tree, owner->root);
    past->link = *past->link || !past->tree->knows_head ? past->link : repository_link(owner->root);
    FOR_EACH(past_run, run, past->runs) {
        run->reference = run->how.reference ? g_hash_table_lookup(past->tree->by_key,
                                                                  commit_key(run->how.reference))
                                            : NULL;
    }
    g_ptr_array_sort(past->runs, by_run);
    FOR_EACH(trend, series, past->trends) {
        g_array_sort(series->cells, by_cell);
    }
    for (size_t line = 0; line < past->tree->tips->len; line++) {
        find_steps(past, line, rules);
    }
    if (rules.suspects) {
        echoes_add(past->trends, rules, past->steps);
    }
    g_array_sort(past->steps, by_step);
    for (size_t i = 0; i < owner->accepted.count; i++) {
        if (!accept_steps(past, &owner->accepted.at[i], owner->root)) {
            g_ptr_array_add(past->idle_acceptances, (char *)intern(owner->accepted.at[i].commit));
        }
    }
    return g_steal_pointer(&past);
}
