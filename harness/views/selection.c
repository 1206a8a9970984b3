/* Two queries make a selection. The inner one works out each row's keys k0, k1, ... and values
 * v0, v1, ..., and the outer one groups by the keys. Rows of one cell have the same `unit`. */
#include "selection.h"

#include "columns.h"
#include "unlike.h"

#include <math.h>

#define append g_string_append_printf

typedef struct builder {
    const source *rows;
    const view *asked;
    const char *is_baseline; /* the condition, or NULL without ratios */
    bool combines;           /* the view says how to */
    const char *aggregate;   /* that all values share, or NULL */
    bool counts_problems;    /* an entry on fewer problems than its rivals says so */
    GString *inner, *outer;
    GError **error;
} builder;

/* After an error, it only keeps the query well formed. */
static const char *expression(builder *to, const char *what, const char *text,
                              const char *otherwise) {
    const char *sql =
        text && !*to->error ? source_expression(to->rows, what, text, to->error) : NULL;
    return sql ? sql : otherwise;
}

static const char *of_baseline(const builder *to, const char *sql) {
    return interned("max(%s) FILTER (WHERE %s) OVER pair", sql, to->is_baseline);
}

/* A ratio is between two cells on one problem. Returns the window that holds them. */
static const char *choose_baseline(builder *to) {
    static const struct {
        const char *column, *window;
    } choices[] = {{"solver", "run, instance"}, {"run", "name, problem_digest"}};
    g_autoptr(GString) known = g_string_new(NULL);
    const char *name = sql_text(to->asked->relative_to);
    for (size_t i = 0; i < G_N_ELEMENTS(choices) && !source_has(to->rows, "sample"); i++) {
        const char *column = choices[i].column;
        g_autoptr(sqlite3_stmt) query =
            query_new(to->rows->store,
                      interned("SELECT max(%s = %s), group_concat(DISTINCT %s), %s FROM %s", column,
                               name, column, choices[i].window, to->rows->sql),
                      NULL);
        if (query && query_next(query, NULL) && sqlite3_column_int(query, 0)) {
            to->is_baseline = interned("%s = %s", column, name);
            return interned("WINDOW pair AS (PARTITION BY %s)", choices[i].window);
        }
        append(known, ". Each %s: %s", column, query ? query_datum(query, 1).text : "none");
    }
    fail(to->error, "relative-to: no cell has a solver or a run called %s%s", name,
         known->len ? known->str : "; ratios are of cells, not of samples");
    return "";
}

/* Of a column X, they are X_low and X_high. Every sample carries its cell's interval, which is not
 * its own. */
static const char *interval_end(builder *to, const char *column, const char *given,
                                const char *end) {
    bool is_median = g_str_equal(column, "seconds") && !source_has(to->rows, "sample");
    const char *name = is_median ? end : interned("%s_%s", column, end);
    return expression(to, end, given, source_column_or(to->rows, name, "NULL"));
}

/* Samples of one process are not independent, so they give no interval. */
static void add_aggregate(builder *to, const char *how, size_t i) {
    if (how && !g_str_equal(how, "median")) {
        append(to->outer, ", %s(v%zu), NULL, NULL", g_str_equal(how, "mean") ? "avg" : how, i);
        return;
    }
    const char *v = interned("v%zu", i);
    const char *pools = source_has(to->rows, "sample") ? "0" : interned("count(%s) > 1", v);
    append(to->outer,
           ", CASE WHEN min(%s) = max(%s) THEN min(%s) WHEN typeof(max(%s)) = 'text' "
           "THEN group_concat(DISTINCT %s) ELSE median(%s) END",
           v, v, v, v, v, v);
    append(to->outer, ", iif(%s, median_low(%s), min(l%zu))", pools, v, i);
    append(to->outer, ", iif(%s, median_high(%s), max(h%zu))", pools, v, i);
}

