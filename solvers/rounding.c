/* Makes real sizes and runtimes whole. This is the only place where they are rounded.
 *
 * weight = size x scale and capacity = budget x scale, by the first rule that applies:
 *
 *   the caller gives a scale   both go to the nearest unit, half to even, as PyTorch's do
 *   the sizes are whole        scale = 1, and the capacity is rounded down
 *   they are short decimals    scale = the least 10^k that makes them whole, and the budget too if
 *                              any does; the capacity is rounded down
 *   otherwise                  scale = the largest 2^k that keeps the budget plus the sizes within
 *                              it below 2^62; weights are rounded up and the capacity down
 *
 * value = runtime if all are whole; else runtime x 2^shift, to the nearest unit, with the largest
 * shift that keeps the positive total below 2^62. A power of two changes no digit, so a float32
 * solver sees the same mantissas as PyTorch does.
 */
#include "knap.h"

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Real numbers are scaled to total less than 2^62, which leaves room for rounding each one up. */
enum {
    TOTAL_BITS = 62
};

/* 10^DBL_DIG: up to 15 digits, no two decimal numbers share a double. */
static const int64_t SHORT_DECIMAL_LIMIT = INT64_C(1000000000000000);

typedef struct decimal {
    int64_t digits;
    int exponent; /* the number is digits x 10^exponent */
    bool is_short;
} decimal;

/* The decimal of the fewest digits, from 15 up, that has this double. */
static decimal shortest_decimal(double real) {
    char text[48];
    int length = DBL_DIG - 1;
    do {
        length++;
        snprintf(text, sizeof text, "%.*e", length - 1, real);
    } while (length < DBL_DECIMAL_DIG && strtod(text, NULL) != real);
    const char *exponent = strrchr(text, 'e');
    decimal found = {0, (int)strtol(exponent + 1, NULL, 10) - (length - 1), length == DBL_DIG};
    /* The decimal mark is the locale's, whatever that is. */
    for (const char *each = text; each < exponent; each++) {
        if (*each >= '0' && *each <= '9') {
            found.digits = 10 * found.digits + (*each - '0');
        }
    }
    return found;
}

/* floor(share x total), or -1 past 64 bits. The share counts as its shortest decimal: in doubles,
 * 0.29 x 100 would give 28. One of more than 15 digits may be a quotient that was rounded, so a
 * third of 3,000 is 1,000. */
static int64_t share_of(knap_budget share, int64_t total) {
    if (share.whole || (share.real < 0x1p63 && share.real == floor(share.real))) {
        __int128 product = (__int128)(share.whole ? share.whole : (int64_t)share.real) * total;
        return product <= INT64_MAX ? (int64_t)product : -1;
    }
    decimal written = shortest_decimal(share.real);
    __int128 product = (__int128)written.digits * total;
    for (; written.exponent < 0; written.exponent++) {
        product /= 10;
    }
    for (; written.exponent > 0 && product <= INT64_MAX; written.exponent--) {
        product *= 10;
    }
    bool is_quotient = !written.is_short && product < INT64_C(1) << 52 &&
                       (double)(product + 1) / (double)total == share.real;
    return product <= INT64_MAX ? (int64_t)product + is_quotient : -1;
}

static bool is_size(double real) {
    return isfinite(real) && real >= 0;
}

static bool is_budget(knap_budget budget) {
    return is_size(budget.real) && budget.whole >= 0;
}

int64_t knap_capacity_at(const knap_scale *scale, knap_budget budget) {
    if (!scale || !is_size(scale->real) || scale->whole < 0 || !is_budget(budget)) {
        return -1;
    }
    if (scale->whole) {
        return share_of(budget, scale->whole);
    }
    double units = (scale->rounded ? rint : floor)(budget.real * scale->real);
    return units < 0x1p63 ? (int64_t)units : -1;
}

/* Whether `real` is the double nearest to a whole number of 1/`scale` that has up to 15 digits,
 * which is then the number that was written. */
static bool is_decimal(double real, int64_t scale) {
    double units = rint(real * (double)scale);
    return units < (double)SHORT_DECIMAL_LIMIT && units / (double)scale == real;
}

/* The least power of ten that makes the budget and the sizes whole, or 0. */
static int64_t decimal_scale(const knap_numbers *sizes, double budget) {
    for (int64_t scale = 1; scale <= SHORT_DECIMAL_LIMIT; scale *= 10) {
        size_t whole = 0;
        while (whole < sizes->count && is_decimal(sizes->real[whole], scale)) {
            whole++;
        }
        if (whole == sizes->count && is_decimal(budget, scale)) {
            return scale;
        }
    }
    return 0;
}

/* The largest power of two that keeps `total` below 2^TOTAL_BITS. */
static int safe_shift(double total) {
    int exponent = 0;
    frexp(total, &exponent);
    return TOTAL_BITS - exponent;
}

