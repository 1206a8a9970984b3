#include "graph_plan.h"

#include "harness/base/escape.h"
#include "harness/base/process.h"
#include "harness/render/format.h"

enum {
    DRAWN_COLUMNS = 72,
    DRAWN_ROWS = 8,
    LABEL_WIDTH = 9
};

/* The exact planner's time doubles with every second storage, and nobody asked for it. */
#define SECOND_TRY_SECONDS 10

static graph_plan *plan_with(graph_problem asked, graph_planner *planner,
                             const knap_options *options) {
    const knap_graph *whole = &asked.graph->whole;
    graph_plan *found = g_new(graph_plan, 1);
    *found = (graph_plan){.asked = asked,
                          .saved = g_malloc0(whole->storage_count + 1),
                          .claimed = KNAP_GRAPH_RESULT_INIT,
                          .held = g_new0(int64_t, whole->operation_count)};
    double start = monotonic_seconds();
    found->status = planner(whole, asked.limit, options, found->saved, &found->claimed);
    found->seconds = monotonic_seconds() - start;
    found->step = replay_plan(whole, found->saved, found->held);
    return found;
}

graph_plan *graph_plan_new(graph_problem asked, graph_planner *planner,
                           const knap_options *options) {
    graph_plan *found = plan_with(asked, planner, options);
    knap_options brief = *options;
    brief.time_limit = MIN(SECOND_TRY_SECONDS, options->time_limit - found->seconds);
    if (found->status != KNAP_OVER_LIMIT || found->claimed.proven || brief.time_limit <= 0) {
        return found;
    }
    graph_plan *exact = plan_with(asked, knap_graph_plan_exactly, &brief);
    if (exact->status == KNAP_TIMEOUT && exact->step.peak <= asked.limit) {
        exact->status = KNAP_OK;
    }
    bool is_settled = exact->status == KNAP_OK || exact->status == KNAP_OVER_LIMIT;
    exact->seconds = found->seconds += exact->seconds;
    graph_plan_free(is_settled ? found : exact);
    return is_settled ? exact : found;
}

void graph_plan_free(graph_plan *found) {
    if (found) {
        g_free(found->saved);
        g_free(found->held);
        g_free(found);
    }
}

bool graph_plan_exists(const graph_plan *found) {
    return found->status == KNAP_OK || found->status == KNAP_OVER_LIMIT ||
           found->status == KNAP_TIMEOUT;
}

bool graph_plan_is_refuted(const graph_plan *found) {
    return graph_plan_exists(found) &&
           (!found->step.keeps_rules || found->step.peak != found->claimed.peak ||
            found->step.added_cost != found->claimed.added_cost);
}

const char *graph_plan_fault(const graph_plan *found) {
    return planner_fault(found->status, found->asked.limit, &found->claimed);
}

json_t *graph_plan_json(const graph_plan *found, bool with_storages) {
    const step_graph *graph = found->asked.graph;
    int64_t limit = found->asked.limit;
    json_t *object =
        json_pack("{ss ss so sI}", "graph", graph->name, "status", knap_status_name(found->status),
                  "limit", limit == KNAP_LEAST_PEAK ? json_null() : json_integer(limit),
                  "full_peak", (json_int_t)found->asked.full_peak);
    if (!graph_plan_exists(found)) {
        return object;
    }
    json_object_update_new(
        object, json_pack("{sI sI sf sb sI sI sf}", "peak", (json_int_t)found->step.peak,
                          "added_cost", (json_int_t)found->step.added_cost, "extra_work",
                          replay_extra_work(found->step), "proven", found->claimed.proven,
                          "saved_bytes", (json_int_t)found->step.saved_bytes, "work",
                          (json_int_t)found->claimed.work, "seconds", found->seconds));
    json_t *saved = json_array();
    for (size_t storage = 0; storage < graph->whole.storage_count; storage++) {
        json_array_append_new(saved,
                              found->saved[storage] ? json_integer((json_int_t)storage) : NULL);
    }
    json_object_update_new(object, json_pack("{so}", "saved", saved));
    if (!with_storages) {
        json_object_del(object, "saved");
    }
    return object;
}

