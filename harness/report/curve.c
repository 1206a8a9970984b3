#include "curve.h"

#include "harness/render/format.h"

#include "harness/base/each.h"

#include <math.h>

enum {
    PLOTTED_POINTS = 2000
};

static const knap_point *point_at(const GArray *points, size_t index) {
    return &g_array_index(points, knap_point, index);
}

static const knap_point *last_point(const GArray *points) {
    return point_at(points, points->len - 1);
}

static void keep_points(void *context, const knap_point *points, size_t count) {
    curve *line = context;
    if (count <= G_MAXUINT / sizeof *points) {
        g_array_append_vals(line->points, points, (guint)count);
    }
}

/* Whether `solve` gives this point at the budget, and not one before or after it. */
static bool selects(const curve *line, number budget, const knap_point *point) {
    int64_t capacity = problem_capacity_at(line->made, budget);
    return capacity >= point->weight &&
           (point == last_point(line->points) || capacity < point[1].weight);
}

/* Near 2^53, points can lie closer together than any two budgets that are not whole. */
static void drop_unreachable(curve *line) {
    knap_point *points = (knap_point *)line->points->data;
    guint kept = 0;
    for (guint i = 0; i < line->points->len; i++) {
        if (points[i].weight < INT64_C(1) << 50 ||
            selects(line, problem_budget_for(line->made, points[i].weight), &points[i])) {
            points[kept++] = points[i];
        }
    }
    g_array_set_size(line->points, kept);
}

static const knap_point *find_knee(const GArray *points) {
    const knap_point *first = point_at(points, 0);
    const knap_point *last = last_point(points);
    const knap_point *knee = NULL;
    __int128 furthest = 0;
    for (const knap_point *point = first; point < last; point++) {
        __int128 height = (__int128)(point->value - first->value) * last->weight -
                          (__int128)(last->value - first->value) * point->weight;
        if (height > furthest) {
            furthest = height;
            knee = point;
        }
    }
    return knee;
}

/* The file's own budget plays no part. */
static problem *problem_without_limit(const instance *source, const char *scale, GError **error) {
    double total = 0;
    for (size_t i = 0; i < source->count; i++) {
        total += source->memory[i];
    }
    g_autofree char *budget = g_strdup_printf("%.0f", fmin(ceil(total), nextafter(0x1p63, 0)));
    problem *made = problem_make(source, budget, scale, error);
    if (made) {
        __int128 weight = 0;
        for (size_t i = 0; i < source->count; i++) {
            weight += made->whole.weights[i];
        }
        made->whole.capacity = (int64_t)MIN(weight, INT64_MAX);
    }
    return made;
}

curve *curve_new(const instance *source, const char *budget, const char *scale,
                 const knap_options *options, GError **error) {
    problem *made = budget ? problem_make(source, budget, scale, error)
                           : problem_without_limit(source, scale, error);
    if (!made) {
        return NULL;
    }
    curve *line = g_new0(curve, 1);
    line->made = made;
    line->points = g_array_new(false, false, sizeof(knap_point));
    line->status = knap_frontier(&made->whole, options, keep_points, line);
    if (line->points->len > 0) {
        drop_unreachable(line);
        line->knee = find_knee(line->points);
    } else if (line->status == KNAP_OK) {
        line->status = KNAP_OUT_OF_MEMORY;
    }
    for (size_t i = 0; i < source->count; i++) {
        line->total_value += MAX(made->whole.values[i], 0);
    }
    return line;
}

void curve_free(curve *line) {
    if (line) {
        problem_free(line->made);
        g_array_unref(line->points);
        g_free(line);
    }
}

static GPtrArray *select_points(const curve *line, size_t most) {
    const GArray *points = line->points;
    GPtrArray *selected = g_ptr_array_new();
    for (size_t i = 0, step = 0; i < points->len; i++) {
        const knap_point *point = point_at(points, i);
        bool wanted = points->len <= most || point == line->knee || point == last_point(points);
        /* It is the best at each step's budget that falls short of the next point. */
        while (point < last_point(points) && (__int128)last_point(points)->weight * step <
                                                 (__int128)point[1].weight * (most - 1)) {
            wanted = true;
            step++;
        }
        if (wanted) {
            g_ptr_array_add(selected, (void *)point);
        }
    }
    return selected;
}

static double budget_of(const curve *line, const knap_point *point) {
    return problem_budget_for(line->made, point->weight).real;
}

/* NAN if the instance does not say. */
static double bytes_of(const curve *line, const knap_point *point) {
    const problem *made = line->made;
    if (made->in_bytes) {
        return (double)point->weight;
    }
    int64_t total = made->source->total_bytes;
    return total > 0 ? budget_of(line, point) * (double)total : NAN;
}

static double recomputed_share(const curve *line, const knap_point *point) {
    return (double)(line->total_value - point->value) / (double)MAX(line->total_value, 1);
}

static json_t *point_json(const curve *line, const knap_point *point) {
    number budget = problem_budget_for(line->made, point->weight);
    return json_pack("{so sI so so}", "budget",
                     budget.is_whole ? json_integer(budget.whole) : json_real(budget.real),
                     "weight", (json_int_t)point->weight, "runtime_saved",
                     problem_runtime_to_json(line->made, point->value), "runtime_recomputed",
                     problem_runtime_to_json(line->made, line->total_value - point->value));
}