/* The marks of an entry's cells are counted, unless it has one cell and `always` is false. */
static void add_marks(builder *to, size_t i, bool always) {
    const char *words =
        interned("iif(count(DISTINCT unit) > %d, tally(m%zu, unit), max(m%zu))", !always, i, i);
    if (i == 0 && to->counts_problems) {
        const char *problem = "DISTINCT iif(v0 IS NULL, NULL, text_hash(instance))";
        const char *own = interned("count(%s)", problem);
        const char *set = interned("printf('%%09d %%d', %s, sum(%s))", own, problem);
        words = interned(
            "iif(%s > 0 AND %s < max(%s) OVER rivals, coalesce(%s || ', ', '') || 'on ' || "
            "coalesce(%s || ' of ' || nullif(max(%s) OVER rivals, %s), 'other') || ' problems', "
            "%s)",
            own, set, set, words, own, own, own, words);
    }
    append(to->outer, ", %s", words);
}

static void add_value(builder *to, const view_field *field, size_t i, bool is_extra) {
    const char *value = expression(to, "value", field->column, "NULL");
    const char *low = interval_end(to, field->column, field->low, "low");
    const char *high = interval_end(to, field->column, field->high, "high");
    const char *usual_mark = source_column_or(
        to->rows, interned("%s_mark", field->column),
        expression(to, "mark", to->asked->mark, source_column_or(to->rows, "mark", "NULL")));
    const char *mark = expression(to, "mark", field->mark, is_extra ? "NULL" : usual_mark);
    if (!to->asked->mark && source_has(to->rows, "failure") && column_is_cost(field->column)) {
        value = interned("iif(failure IS NULL, %s, NULL)", value);
    }
    if (to->is_baseline && !is_extra) {
        const char *both =
            interned("%s, %s, %s, %s, %s, %s", value, low, high, of_baseline(to, value),
                     of_baseline(to, low), of_baseline(to, high));
        value = interned("1.0 * %s / %s", value, of_baseline(to, value));
        low = interned("iif(%s, NULL, ratio_low(%s))", to->is_baseline, both);
        high = interned("iif(%s, NULL, ratio_high(%s))", to->is_baseline, both);
        mark = interned("coalesce(%s, 'baseline ' || %s, iif(%s, NULL, 'no baseline'))", mark,
                        of_baseline(to, mark), of_baseline(to, "1"));
    }
    append(to->inner, ", %s AS v%zu, %s AS l%zu, %s AS h%zu, %s AS m%zu, %s AS t%zu", value, i, low,
           i, high, i, mark, i, expression(to, "tone", field->tone, "NULL"), i);
    if (is_extra) {
        append(to->outer, ", max(v%zu), NULL, max(h%zu), max(m%zu), NULL", i, i, i);
        return;
    }
    add_aggregate(to, field->aggregate ? field->aggregate : to->asked->aggregate, i);
    add_marks(to, i, field->aggregate && !view_is(to->asked, "distribution"));
    append(to->outer, ", max(t%zu)", i);
    to->combines |= field->aggregate != NULL;
    to->aggregate = field->aggregate ? NULL : to->aggregate;
}

static bool is_placed(const request *plan, const char *column) {
    for (span part = 0; part < SPANS; part++) {
        for (size_t i = 0; i < plan->keys[part].count; i++) {
            if (g_str_equal(plan->keys[part].at[i].column, column)) {
                return true;
            }
        }
    }
    return false;
}

/* In the order in which read_entry() takes them. */
static void add_facts(builder *to, const request *plan) {
    const source *rows = to->rows;
    const char *wrong = source_column_or(rows, "wrong", "0");
    bool says_scale = to->asked->mark || is_placed(plan, "divisor");
    append(to->inner, ", %s OR %s AS is_wrong, %s AS is_solved, %s IS NOT 'skipped' AS was_tried",
           wrong, to->is_baseline ? of_baseline(to, wrong) : "0",
           source_column_or(rows, "solved", "1"), source_column_or(rows, "status", "NULL"));
    append(to->inner, ", %s AS why, 'at 1/' || nullif(CAST(%s AS INTEGER), 1) AS scaled",
           source_column_or(rows, "failure", "NULL"),
           says_scale ? "1" : source_column_or(rows, "divisor", "1"));
    append(to->inner, ", nullif(%s, 0) + %d * %s AS style", source_column_or(rows, "colour", "0"),
           SOLVER_COLOURS, source_column_or(rows, "is_pytorch", "0"));
    append(to->outer, ", max(is_wrong), min(is_solved), max(was_tried), max(why), "
                      "iif(count(scaled) = count(*) AND min(scaled) = max(scaled), max(scaled), "
                      "tally(scaled, unit)), max(style)");
    append(to->inner, ", %s AS sampled_cell",
           source_has(rows, "sample") ? source_column_or(rows, "cell", "0") : "NULL");
}

