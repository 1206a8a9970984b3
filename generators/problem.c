#include "problem.h"

#include "quantity.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

typedef struct allowance {
    number amount; /* in the unit of the instance's `memory` */
    int64_t bytes; /* if it was typed as a size; else -1 */
} allowance;

static bool has_bytes(const instance *source) {
    return source->bytes && source->total_bytes > 0;
}

/* Whether the sizes count something, such as bytes, and so cannot be shares of a whole. */
static bool has_counted_sizes(const instance *source) {
    for (size_t i = 0; source->whole_memory && i < source->count; i++) {
        if (source->whole_memory[i] > 1) {
            return true;
        }
    }
    return false;
}

/* "--budget 0.3" on a table of bytes would save nothing, which cannot be what was meant. */
static bool check_not_a_share(const instance *source, const char *text, number amount,
                              GError **error) {
    if (!source->unscaled || amount.real == 0 || amount.real > 1) {
        return true;
    }
    double total = 0;
    double least = INFINITY;
    for (size_t i = 0; i < source->count; i++) {
        total += source->memory[i];
        least = source->memory[i] > 0 ? fmin(least, source->memory[i]) : least;
    }
    if (total == 0 || least <= amount.real || (least <= 1 && !has_counted_sizes(source))) {
        return true;
    }
    return fail(error,
                "%s: --budget %s looks like a share, but the sizes are not shares, and the budget "
                "takes their unit; for that share of their total give --budget %.15g, or, if they "
                "are bytes, a size such as --budget 12GiB",
                source->origin, text,
                source->whole_memory ? floor(total * amount.real) : total * amount.real);
}

static bool parse_budget(const instance *source, const char *text, allowance *budget,
                         GError **error) {
    budget->bytes = -1;
    if (!text) {
        budget->amount = (number){source->budget, source->whole_budget, source->whole_budget >= 0};
        return source->has_budget ||
               fail(error, "%s: the file has no budget; give one, such as --budget %s",
                    source->origin, has_counted_sizes(source) ? "12GiB" : "0.3");
    }
    if (number_parse(text, &budget->amount) && budget->amount.real >= 0) {
        return check_not_a_share(source, text, budget->amount, error);
    }
    if (!bytes_parse(text, &budget->bytes, NULL)) {
        return fail(error,
                    "--budget takes a number from 0 up, such as 0.3, or a size such as "
                    "12GiB, not '%s'",
                    text);
    }
    if (source->total_bytes > 0) {
        budget->amount = bytes_in_unit(text, source->total_bytes);
        return true;
    }
    if (source->unit_unknown || source->bytes) {
        return fail(error,
                    "%s: --budget %s is in bytes, but %s; or give the budget as a plain number in "
                    "the sizes' unit",
                    source->origin, text,
                    source->bytes
                        ? "memory and bytes are not in proportion: keep only the bytes"
                        : "the sizes' unit is not known: write it as in \"memory (MiB)\"");
    }
    budget->amount = number_from_whole(budget->bytes);
    return source->whole_memory ||
           fail(error,
                "%s: --budget %s is in bytes, but the sizes are not whole numbers of bytes; give "
                "the budget as a plain number in their unit, such as --budget 0.3",
                source->origin, text);
}

static knap_budget budget_of(number amount) {
    return (knap_budget){amount.real, amount.is_whole ? amount.whole : 0};
}

int64_t problem_capacity_at(const problem *made, number budget) {
    knap_scale scale = {made->scale, made->whole_scale, made->rounded};
    return knap_capacity_at(&scale, budget_of(budget));
}

number problem_budget_for(const problem *made, int64_t weight) {
    if (made->whole_scale && weight % made->whole_scale == 0) {
        return number_from_whole(weight / made->whole_scale);
    }
    number budget = number_from_real((double)weight / made->scale);
    /* A capacity of -1 is past every weight. */
    while ((uint64_t)problem_capacity_at(made, budget) < (uint64_t)weight) {
        budget = number_from_real(nextafter(budget.real, INFINITY));
    }
    return budget;
}

