/* With u = ln x and v = ln y, each less its mean, the exponent and its standard error are
 *
 *     b = sum(u v) / sum(u^2),    sqrt(sum((v - b u)^2) / ((n - 2) sum(u^2))) */
#include "power_law.h"

#include "student.h"
#include "values.h"

#include <math.h>

static bool is_spread(const GArray *x) {
    summary range = summarize(VALUES(x), x->len);
    bool has_middle = false;
    for (size_t i = 0; i < x->len; i++) {
        has_middle |= VALUES(x)[i] > range.minimum && VALUES(x)[i] < range.maximum;
    }
    return has_middle && range.maximum >= 2 * range.minimum;
}

power_law power_law_through(const GArray *x, const GArray *y) {
    if (!is_spread(x)) {
        return (power_law){{NAN, NAN, NAN}, NAN};
    }
    g_autoptr(GArray) log_x = values_logarithms(x);
    g_autoptr(GArray) log_y = values_logarithms(y);
    double mean_x = summarize(VALUES(log_x), x->len).mean;
    double mean_y = summarize(VALUES(log_y), y->len).mean;
    double uu = 0;
    double uv = 0;
    double vv = 0;
    for (size_t i = 0; i < x->len; i++) {
        double u = VALUES(log_x)[i] - mean_x;
        double v = VALUES(log_y)[i] - mean_y;
        uu += u * u;
        uv += u * v;
        vv += v * v;
    }
    double slope = uv / uu;
    double freedom = (double)x->len - 2;
    double margin =
        student_critical(0.05, freedom) * sqrt(fmax(vv - slope * uv, 0) / (freedom * uu));
    return (power_law){{slope, slope - margin, slope + margin}, exp(mean_y - slope * mean_x)};
}
