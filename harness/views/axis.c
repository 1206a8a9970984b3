#include "axis.h"

#include "harness/stats/values.h"

#include <math.h>
#include <string.h>

#define WIDE_RANGE 50 /* most over least, from which the scale is logarithmic unless it is set */
#define PADDING 0.05  /* at each end, as a share of the range */

axis axis_new(const char *name, const char *label, unit shown_as, const view_field *field) {
    return (axis){name,
                  label,
                  shown_as,
                  NAN,
                  NAN,
                  NAN,
                  .from = field ? field->least : NAN,
                  .to = field ? field->most : NAN};
}

void axis_include(axis *line, double value) {
    if (isfinite(value)) {
        line->least = fmin(line->least, value);
        line->most = fmax(line->most, value);
        line->least_positive = fmin(line->least_positive, value > 0 ? value : NAN);
    }
}

void axis_settle(axis *line, const char *log) {
    if (line->categories) {
        line->from = 0.5;
        line->to = line->categories->len + 0.5;
        return;
    }
    line->is_log =
        log ? strstr(log, line->name) != NULL
            : !line->starts_at_zero && line->least > 0 && line->most >= WIDE_RANGE * line->least;
    double from = 0;
    double to = 1;
    if (line->is_log) {
        double least = line->least_positive > 0 ? line->least_positive : 1;
        double most = fmax(line->most, least);
        double margin = fmax(pow(most / least, PADDING), 1.1);
        from = least / (line->starts_at_zero ? 3 : margin);
        to = most * margin;
    } else if (line->least < 0 || line->most > 0) {
        bool has_zero = line->starts_at_zero || (line->least >= 0 && line->least < line->most / 2);
        double least = has_zero ? fmin(line->least, 0) : line->least;
        double most = has_zero ? fmax(line->most, 0) : line->most;
        /* Tics have three digits, and must differ in them. */
        double margin = PADDING * fmax(most - least, fmax(fabs(least), fabs(most)));
        from = least == 0 && line->least > 0 ? 0 : least - margin * !line->starts_at_zero;
        from -= line->starts_at_zero && least < 0 ? margin : 0;
        to = most + margin;
    }
    line->from = (line->from > 0 || !line->is_log) && line->from < to ? line->from : from;
    line->to = line->to > line->from ? line->to : to;
}

bool axis_holds(const axis *line, double value) {
    return value >= line->from && value <= line->to;
}

static GArray *linear_tics(const axis *line) {
    double rough = (line->to - line->from) / 7;
    double power = pow(10, floor(log10(rough)));
    double step = power * (rough <= power       ? 1
                           : rough <= 2 * power ? 2
                           : rough <= 5 * power ? 5
                                                : 10);
    step = line->shown_as == UNIT_COUNT ? fmax(step, 1) : step;
    GArray *tics = values_new();
    for (int64_t i = llround(ceil(line->from / step)); (double)i * step <= line->to; i++) {
        g_array_append_vals(tics, &(double){(double)i * step}, 1);
    }
    return tics;
}

/* The fewest digits in each power of ten that give four tics. */
static GArray *log_tics(const axis *line) {
    static const char *const choices[] = {"1", "13", "125", "12357"};
    for (size_t i = 0; i < G_N_ELEMENTS(choices); i++) {
        g_autoptr(GArray) tics = values_new();
        for (int power = (int)floor(log10(line->from)); power <= log10(line->to); power++) {
            for (const char *digit = choices[i]; *digit; digit++) {
                double tic = (*digit - '0') * pow(10, power);
                g_array_append_vals(tics, &tic, tic >= line->from && tic <= line->to);
            }
        }
        if (tics->len >= 4) {
            return g_steal_pointer(&tics);
        }
    }
    return linear_tics(line);
}

static void add_tic(const axis *line, figure *plot, double at, const char *label) {
    figure_push_number(plot, interned("%s_tics", line->name), at);
    figure_push_text(plot, interned("%s_names", line->name), label);
}

void axis_write(const axis *line, figure *plot) {
    figure_text(plot, interned("%s_label", line->name), line->label);
    figure_number(plot, interned("%s_from", line->name), line->from);
    figure_number(plot, interned("%s_to", line->name), line->to);
    figure_flag(plot, interned("%s_is_log", line->name), line->is_log);
    figure_flag(plot, interned("%s_is_named", line->name), line->categories != NULL);
    if (line->categories) {
        for (guint i = 0; i < line->categories->len; i++) {
            add_tic(line, plot, i + 1, g_array_index(line->categories, level, i).label);
        }
        return;
    }
    g_autoptr(GArray) tics = line->is_log ? log_tics(line) : linear_tics(line);
    if (tics->len == 0) {
        g_array_append_val(tics, line->from);
    }
    FOR_EACH_VALUE(const double, tic, tics) {
        unit shown_as = line->shown_as == UNIT_COUNT ? UNIT_NUMBER : line->shown_as;
        add_tic(line, plot, *tic, format_in(shown_as, *tic).text);
    }
}