/* A scale at which no set that fits exceeds the budget, or 0 if the sizes add up past DBL_MAX. */
static knap_scale exact_scale(const knap_numbers *sizes, knap_budget budget) {
    if (sizes->whole) {
        return (knap_scale){.real = 1, .whole = 1};
    }
    int64_t power = decimal_scale(sizes, budget.real);
    /* Whole weights lose nothing when a budget of many digits is rounded down. */
    power = power ? power : decimal_scale(sizes, 0);
    if (power && share_of(budget, power) >= 0) {
        return (knap_scale){.real = (double)power, .whole = power};
    }
    double total = budget.real;
    for (size_t i = 0; i < sizes->count; i++) {
        total += sizes->real[i] <= budget.real ? sizes->real[i] : 0;
    }
    if (!isfinite(total)) {
        return (knap_scale){0};
    }
    return (knap_scale){.real = ldexp(1, (int)fmin(safe_shift(total), DBL_MAX_EXP - 1))};
}

/* -1 past 64 bits. */
static int64_t weight_of(const knap_numbers *sizes, size_t item, const knap_scale *scale) {
    if (sizes->whole && scale->whole) {
        return sizes->whole[item];
    }
    double units = sizes->real[item] * scale->real;
    if (scale->rounded || scale->whole) {
        return units < 0x1p63 ? (int64_t)rint(units) : -1;
    }
    /* 2^62 is already past the capacity, and a product can underflow to 0. */
    return sizes->real[item] > 0 ? (int64_t)fmin(fmax(1, ceil(units)), 0x1p62) : 0;
}

static knap_status blame(size_t *fault, size_t place, knap_status status) {
    if (fault) {
        *fault = place;
    }
    return status;
}

static bool has_arrays(const knap_numbers *numbers, const int64_t *output) {
    return numbers && (numbers->count == 0 || (numbers->real && output));
}

knap_status knap_make_weights(const knap_numbers *sizes, knap_budget budget, double factor,
                              int64_t *weights, knap_scale *scale, size_t *fault) {
    if (!has_arrays(sizes, weights) || !scale || !is_size(factor)) {
        return blame(fault, KNAP_FAULT_ARGUMENT, KNAP_INVALID);
    }
    if (!is_budget(budget)) {
        return blame(fault, KNAP_FAULT_BUDGET, KNAP_INVALID);
    }
    for (size_t i = 0; i < sizes->count; i++) {
        if (!is_size(sizes->real[i]) || (sizes->whole && sizes->whole[i] < 0)) {
            return blame(fault, i, KNAP_INVALID);
        }
    }
    *scale = factor > 0 ? (knap_scale){.real = factor, .rounded = 1} : exact_scale(sizes, budget);
    if (scale->real == 0) {
        return blame(fault, KNAP_FAULT_TOTAL, KNAP_OVERFLOW);
    }
    if (knap_capacity_at(scale, budget) < 0) {
        return blame(fault, KNAP_FAULT_BUDGET, KNAP_OVERFLOW);
    }
    knap_status status = KNAP_OK;
    for (size_t i = 0; i < sizes->count; i++) {
        int64_t weight = weight_of(sizes, i, scale);
        if (weight < 0 && status == KNAP_OK) {
            status = blame(fault, i, KNAP_OVERFLOW);
        }
        weights[i] = weight < 0 ? INT64_MAX : weight;
    }
    return status;
}

static knap_status copy_runtimes(const knap_numbers *runtimes, int64_t *values, size_t *fault) {
    int64_t total = 0;
    for (size_t i = 0; i < runtimes->count; i++) {
        values[i] = runtimes->whole[i];
        if (values[i] > 0 && __builtin_add_overflow(total, values[i], &total)) {
            return blame(fault, i, KNAP_OVERFLOW);
        }
    }
    return KNAP_OK;
}

knap_status knap_make_values(const knap_numbers *runtimes, int64_t *values, int *shift,
                             size_t *fault) {
    if (!has_arrays(runtimes, values) || !shift) {
        return blame(fault, KNAP_FAULT_ARGUMENT, KNAP_INVALID);
    }
    *shift = 0;
    if (runtimes->whole) {
        return copy_runtimes(runtimes, values, fault);
    }
    double total = 0;
    for (size_t i = 0; i < runtimes->count; i++) {
        if (!isfinite(runtimes->real[i])) {
            return blame(fault, i, KNAP_INVALID);
        }
        total += fmax(runtimes->real[i], 0);
    }
    if (!isfinite(total)) {
        return blame(fault, KNAP_FAULT_TOTAL, KNAP_OVERFLOW);
    }
    *shift = safe_shift(total);
    for (size_t i = 0; i < runtimes->count; i++) {
        double value = rint(ldexp(runtimes->real[i], *shift));
        /* However small a positive runtime is, it is worth saving. */
        values[i] = (int64_t)fmax(value, runtimes->real[i] > 0 ? 1 : -0x1p62);
    }
    return KNAP_OK;
}
