/* A view as a figure. Its entries become traces, which plots/view.gp draws: each is the points of
 * one series in one panel, or the marks on some of them.
 *
 * A cumulative plot gives, for each value t, how many problems a series solves within t. A
 * performance profile (Dolan and Moré, 2002) gives, for each factor t, the share of the problems
 * that it solves within t times the best value, among those that every series tried. */
#include "axis.h"
#include "columns.h"
#include "drawing.h"
#include "harness/stats/power_law.h"
#include "harness/stats/values.h"

#include <math.h>
#include <string.h>

enum {
    MOST_SERIES = 70, /* as many as differ in their marks or dashes */
    MOST_PANELS = 24,
    MOST_CATEGORIES = 200
};

/* The readings of a distribution. */
enum {
    MEDIAN,
    LEAST,
    MOST,
    LOWER_QUARTILE,
    UPPER_QUARTILE,
    BOX_READINGS
};

static bool counts_problems(const view *asked) {
    return view_is(asked, "profile") || view_is(asked, "cumulative");
}

static bool holds_text(const source *rows, const view_field *field) {
    const char *sql = source_expression(rows, "", field->column, NULL);
    g_autoptr(sqlite3_stmt) query =
        sql ? query_new(rows->store,
                        interned("SELECT typeof(%s) FROM %s WHERE %s NOT NULL LIMIT 1", sql,
                                 rows->sql, sql),
                        NULL)
            : NULL;
    return query && query_next(query, NULL) && g_str_equal(query_datum(query, 0).text, "text");
}

selection *figure_select(const source *rows, const view *asked, GError **error) {
    static view_field seconds = {.column = "seconds", .least = NAN, .most = NAN};
    static view_field instance = {.column = "instance"};
    view_fields place = asked->x;
    view_fields value = asked->y.count ? asked->y : (view_fields){&seconds, 1};
    if (counts_problems(asked)) {
        value = asked->x.count && !asked->y.count ? asked->x : value;
        place = (view_fields){&instance, 1};
    } else if (holds_text(rows, value.at)) {
        place = value;
        value = asked->x;
    }
    if (holds_text(rows, value.at)) {
        fail(error, "'%s' is text, and the figure needs numbers there", value.at->column);
        return NULL;
    }
    if (view_is(asked, "distribution")) {
        static const char *const readings[] = {"median", "min", "max", "quartile_low",
                                               "quartile_high"};
        view_field *fields = g_new(view_field, BOX_READINGS);
        g_ptr_array_add(asked->owned, fields);
        for (size_t i = 0; i < BOX_READINGS; i++) {
            fields[i] = *value.at;
            fields[i].aggregate = readings[i];
        }
        value = (view_fields){fields, BOX_READINGS};
    }
    bool is_combined = asked->aggregate || value.at->aggregate;
    bool has_lines = view_is(asked, "lines") || (!asked->kind && !holds_text(rows, place.at));
    request plan = {asked,
                    {asked->each, asked->panel, asked->by, place},
                    value,
                    asked->band,
                    .keeps_rows = view_is(asked, "points") && !is_combined,
                    .joins_places = has_lines};
    return selection_new(rows, plan, error);
}

/* What a trace's rows hold: a place, a value, the ends of its bar, and the ends of its box. */
typedef struct point {
    double place, value, low, high, box_low, box_high;
} point;

typedef struct trace {
    const char *draws; /* one of plots/view.gp's ways */
    const char *label; /* in the key, or "" */
    size_t panel, series;
    GArray *points;
} trace;

typedef struct canvas {
    const selection *chosen;
    const view *asked;
    GArray *panels, *series, *places; /* of `level` */
    axis along, up;                   /* of the places, and of the values */
    GArray *traces;
    bool is_cost;
    size_t unshown;      /* entries that an axis cannot show */
    GHashTable *untried; /* the problems that a profile leaves out */
} canvas;

static void trace_clear(void *element) {
    g_array_unref(((trace *)element)->points);
}

