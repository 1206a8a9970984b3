#include "format.h"

#include <glib.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static formatted print(const char *format, ...) G_GNUC_PRINTF(1, 2);
static formatted print(const char *format, ...) {
    formatted result;
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

static double three_digits(double number) {
    return strtod(print("%.2e", number).text, NULL);
}

formatted format_count(int64_t count) {
    formatted digits = print("%" PRId64, count);
    formatted result = {0};
    char *next = result.text;
    for (const char *digit = digits.text; *digit; digit++) {
        *next++ = *digit;
        size_t left = strlen(digit + 1);
        if (*digit != '-' && left > 0 && left % 3 == 0) {
            *next++ = ',';
        }
    }
    return result;
}

formatted format_number(double number) {
    if (!isfinite(number)) {
        return print("%s", isnan(number) ? "-" : number > 0 ? "inf" : "-inf");
    }
    double size = fabs(three_digits(number));
    if (size >= 1e6 || (size < 1e-3 && size > 0)) {
        formatted mantissa = print("%.2e", number);
        char *exponent = strchr(mantissa.text, 'e');
        *exponent++ = '\0';
        return print("%ge%ld", strtod(mantissa.text, NULL), strtol(exponent, NULL, 10));
    }
    return size >= 1000 ? format_count(llround(number)) : print("%.3g", number + 0.0);
}

static formatted with_suffix(double number, const char *suffix) {
    return print("%s%s", format_number(number).text, isnan(number) ? "" : suffix);
}

/* In the largest of the NULL-terminated units that leaves at least 1. */
static formatted in_units(double number, double step, const char *const *units) {
    while (units[1] && fabs(three_digits(number)) >= step) {
        number /= step;
        units++;
    }
    return with_suffix(number, *units);
}

formatted format_seconds(double seconds) {
    if (seconds == 0) {
        return print("0 s");
    }
    return in_units(seconds * 1e9, 1000, (const char *[]){" ns", " µs", " ms", " s", NULL});
}

formatted format_bytes(double bytes) {
    return in_units(bytes, 1000, (const char *[]){" B", " kB", " MB", " GB", " TB", NULL});
}

formatted format_binary(double bytes) {
    const char *units[] = {" B", " KiB", " MiB", " GiB", " TiB"};
    size_t power = 0;
    for (; power + 1 < G_N_ELEMENTS(units) && fabs(bytes) >= 1024; power++) {
        bytes /= 1024;
    }
    return with_suffix(bytes, units[power]);
}

formatted format_percent(double share) {
    double percent = 100 * share;
    return with_suffix(fabs(percent) >= 1 ? round(percent * 10) / 10 : percent, "%");
}

formatted format_change(double share) {
    return isfinite(share) ? print("%+.1f%%", 100 * share) : format_percent(share);
}

formatted format_ratio(double ratio) {
    return with_suffix(ratio, "×");
}

formatted format_in(unit shown_as, double value) {
    static formatted (*const formats[UNIT_RATIO + 1])(double) = {
        [UNIT_SECONDS] = format_seconds, [UNIT_BYTES] = format_bytes,
        [UNIT_BINARY] = format_binary,   [UNIT_PERCENT] = format_percent,
        [UNIT_CHANGE] = format_change,   [UNIT_RATIO] = format_ratio,
    };
    if (shown_as == UNIT_COUNT && fabs(value) < 0x1p63) {
        return format_count(llround(value));
    }
    return formats[shown_as] ? formats[shown_as](value) : format_number(value);
}

formatted format_range(unit shown_as, double least, double most) {
    formatted from = format_in(shown_as, least);
    formatted to = format_in(shown_as, most);
    return g_str_equal(from.text, to.text) ? from : print("%s to %s", from.text, to.text);
}

const char *const unit_names[] = {"text",   "prose",   "count",  "number", "seconds", "bytes",
                                  "binary", "percent", "change", "ratio",  NULL};

unit unit_named(const char *name) {
    for (unit each = 0; unit_names[each]; each++) {
        if (g_strcmp0(name, unit_names[each]) == 0) {
            return each;
        }
    }
    return UNIT_NUMBER;
}

formatted format_unrounded(double number) {
    formatted result = {0};
    for (int digits = 15; !isnan(number) && digits <= 17; digits++) {
        result = print("%.*g", digits, number);
        if (strtod(result.text, NULL) == number) {
            break;
        }
    }
    return result;
}

formatted format_clock(double seconds) {
    formatted clock;
    long long whole = llround(fmin(fmax(seconds, 0), 1e12));
    g_snprintf(clock.text, sizeof clock.text, "%lld:%02lld:%02lld", whole / 3600, whole / 60 % 60,
               whole % 60);
    return clock;
}