json_t *curve_to_json(const curve *line, size_t most) {
    g_autoptr(GPtrArray) selected = select_points(line, most);
    json_t *points = json_array();
    for (size_t i = 0; i < selected->len; i++) {
        json_array_append_new(points, point_json(line, selected->pdata[i]));
    }
    return json_pack("{ss ss sI sI so so}", "instance", line->made->source->name, "status",
                     knap_status_name(line->status), "capacity",
                     (json_int_t)line->made->whole.capacity, "point_count",
                     (json_int_t)line->points->len, "knee",
                     line->knee ? point_json(line, line->knee) : json_null(), "points", points);
}

table *curve_data_new(void) {
    table *data = table_new("frontier", NULL);
    table_add_column(data, "instance", UNIT_TEXT);
    static const char *const numbers[] = {"budget", "weight", "runtime_saved", "runtime_recomputed",
                                          "knee"};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        table_add_column(data, numbers[i], UNIT_NUMBER);
    }
    return data;
}

static void add_exact_runtime(const curve *line, int64_t value, table *data) {
    if (line->made->source->whole_runtime) {
        table_count(data, value);
    } else {
        table_number(data, problem_runtime(line->made, value));
    }
}

void curve_add_data(const curve *line, size_t most, table *data) {
    g_autoptr(GPtrArray) selected = select_points(line, most);
    FOR_EACH(const knap_point, point, selected) {
        table_text(data, line->made->source->name);
        number budget = problem_budget_for(line->made, point->weight);
        if (budget.is_whole) {
            table_count(data, budget.whole);
        } else {
            table_number(data, budget.real);
        }
        table_count(data, point->weight);
        add_exact_runtime(line, point->value, data);
        add_exact_runtime(line, line->total_value - point->value, data);
        table_count(data, point == line->knee);
    }
}

/* Rounded up to the fewest digits, from four, at which `solve` still gives the point. */
static void add_short_budget(table *sheet, const curve *line, const knap_point *point) {
    number budget = problem_budget_for(line->made, point->weight);
    int places = budget.real > 0 ? MAX(3 - (int)floor(log10(budget.real)), 0) : 0;
    for (; places <= 15 && budget.real * pow(10, places) < 1e15; places++) {
        double factor = pow(10, places);
        double units = rint(budget.real * factor);
        double shown = (units / factor < budget.real ? units + 1 : units) / factor;
        if (selects(line, number_from_real(shown), point)) {
            table_printf(sheet, "%.*f", places, shown);
            return;
        }
    }
    if (budget.is_whole) {
        table_printf(sheet, "%" G_GINT64_FORMAT, budget.whole);
    } else {
        table_text(sheet, format_unrounded(budget.real).text);
    }
}

table *curve_table(const curve *line, size_t most) {
    g_autofree char *title =
        g_strdup_printf("Recomputation against memory: %s", line->made->source->name);
    table *sheet = table_new("frontier", title);
    bool has_bytes = !isnan(bytes_of(line, point_at(line->points, 0)));
    table_add_column(sheet, "Budget", UNIT_NUMBER);
    if (has_bytes) {
        table_add_column(sheet, line->made->rounded ? "Memory, as rounded" : "Memory", UNIT_BYTES);
    }
    table_add_column(sheet, "Runtime saved", UNIT_NUMBER);
    table_add_column(sheet, "Recomputed", UNIT_NUMBER);
    table_add_column(sheet, "Of all", UNIT_PERCENT);
    table_add_column(sheet, "Note", UNIT_TEXT);
    g_autoptr(GPtrArray) selected = select_points(line, most);
    FOR_EACH(const knap_point, point, selected) {
        add_short_budget(sheet, line, point);
        if (has_bytes) {
            table_number(sheet, bytes_of(line, point));
        }
        table_number(sheet, problem_runtime(line->made, point->value));
        table_number(sheet, problem_runtime(line->made, line->total_value - point->value));
        table_number(sheet, recomputed_share(line, point));
        table_text(sheet, point == line->knee ? "knee" : NULL);
    }
    table_note(sheet, "%u of %s optimal trade-offs, each at the least budget that reaches it.",
               selected->len, format_count(line->points->len).text);
    table_note(sheet, line->knee ? "Past the knee, more memory saves less than it does on average."
                                 : "There is no knee: no budget saves more than its share.");
    if (line->made->rounded) {
        table_note(sheet,
                   "Sizes are rounded at scale %g, so an answer may hold more than its budget; "
                   "--scale exact rounds nothing.",
                   line->made->scale);
    }
    return sheet;
}

figure *curve_figure(const curve *line, const char *name) {
    figure *plot = figure_new(name, "frontier", "budget, runtime recomputed (% of all)");
    figure_text(plot, "heading", line->made->source->name);
    const knap_point *last = last_point(line->points);
    figure_number(plot, "last_budget", budget_of(line, last));
    double bytes = bytes_of(line, last);
    figure_number(plot, "last_gigabytes", isnan(bytes) ? 0 : bytes / 1e9);
    g_autoptr(GPtrArray) selected = select_points(line, PLOTTED_POINTS);
    figure_series(plot, "optimum", 2);
    FOR_EACH(const knap_point, point, selected) {
        FIGURE_ROW(plot, budget_of(line, point), 100 * recomputed_share(line, point));
    }
    if (line->knee) {
        double budget = budget_of(line, line->knee);
        double share = recomputed_share(line, line->knee);
        g_autofree char *label =
            g_strdup_printf("knee: %s recomputed at budget %s", format_percent(share).text,
                            format_number(budget).text);
        figure_series(plot, label, 1);
        FIGURE_ROW(plot, budget, 100 * share);
    }
    return plot;
}