static void add_point(canvas *on, trace like, point where) {
    trace *found = NULL;
    for (guint i = on->traces->len; !found && i > 0; i--) {
        trace *each = &g_array_index(on->traces, trace, i - 1);
        if (each->series != like.series || each->panel != like.panel) {
            break;
        }
        found = g_str_equal(each->draws, like.draws) && each->label == like.label ? each : NULL;
    }
    if (!found) {
        like.points = g_array_new(false, false, sizeof(point));
        g_array_append_val(on->traces, like);
        found = &g_array_index(on->traces, trace, on->traces->len - 1);
    }
    g_array_append_val(found->points, where);
    axis_include(&on->along, where.place);
    axis_include(&on->up, where.value);
    axis_include(&on->up, where.low);
    axis_include(&on->up, where.high);
}

static point point_at(double place, double value) {
    return (point){place, value, value, value, value, value};
}

/* Within a category, the series stand side by side. */
static double place_of(const canvas *on, const entry *each) {
    if (!on->along.categories) {
        return each->keys[SPAN_PLACE]->number;
    }
    double offset = ((double)each->level[SPAN_INNER] + 0.5) / on->series->len - 0.5;
    bool is_joined = on->chosen->plan.joins_places;
    return (double)each->level[SPAN_PLACE] + 1 + (is_joined ? 0 : 0.8 * offset);
}

/* A mark's words for the key, which has them once for all entries. */
static const char *without_counts(const char *mark) {
    static GRegex *counts;
    counts = counts ? counts
                    : g_regex_new("(^|(?<=, ))[0-9]+ |(?<=on )[0-9]+ of [0-9]+ (?=problems)", 0, 0,
                                  NULL);
    g_autofree char *bare = g_regex_replace_literal(counts, mark, -1, 0, "", 0, NULL);
    g_autoptr(GString) words = g_string_new(bare);
    g_string_replace(words, "on problems", "on fewer problems", 0);
    return intern(words->str);
}