static void *allocate(selection *chosen, size_t count, size_t size) {
    g_ptr_array_add(chosen->owned, g_malloc0_n(count + 1, size));
    return chosen->owned->pdata[chosen->owned->len - 1];
}

static entry *read_entry(selection *chosen, sqlite3_stmt *query) {
    const request *plan = &chosen->plan;
    entry *found = allocate(chosen, 0, sizeof(entry));
    int at = 0;
    found->position = chosen->entries->len;
    found->count = query_datum(query, at++).whole;
    for (span part = 0; part < SPANS; part++) {
        found->keys[part] = allocate(chosen, plan->keys[part].count, sizeof(datum));
        for (size_t i = 0; i < plan->keys[part].count; i++) {
            found->keys[part][i] = query_datum(query, at++);
        }
    }
    found->readings = allocate(chosen, plan->values.count + plan->extras.count, sizeof(reading));
    for (size_t i = 0; i < plan->values.count + plan->extras.count; i++, at += 5) {
        found->readings[i] =
            (reading){query_datum(query, at), query_datum(query, at + 1).number,
                      query_datum(query, at + 2).number, query_datum(query, at + 3).text,
                      query_datum(query, at + 4).text};
    }
    found->wrong = sqlite3_column_int(query, at++);
    found->solved = sqlite3_column_int(query, at++);
    found->tried = sqlite3_column_int(query, at++);
    found->failure = query_datum(query, at++).text;
    found->scaled = query_datum(query, at++).text;
    found->style = sqlite3_column_int(query, at);
    return found;
}

/* The names of the view's `order` come first, and the others as they appear. */
static void rank_texts(selection *chosen, span part, size_t key) {
    g_autoptr(GHashTable) ranks = g_hash_table_new(NULL, NULL);
    view_texts order = chosen->plan.asked->order;
    for (size_t i = 0; i < order.count; i++) {
        g_hash_table_insert(ranks, (char *)intern(order.at[i]), GSIZE_TO_POINTER(i + 1));
    }
    FOR_EACH(const entry, each, chosen->entries) {
        datum *value = &each->keys[part][key];
        view_meets(chosen->plan.asked, value->text);
        if (value->text && !g_hash_table_contains(ranks, value->text)) {
            g_hash_table_insert(ranks, (char *)value->text,
                                GSIZE_TO_POINTER(order.count + each->position + 1));
        }
        value->number = value->text
                            ? (double)GPOINTER_TO_SIZE(g_hash_table_lookup(ranks, value->text))
                            : value->number;
    }
}

/* Each run gets its own rows or panels, unless the view has another place for it. */
static void place_run(selection *chosen, const source *rows) {
    view_fields *outer = &chosen->plan.keys[SPAN_OUTER];
    if (rows->store->runs->len > 1 && source_has(rows, "run") && !is_placed(&chosen->plan, "run")) {
        view_field *fields = allocate(chosen, outer->count, sizeof(view_field));
        fields[0].column = "run";
        for (size_t i = 0; i < outer->count; i++) {
            fields[i + 1] = outer->at[i];
        }
        *outer = (view_fields){fields, outer->count + 1};
    }
}

/* Returns the list to group by. `of_series` gets the same without the last span. */
static const char *add_keys(builder *to, const request *plan, const char **of_series) {
    const char *keys = "''";
    size_t count = 0;
    for (span part = 0; part < SPANS; part++) {
        *of_series = keys;
        for (size_t i = 0; i < plan->keys[part].count; i++, count++) {
            append(to->inner, ", %s AS k%zu",
                   expression(to, "column", plan->keys[part].at[i].column, "NULL"), count);
            append(to->outer, ", k%zu", count);
            keys = interned("%s, k%zu", keys, count);
        }
    }
    return keys;
}