static bool fail_capacity(const problem *made, GError **error) {
    return fail(error,
                "%s: the budget %g at scale %g does not fit 64 bits; lower --budget or --scale",
                made->source->origin, made->budget, made->scale);
}

static bool copy_bytes(problem *made, int64_t *weights, GError **error) {
    memcpy(weights, made->source->bytes, made->whole.count * sizeof *weights);
    made->in_bytes = true;
    made->scale = (double)made->source->total_bytes;
    made->whole_scale = made->source->total_bytes;
    made->whole.capacity = made->budget_bytes;
    return made->whole.capacity >= 0 || fail_capacity(made, error);
}

static bool round_sizes(problem *made, int64_t *weights, number budget, double factor,
                        GError **error) {
    const instance *source = made->source;
    knap_numbers sizes = {source->count, source->memory, source->whole_memory};
    knap_scale scale = {0};
    size_t fault = 0;
    knap_status status =
        knap_make_weights(&sizes, budget_of(budget), factor, weights, &scale, &fault);
    made->scale = scale.real;
    made->whole_scale = scale.whole;
    made->rounded = scale.rounded;
    made->whole.capacity = problem_capacity_at(made, budget);
    if (status == KNAP_OK) {
        return true;
    }
    if (fault < source->count) {
        return fail(error,
                    "%s: item %zu: the size %g at scale %g does not fit 64 bits; lower --scale",
                    source->origin, fault, source->memory[fault], factor);
    }
    return fault == KNAP_FAULT_TOTAL
               ? fail(error, "%s: the sizes add up past 1e308", source->origin)
               : fail_capacity(made, error);
}

static bool make_weights(problem *made, int64_t *weights, allowance budget, const char *scale,
                         GError **error) {
    const instance *source = made->source;
    if (scale ? g_ascii_strcasecmp(scale, "exact") == 0
              : source->unscaled && source->whole_memory) {
        made->in_bytes = budget.bytes >= 0 && source->total_bytes <= 0;
        return has_bytes(source) ? copy_bytes(made, weights, error)
                                 : round_sizes(made, weights, budget.amount, KNAP_EXACT, error);
    }
    number factor = number_from_whole(KNAP_PYTORCH_SCALE);
    if (scale && (!number_parse(scale, &factor) || factor.real <= 0)) {
        return fail(error, "--scale takes a number above 0, such as 10000, or 'exact', not '%s'",
                    scale);
    }
    return round_sizes(made, weights, budget.amount, factor.real, error);
}

static bool make_values(problem *made, int64_t *values, GError **error) {
    const instance *source = made->source;
    knap_numbers runtimes = {source->count, source->runtime, source->whole_runtime};
    size_t fault = 0;
    if (knap_make_values(&runtimes, values, &made->value_shift, &fault) == KNAP_OK) {
        return true;
    }
    if (!source->whole_runtime) {
        return fail(error, "%s: the runtimes add up past 1e308", source->origin);
    }
    return fail(error,
                "%s: item %zu: the runtimes add up past 64 bits (%" PRId64
                "); give them in a larger unit",
                source->origin, fault, INT64_MAX);
}