static void add_entry(canvas *on, trace like, const entry *each) {
    const reading *figures = each->readings;
    point where = point_at(place_of(on, each), figures->value.number);
    bool is_box = view_is(on->asked, "distribution");
    where.low = fmin(where.value, is_box ? figures[LEAST].value.number : figures->low);
    where.high = fmax(where.value, is_box ? figures[MOST].value.number : figures->high);
    if (is_box) {
        where.box_low = figures[LOWER_QUARTILE].value.number;
        where.box_high = figures[UPPER_QUARTILE].value.number;
    }
    bool has_value = isfinite(where.value);
    bool is_failed = each->failure && (each->count == 1 || !has_value);
    if (isnan(where.place) || (!has_value && !is_failed)) {
        on->unshown += each->tried;
        return;
    }
    trace own = like;
    own.draws = is_failed ? "points" : like.draws;
    add_point(on, own, where);
    bool has_doubt = figures->mark && !each->wrong && !each->failure;
    const char *marks[][2] = {
        {"wrong", each->wrong ? "wrong answer" : NULL},
        {"failed", each->failure},
        {"scaled", each->scaled ? "at 1/k of W" : NULL},
        {"doubt", has_doubt ? without_counts(figures->mark) : NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++) {
        if (marks[i][1]) {
            const char *label = view_name_of(on->asked, intern(marks[i][1]));
            add_point(on, (trace){marks[i][0], label, like.panel, like.series, NULL}, where);
        }
    }
}

static void add_fit(canvas *on, trace *like, const GPtrArray *entries) {
    g_autoptr(GArray) x = values_new();
    g_autoptr(GArray) y = values_new();
    axis reach = axis_new("x", NULL, UNIT_NUMBER, NULL);
    FOR_EACH(const entry, each, entries) {
        point where = point_at(place_of(on, each), each->readings->value.number);
        if (where.place > 0 && where.value > 0 && !each->failure) {
            g_array_append_val(x, where.place);
            g_array_append_val(y, where.value);
            axis_include(&reach, where.place);
        }
    }
    power_law fit = power_law_through(x, y);
    if (!isnan(fit.factor)) {
        enum {
            PIECES = 24
        };
        like->label = interned("%s, power %.2f", like->label, fit.exponent.estimate);
        for (int i = 0; i <= PIECES; i++) {
            double place = reach.least * pow(reach.most / reach.least, (double)i / PIECES);
            add_point(on, (trace){"fit", "", like->panel, like->series, NULL},
                      point_at(place, fit.factor * pow(place, fit.exponent.estimate)));
        }
    }
}

/* A cost counts only for an optimal answer. An outside solver's clock may be too coarse to see a
 * solve. */
static double counted_value(const canvas *on, const entry *each) {
    const double clock_step = 1e-9;
    double value = each->readings->value.number;
    return !on->is_cost         ? (each->wrong ? NAN : value)
           : !each->solved      ? NAN
           : value < clock_step ? clock_step
                                : value;
}

/* `problems` are the panel's, and `rivals` is how many series it has. */
static void add_steps(canvas *on, trace like, const GArray *problems, size_t rivals) {
    bool is_profile = view_is(on->asked, "profile");
    g_autoptr(GArray) reached = values_new();
    double counted = 0;
    double widest = 1;
    FOR_EACH_VALUE(const level, problem, problems) {
        double best = NAN;
        double own = NAN;
        size_t tried = 0;
        FOR_EACH(const entry, each, problem->entries) {
            best = fmin(best, counted_value(on, each));
            own = each->level[SPAN_INNER] == like.series ? counted_value(on, each) : own;
            tried += each->tried;
        }
        if (is_profile && tried < rivals) {
            g_hash_table_add(on->untried, (char *)problem->name);
            continue;
        }
        FOR_EACH(const entry, each, problem->entries) {
            widest = fmax(widest, best > 0 ? counted_value(on, each) / best : 1);
        }
        own = !is_profile ? own : own == best ? 1 : own / best;
        g_array_append_vals(reached, &own, isfinite(own));
        counted++;
    }
    g_autoptr(GArray) sorted = values_sorted(VALUES(reached), reached->len);
    double all = is_profile ? counted : 1;
    axis_include(&on->up, counted / all);
    for (guint i = 0; counted > 0 && i < sorted->len + 2 * is_profile; i++) {
        double place = !is_profile        ? VALUES(sorted)[i]
                       : i == 0           ? 1
                       : i <= sorted->len ? VALUES(sorted)[i - 1]
                                          : 2 * widest;
        add_point(on, like, point_at(place, MIN(i + !is_profile, sorted->len) / all));
    }
}

static const char *way_of(const canvas *on) {
    return counts_problems(on->asked)      ? "steps"
           : on->chosen->plan.joins_places ? "lines"
           : on->asked->kind               ? on->asked->kind
                                           : "points";
}

static void add_panel(canvas *on, size_t panel) {
    const GPtrArray *entries = g_array_index(on->panels, level, panel).entries;
    g_autoptr(GArray) problems =
        counts_problems(on->asked) ? levels_of(on->chosen, entries, SPAN_PLACE) : NULL;
    bool is_present[MOST_SERIES] = {false};
    size_t rivals = 0;
    FOR_EACH(const entry, each, entries) {
        rivals += each->tried && !is_present[each->level[SPAN_INNER]];
        is_present[each->level[SPAN_INNER]] |= each->tried;
    }
    for (size_t series = 0; series < on->series->len; series++) {
        trace like = {way_of(on), g_array_index(on->series, level, series).label, panel, series,
                      NULL};
        if (problems) {
            if (is_present[series]) {
                add_steps(on, like, problems, rivals);
            }
            continue;
        }
        g_autoptr(GPtrArray) own = g_ptr_array_new();
        FOR_EACH_VALUE(const level, place, on->places) {
            FOR_EACH(entry, each, place->entries) {
                if (each->level[SPAN_OUTER] == panel && each->level[SPAN_INNER] == series) {
                    g_ptr_array_add(own, each);
                }
            }
        }
        if (on->asked->fit) {
            add_fit(on, &like, own);
        }
        FOR_EACH(const entry, each, own) {
            add_entry(on, like, each);
        }
    }
    const entry *first = entries->pdata[0];
    const reading *band = &first->readings[on->chosen->plan.values.count];
    if (on->asked->band.count && !isnan(band->value.number)) {
        point where = point_at(NAN, band->value.number);
        where.high = fmax(where.value, band->high);
        const char *label = band->mark ? band->mark : on->asked->band.at->label;
        add_point(
            on,
            (trace){where.high > where.low ? "band" : "rule", label ? label : "", panel, 0, NULL},
            where);
    }
}

static void choose_axes(canvas *on, const entry *first) {
    const view *asked = on->asked;
    const view_field *value = on->chosen->plan.values.at;
    const view_field *place = on->chosen->plan.keys[SPAN_PLACE].at;
    view_field plain = *value;
    plain.aggregate = view_is(asked, "distribution") ? NULL : plain.aggregate;
    const char *heading = value_heading(asked, &plain);
    if (counts_problems(asked)) {
        bool is_profile = view_is(asked, "profile");
        on->along = axis_new("x", is_profile ? interned("%s, over the best", heading) : heading,
                             is_profile ? UNIT_RATIO : value_unit(asked, value), NULL);
        on->up = axis_new("y", on->is_cost ? "Problems solved" : "Problems",
                          is_profile ? UNIT_PERCENT : UNIT_COUNT, NULL);
        on->up.starts_at_zero = true;
    } else {
        bool is_turned = place == asked->y.at;
        bool is_named = view_is(asked, "bars") || view_is(asked, "distribution");
        FOR_EACH_VALUE(const level, each, on->places) {
            is_named |= each->first->keys[SPAN_PLACE]->text != NULL;
        }
        const char *named = view_name_of(asked, place->column);
        named = place->label             ? place->label
                : named != place->column ? named
                                         : column_heading(named);
        on->along =
            axis_new(is_turned ? "y" : "x", is_turned ? "" : named, field_unit(place), place);
        on->along.categories = is_named ? on->places : NULL;
        on->up = axis_new(is_turned ? "x" : "y", heading, value_unit(asked, value), value);
        on->up.starts_at_zero = view_is(asked, "bars");
    }
    axis *both[] = {&on->along, &on->up};
    for (size_t i = 0; i < G_N_ELEMENTS(both); i++) {
        const char *given = *both[i]->name == 'x' ? asked->x_label : asked->y_label;
        both[i]->label = fill_in(on->chosen, first, given ? given : both[i]->label);
    }
}

static void settle_axes(canvas *on) {
    if (on->asked->diagonal) {
        const double ends[] = {on->along.least, on->along.most, on->up.least, on->up.most};
        for (size_t i = 0; i < G_N_ELEMENTS(ends); i++) {
            axis_include(&on->along, ends[i]);
            axis_include(&on->up, ends[i]);
        }
    }
    const char *log = on->asked->log || !counts_problems(on->asked) || !(on->along.least > 0)
                          ? on->asked->log
                          : "x";
    axis_settle(&on->along, log);
    axis_settle(&on->up, log);
}

static const char *colour_of(const view *asked, const char *name) {
    view_meets(asked, name);
    return json_string_value(json_object_get(asked->colours, name));
}

/* A solver keeps its style in every figure. Any other series takes one that is free. */
static void write_series(const canvas *on, figure *plot) {
    view_fields by = on->chosen->plan.keys[SPAN_INNER];
    bool by_solver = by.count == 1 && g_str_equal(by.at->column, "solver");
    bool is_taken[SOLVER_COLOURS] = {false};
    FOR_EACH_VALUE(const level, each, on->series) {
        if (by_solver && each->first->style > 0) {
            is_taken[(each->first->style - 1) % SOLVER_COLOURS] = true;
        }
    }
    int spare = 0;
    FOR_EACH_VALUE(const level, each, on->series) {
        bool has_own = by_solver && each->first->style > 0;
        while (spare < 2 * SOLVER_COLOURS && is_taken[spare % SOLVER_COLOURS]) {
            spare++;
        }
        const char *colour = colour_of(on->asked, each->name);
        for (size_t i = 0; !colour && i < by.count; i++) {
            colour = colour_of(on->asked,
                               datum_text(each->first->keys[SPAN_INNER][i], field_unit(&by.at[i])));
        }
        figure_push_number(plot, "series_styles", has_own ? each->first->style : ++spare);
        figure_push_text(plot, "series_colours", colour ? colour : "");
    }
}

/* A failure with no value is drawn at the end of the axis. */
static void write_trace(canvas *on, const trace *line, figure *plot) {
    bool has_rows = false;
    figure_series(plot, line->label, (int)line->series + 1);
    FOR_EACH_VALUE(point, each, line->points) {
        *each = isnan(each->value) ? point_at(each->place, on->up.to) : *each;
        each->place = isnan(each->place) ? on->along.from : each->place;
        if (axis_holds(&on->along, each->place) && axis_holds(&on->up, each->value)) {
            double floor = on->up.is_log ? on->up.from : -INFINITY;
            const double row[] = {each->place,
                                  each->value,
                                  fmax(each->low, floor),
                                  each->high,
                                  fmax(each->box_low, floor),
                                  each->box_high};
            bool is_box = g_str_equal(line->draws, "distribution");
            figure_row(plot, row, g_str_equal(line->draws, "steps") ? 2 : is_box ? 6 : 4);
            has_rows = true;
        } else {
            on->unshown += g_str_equal(line->draws, way_of(on));
        }
    }
    if (has_rows) {
        figure_push_text(plot, "draws", line->draws);
        figure_push_number(plot, "panel_of", (double)line->panel + 1);
        figure_push_number(plot, "points_of", line->points->len);
    }
}

/* The series in their order, and then the marks. */
static int compare_for_key(const void *left, const void *right, void *way) {
    const trace *a = left;
    const trace *b = right;
    int order = g_str_equal(b->draws, way) - g_str_equal(a->draws, way);
    return order ? order : (a->series > b->series) - (a->series < b->series);
}

static figure *write_figure(canvas *on, const char *name, const entry *first) {
    figure *plot =
        figure_new(name, "view", "place, value, the ends of its bar, the ends of its box");
    const char *title = fill_in(on->chosen, first, on->asked->title);
    figure_text(plot, "heading", title ? title : "");
    figure_flag(plot, "is_turned", *on->along.name == 'y');
    figure_flag(plot, "has_diagonal", on->asked->diagonal);
    axis_write(&on->along, plot);
    axis_write(&on->up, plot);
    FOR_EACH_VALUE(const level, panel, on->panels) {
        figure_push_text(plot, "panels", panel->label);
    }
    write_series(on, plot);
    g_array_sort_with_data(on->traces, compare_for_key, (void *)way_of(on));
    FOR_EACH_VALUE(const trace, line, on->traces) {
        write_trace(on, line, plot);
    }
    if (on->asked->size) {
        figure_print_size(plot, on->asked->printed);
    }
    return plot;
}

static bool check_count(const GArray *levels, const char *what, guint most, GError **error) {
    return !levels || levels->len <= most ||
           fail(error, "that makes %u %s, and a figure may have %u", levels->len, what, most);
}

static const char *and_then(const char *text, const char *more) {
    return text && more ? interned("%s %s", text, more) : text ? text : more;
}

bool figure_compose(const selection *chosen, const GPtrArray *entries, drawing *made,
                    GError **error) {
    g_autoptr(GArray) panels = levels_of(chosen, entries, SPAN_OUTER);
    g_autoptr(GArray) series = levels_of(chosen, entries, SPAN_INNER);
    g_autoptr(GArray) places = levels_of(chosen, entries, SPAN_PLACE);
    g_autoptr(GArray) traces = g_array_new(false, false, sizeof(trace));
    g_array_set_clear_func(traces, trace_clear);
    g_autoptr(GHashTable) untried = g_hash_table_new(NULL, NULL);
    canvas on = {chosen,
                 chosen->plan.asked,
                 panels,
                 series,
                 places,
                 .traces = traces,
                 .is_cost = column_is_cost(chosen->plan.values.at->column),
                 .untried = untried};
    choose_axes(&on, entries->pdata[0]);
    if (on.asked->fit && (on.along.categories || counts_problems(on.asked))) {
        return fail(error, "a power is fitted to lines or points, with numbers on both axes");
    }
    if (!check_count(panels, "panels", MOST_PANELS, error) ||
        !check_count(series, "series", MOST_SERIES, error) ||
        !check_count(on.along.categories, "names on one axis", MOST_CATEGORIES, error)) {
        return false;
    }
    for (size_t panel = 0; panel < panels->len; panel++) {
        add_panel(&on, panel);
    }
    settle_axes(&on);
    g_autoptr(figure) plot = write_figure(&on, made->name, entries->pdata[0]);
    if (on.unshown) {
        made->notes = and_then(made->notes,
                               interned("Left out, for want of a value that the axes can show: %zu "
                                        "of %u points.",
                                        on.unshown, entries->len));
    }
    if (g_hash_table_size(untried)) {
        made->notes = and_then(
            made->notes, interned("Left out, since not every series tried them: %u of %u problems.",
                                  g_hash_table_size(untried), places->len));
    }
    made->caption = and_then(fill_in(chosen, entries->pdata[0], on.asked->caption), made->notes);
    made->plot = figure_is_empty(plot) ? NULL : g_steal_pointer(&plot);
    return true;
}
