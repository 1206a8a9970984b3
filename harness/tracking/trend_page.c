#include "trend_page.h"

#include "comparison.h"
#include "history_text.h"

#include <math.h>

enum {
    MOST_FIGURES = 24,
    MOST_TICS = 30,
    TIME_STYLE = 2,
    BYTES_STYLE = 13,
    WORK_STYLE = 15,
    STEP_STYLE = 1
};

/* `signal` is EXACT_SIGNAL_COUNT for the time. NAN where the point has no such figure. */
static double figure_at(const trend_point *point, cell_signal signal) {
    double value = signal == EXACT_SIGNAL_COUNT ? point->seconds : (double)point->signals[signal];
    return value > 0 ? value : NAN;
}

static double first_figure(const trend *series, cell_signal signal) {
    double first = NAN;
    for (guint i = 0; isnan(first) && i < series->points->len; i++) {
        first = figure_at(&g_array_index(series->points, trend_point, i), signal);
    }
    return first;
}

static void add_line(figure *plot, const trend *series, cell_signal signal, const char *label,
                     int style) {
    double first = first_figure(series, signal);
    figure_series(plot, label, style);
    for (guint i = 0; !isnan(first) && i < series->points->len; i++) {
        const trend_point *point = &g_array_index(series->points, trend_point, i);
        FIGURE_ROW(plot, i + 1, 100 * figure_at(point, signal) / first);
    }
}

static void add_steps(figure *plot, const history *past, const trend *series) {
    const trend_point *points = &g_array_index(series->points, trend_point, 0);
    figure_series(plot, "Lasting change", STEP_STYLE);
    bool marked = false;
    for (guint i = 0; i < past->steps->len; i++) {
        const trend_step *found = &g_array_index(past->steps, trend_step, i);
        cell_signal signal = found->in_time ? EXACT_SIGNAL_COUNT : found->signal;
        bool is_drawn = found->in_time || signal == SIGNAL_BYTES || signal == SIGNAL_WORK;
        if (found->series == series && is_drawn) {
            FIGURE_ROW(plot, (double)(found->first_after - points) + 1,
                       100 * figure_at(found->first_after, signal) / first_figure(series, signal));
            marked = true;
        }
    }
    figure_number(plot, "marked", marked);
}

static void add_figure(page *document, const history *past, const trend *series, size_t number,
                       print_size size) {
    g_autofree char *name = g_strdup_printf("trend-%zu", number);
    g_autoptr(figure) plot =
        figure_new(name, "trend", "commit, from 1; percent of the first commit's figure");
    add_line(plot, series, EXACT_SIGNAL_COUNT, "Time", TIME_STYLE);
    add_line(plot, series, SIGNAL_BYTES, "Bytes requested", BYTES_STYLE);
    add_line(plot, series, SIGNAL_WORK, "Work", WORK_STYLE);
    add_steps(plot, past, series);
    const trend_point *points = &g_array_index(series->points, trend_point, 0);
    for (guint i = 0; i < series->points->len; i++) {
        figure_push_text(plot, "tics", short_commit(points[i].run).text);
    }
    figure_number(plot, "stride", ceil(series->points->len / (double)MOST_TICS));
    figure_text(plot, "cell", series->name);
    g_autofree char *caption =
        g_strdup_printf("%s on %s. Its first time was %s.", series->name, points->run->machine,
                        format_seconds(first_figure(series, EXACT_SIGNAL_COUNT)).text);
    figure_print_size(plot, size);
    page_figure(document, plot, caption);
}

void trends_describe(page *document, const history *past, print_size size) {
    page_section(document, "Trends", false);
    if (past->steps->len == 0) {
        page_paragraph(document, "No lasting change was found.");
    }
    g_autoptr(table) steps = history_step_table(past);
    page_table(document, steps, SHOW_OPEN);

    /* The cells that changed come first, and of those the latest. */
    g_autoptr(GPtrArray) order = g_ptr_array_new();
    for (guint i = past->steps->len; i > 0; i--) {
        g_ptr_array_add(order, (gpointer)g_array_index(past->steps, trend_step, i - 1).series);
    }
    g_ptr_array_extend(order, past->trends, NULL, NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    size_t count = 0;
    FOR_EACH(trend, series, order) {
        if (series->points->len > 1 && !isnan(first_figure(series, EXACT_SIGNAL_COUNT)) &&
            g_hash_table_add(seen, series) && ++count <= MOST_FIGURES) {
            add_figure(document, past, series, count, size);
        }
    }
    if (count > MOST_FIGURES) {
        page_paragraph(document, interned("%zu more cells are not plotted.", count - MOST_FIGURES));
    } else if (count == 0) {
        page_paragraph(document, "A trend needs one cell at two commits on one machine.");
    }
    g_autoptr(table) runs = history_run_table(past);
    page_table(document, runs, SHOW_FOLDED);
}

bool trend_section(page *document, const char *store, print_size size, GError **error) {
    g_autoptr(history) past = history_read(store, DEFAULT_THRESHOLD, error);
    if (past) {
        trends_describe(document, past, size);
    }
    return past != NULL;
}