/* Entries are rivals if their keys differ only in what was measured, and not on what. */
static const char *keys_of_rivals(const request *plan) {
    static const char *const contenders[] = {"solver", "run", "machine", "revision", NULL};
    const char *keys = "''";
    size_t count = 0;
    for (span part = 0; part < SPANS; part++) {
        for (size_t i = 0; i < plan->keys[part].count; i++, count++) {
            bool is_shared = !g_strv_contains(contenders, plan->keys[part].at[i].column);
            keys = is_shared ? interned("%s, k%zu", keys, count) : keys;
        }
    }
    return keys;
}

/* The tidy table numbers its own rows, which saves sorting them. */
static const char *order_of_rows(builder *to) {
    if (!to->asked->from && !to->asked->sort) {
        return source_has(to->rows, "sample") ? "cell + sample / 1e9" : "cell";
    }
    return interned("row_number() OVER (ORDER BY %s, %s)",
                    expression(to, "sort", to->asked->sort, "NULL"),
                    source_column_or(to->rows, "cell", "NULL"));
}

static bool select_entries(selection *chosen, builder *to) {
    const request *plan = &chosen->plan;
    const char *window = to->asked->relative_to ? choose_baseline(to) : "";
    const char *where = expression(to, "where", to->asked->where, "1");
    append(to->inner, "SELECT %s AS is_kept, %s AS place", where, order_of_rows(to));
    const char *of_series = NULL;
    const char *keys = add_keys(to, plan, &of_series);
    for (size_t i = 0; i < plan->values.count + plan->extras.count; i++) {
        bool is_extra = i >= plan->values.count;
        add_value(to, is_extra ? &plan->extras.at[i - plan->values.count] : &plan->values.at[i], i,
                  is_extra);
    }
    add_facts(to, plan);
    append(to->inner, "%s FROM %s WHERE %s OR %s %s", unlike_columns(to->rows), to->rows->sql,
           where, to->is_baseline ? to->is_baseline : "0", window);
    g_autofree char *kept =
        g_strdup_printf("(SELECT *, coalesce(sampled_cell, place) AS unit FROM (%s)) WHERE is_kept",
                        to->inner->str);
    append(to->outer, " FROM %s GROUP BY %s WINDOW rivals AS (PARTITION BY %s) ORDER BY min(place)",
           kept, plan->keeps_rows ? "place" : keys, keys_of_rivals(plan));
    g_autoptr(sqlite3_stmt) query =
        *to->error ? NULL : query_new(to->rows->store, to->outer->str, to->error);
    bool has_shared = false;
    while (query && query_next(query, to->error)) {
        entry *found = read_entry(chosen, query);
        has_shared |= found->count > 1;
        g_ptr_array_add(chosen->entries, found);
    }
    return !*to->error &&
           (!has_shared || unlike_check(to->rows, kept, keys, to->combines, to->aggregate,
                                        chosen->notes, to->error)) &&
           (!(plan->joins_places || to->asked->fit) ||
            unlike_note_along(to->rows, kept, of_series, plan->keys[SPAN_PLACE].at->column,
                              chosen->notes, to->error));
}

selection *selection_new(const source *rows, request plan, GError **error) {
    g_autoptr(selection) chosen = g_new(selection, 1);
    *chosen = (selection){plan, g_ptr_array_new(), g_ptr_array_new(),
                          g_ptr_array_new_with_free_func(g_free)};
    place_run(chosen, rows);
    g_autoptr(GString) inner = g_string_new(NULL);
    g_autoptr(GString) outer = g_string_new("SELECT count(*)");
    bool counts_problems = !plan.asked->mark && !plan.keeps_rows && !is_placed(&plan, "instance");
    const char *aggregate = plan.asked->aggregate;
    builder to = {rows,
                  plan.asked,
                  NULL,
                  aggregate != NULL,
                  aggregate ? aggregate : "median",
                  counts_problems,
                  inner,
                  outer,
                  error};
    if (!select_entries(chosen, &to)) {
        return NULL;
    }
    for (span part = 0; part < SPANS; part++) {
        for (size_t i = 0; i < chosen->plan.keys[part].count; i++) {
            rank_texts(chosen, part, i);
        }
    }
    return g_steal_pointer(&chosen);
}

void selection_free(selection *chosen) {
    if (chosen) {
        g_ptr_array_unref(chosen->entries);
        g_ptr_array_unref(chosen->notes);
        g_ptr_array_unref(chosen->owned);
        g_free(chosen);
    }
}