problem *problem_make(const instance *source, const char *budget, const char *scale,
                      GError **error) {
    allowance allowed = {0};
    if (!parse_budget(source, budget, &allowed, error)) {
        return NULL;
    }
    int64_t *weights = g_new(int64_t, source->count + 1);
    int64_t *values = g_new(int64_t, source->count + 1);
    g_autoptr(problem) made = g_new0(problem, 1);
    made->whole = (knap_problem){source->count, weights, values, 0};
    made->source = source;
    made->budget = allowed.amount.real;
    made->budget_bytes = allowed.bytes;
    if (allowed.bytes < 0 && source->total_bytes > 0) {
        knap_scale to_bytes = {.real = (double)source->total_bytes, .whole = source->total_bytes};
        made->budget_bytes = knap_capacity_at(&to_bytes, budget_of(allowed.amount));
    }
    bool done =
        make_weights(made, weights, allowed, scale, error) && make_values(made, values, error);
    bool as_stated =
        (!budget && !scale) || (source->unscaled && source->whole_memory && made->scale == 1 &&
                                made->whole.capacity == source->whole_budget);
    made->optimum =
        as_stated && made->value_shift == 0 ? source->optimum : (stated_optimum){NO_OPTIMUM, false};
    return done ? g_steal_pointer(&made) : NULL;
}

void problem_free(problem *made) {
    if (made) {
        g_free((void *)made->whole.weights);
        g_free((void *)made->whole.values);
        g_free(made);
    }
}

/* Neumaier's compensated sum: its error does not grow with the count. */
static double sum_chosen(const double *terms, const unsigned char *chosen, size_t count) {
    double sum = 0;
    double lost = 0;
    for (size_t i = 0; i < count; i++) {
        double term = chosen[i] ? terms[i] : 0;
        double next = sum + term;
        lost += fabs(sum) >= fabs(term) ? (sum - next) + term : (term - next) + sum;
        sum = next;
    }
    return isfinite(sum) ? sum + lost : copysign(DBL_MAX, sum);
}

static __int128 sum_chosen_wholes(const int64_t *terms, const unsigned char *chosen, size_t count) {
    __int128 sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += chosen[i] ? terms[i] : 0;
    }
    return sum;
}

static double excess_share(double excess, double budget) {
    if (budget == 0) {
        return excess > 0 ? DBL_MAX : 0;
    }
    return fmin(excess / budget, DBL_MAX);
}

double problem_real_excess(const problem *made, const unsigned char *chosen) {
    const instance *source = made->source;
    bool by_bytes = has_bytes(source) && made->budget_bytes >= 0;
    if (by_bytes || !made->rounded) {
        const int64_t *sizes = by_bytes ? source->bytes : made->whole.weights;
        int64_t budget = by_bytes ? made->budget_bytes : made->whole.capacity;
        return excess_share((double)(sum_chosen_wholes(sizes, chosen, source->count) - budget),
                            (double)budget);
    }
    double excess = sum_chosen(source->memory, chosen, source->count) - made->budget;
    /* 0.1 + 0.2 exceeds 0.3 only as doubles. */
    return fabs(excess) <= 2 * DBL_EPSILON * made->budget ? 0 : excess_share(excess, made->budget);
}

size_t problem_random_recomputed(const problem *made, const unsigned char *chosen) {
    size_t count = 0;
    for (size_t i = 0; i < made->source->count; i++) {
        count += !chosen[i] && instance_is_random(made->source, i);
    }
    return count;
}

double problem_runtime(const problem *made, int64_t value) {
    return ldexp((double)value, -made->value_shift);
}

json_t *problem_runtime_to_json(const problem *made, int64_t value) {
    return made->source->whole_runtime ? json_integer(value)
                                       : json_real(problem_runtime(made, value));
}

char *problem_runtime_text(const problem *made, int64_t value) {
    json_auto_t *runtime = problem_runtime_to_json(made, value);
    return json_dumps(runtime, JSON_ENCODE_ANY | JSON_REAL_PRECISION(12));
}

json_t *problem_runtime_saved(const problem *made, const unsigned char *chosen) {
    const instance *source = made->source;
    if (!source->whole_runtime) {
        return json_real(sum_chosen(source->runtime, chosen, source->count));
    }
    /* Only a wrong answer, which takes negative runtimes, can leave 64 bits. */
    __int128 sum = sum_chosen_wholes(source->whole_runtime, chosen, source->count);
    return json_integer((json_int_t)MAX(sum, INT64_MIN));
}