/* Each column is the most held during its share of the operations, in eighths of a row. */
static void draw(GString *out, const graph_plan *found) {
    static const char *const blocks[] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    const knap_graph *whole = &found->asked.graph->whole;
    size_t columns = MIN(whole->operation_count, DRAWN_COLUMNS);
    int eighths[DRAWN_COLUMNS] = {0};
    for (size_t i = 0; i < whole->operation_count; i++) {
        int *column = &eighths[i * columns / whole->operation_count];
        double share = (double)found->held[i] / (double)MAX(found->step.peak, 1);
        *column = MAX(*column, (int)(share * 8 * DRAWN_ROWS + 0.5));
    }
    for (int row = DRAWN_ROWS; row-- > 0;) {
        g_string_append_printf(out, "%*s │", LABEL_WIDTH,
                               row == DRAWN_ROWS - 1 ? format_bytes((double)found->step.peak).text
                                                     : "");
        for (size_t column = 0; column < columns; column++) {
            g_string_append(out, blocks[CLAMP(eighths[column] - 8 * row, 0, 8)]);
        }
        g_string_append_c(out, '\n');
    }
    int turn = (int)(whole->forward_count * columns / whole->operation_count);
    g_string_append_printf(out, "%*s └%-*.*s^ backward\n", LABEL_WIDTH, "0", turn, turn,
                           " forward");
}

char *graph_plan_text(const graph_plan *found) {
    const graph_problem *asked = &found->asked;
    const knap_graph *whole = &asked->graph->whole;
    bool seeks_least = asked->limit == KNAP_LEAST_PEAK || found->step.peak > asked->limit;
    GString *out = g_string_new(NULL);
    escape_terminal(out, asked->graph->name);
    g_string_append_printf(out, ": %s operations, %s of them forward\n",
                           format_count((int64_t)whole->operation_count).text,
                           format_count((int64_t)whole->forward_count).text);
    g_string_append_printf(out, "Peak        %s (%s bytes), where saving everything takes %s\n",
                           format_bytes((double)found->step.peak).text,
                           format_count(found->step.peak).text,
                           format_bytes((double)asked->full_peak).text);
    g_string_append_printf(out, "Extra work  %s, from %s operations that run again\n",
                           format_percent(replay_extra_work(found->step)).text,
                           format_count((int64_t)found->step.rerun_count).text);
    g_string_append_printf(out, "Saved       %s\n",
                           format_bytes((double)found->step.saved_bytes).text);
    g_string_append_printf(out, "Search      %s; %s the least %s\n\n",
                           format_seconds(found->seconds).text,
                           found->claimed.proven ? "proven to be" : "not proven to be",
                           seeks_least ? "peak" : "work that fits");
    draw(out, found);
    return g_string_free(out, false);
}

table *graph_plan_table(const graph_plan *found) {
    const step_graph *graph = found->asked.graph;
    table *sheet = TABLE_NEW("plan", "What is saved for the backward pass", {"Storage", UNIT_COUNT},
                             {"Written by", UNIT_TEXT}, {"Size", UNIT_BYTES});
    for (size_t storage = 0; storage < graph->whole.storage_count; storage++) {
        if (found->saved[storage]) {
            table_count(sheet, (int64_t)storage);
            table_text(sheet, step_graph_storage_name(graph, storage));
            table_count(sheet, graph->whole.storages[storage].bytes);
        }
    }
    return sheet;
}

static void add_memory(figure *plot, const knap_graph *whole, const int64_t *held) {
    for (size_t i = 0; i < whole->operation_count; i++) {
        FIGURE_ROW(plot, (double)i, (double)held[i]);
    }
}

figure *graph_plan_figure(const graph_plan *found) {
    const knap_graph *whole = &found->asked.graph->whole;
    figure *plot = figure_new("plan", "step-memory", "operation, bytes held");
    figure_text(plot, "heading", found->asked.graph->name);
    figure_number(plot, "forward_count", (double)whole->forward_count);
    figure_number(plot, "limit", (double)found->asked.limit);
    g_autofree int64_t *held = g_new(int64_t, whole->operation_count);
    replay_plan(whole, NULL, held);
    figure_series(plot, "everything saved", 10);
    add_memory(plot, whole, held);
    figure_series(plot, "this plan", 2);
    add_memory(plot, whole, found->held);
    return plot;
}
