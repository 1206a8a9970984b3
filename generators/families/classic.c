/* The classes of Pisinger, "Where are the hard knapsack problems?" (2005), and one more. Each draws
 * its items one by one, from a range R.
 *
 * A spanner draws only v items by such a rule, and shrinks each to ceil(2 x / m). Every item of the
 * instance is one of those times a whole number from 1 to m. */
#include "family.h"

#include <math.h>

enum {
    RANGE,
    FILL,
    SPANNING_ITEMS,
    MOST_MULTIPLE,
    NOISE = SPANNING_ITEMS /* no family has both */
};

/* Pisinger's instance h of 100 has a fill of h / 101. */
#define COMMON_SETTINGS                                                                            \
    [RANGE] = {"range", "Weights are uniform from 1 to this", 1000, 1, 1e13, true},                \
    [FILL] = {"fill", "The default capacity, as a share of the total weight", 0.5, 0, 1, false}

static const family_setting settings[] = {COMMON_SETTINGS, {0}};
static const family_setting spanner_settings[] = {
    COMMON_SETTINGS,
    [SPANNING_ITEMS] = {"spanning_items", "The items of which all others are multiples", 2, 1,
                        MAX_ITEMS, true},
    [MOST_MULTIPLE] = {"most_multiple", "The largest of those multiples", 10, 1, 1e6, true},
    {0}};

static const family_setting noise_settings[] = {
    COMMON_SETTINGS,
    [NOISE] = {"noise", "The most that a runtime exceeds its weight by", 10, 0, 1e13, true},
    {0}};

typedef knap_point item_rule(family_job *job, int64_t range);

static knap_point draw_uncorrelated(family_job *job, int64_t range) {
    int64_t weight = random_up_to(job, range);
    return (knap_point){weight, random_up_to(job, range)};
}

static knap_point draw_near(family_job *job, int64_t range, int64_t bonus, int64_t spread) {
    int64_t weight = random_up_to(job, range);
    int64_t least = MAX(1, weight + bonus - spread);
    return (knap_point){weight, least - 1 + random_up_to(job, weight + bonus + spread - least + 1)};
}

static knap_point draw_weakly_correlated(family_job *job, int64_t range) {
    return draw_near(job, range, 0, range / 10);
}

static knap_point draw_almost_strongly_correlated(family_job *job, int64_t range) {
    return draw_near(job, range, range / 10, range / 500);
}

static knap_point draw_strongly_correlated(family_job *job, int64_t range) {
    int64_t weight = random_up_to(job, range);
    return (knap_point){weight, weight + range / 10};
}

static knap_point draw_inverse_strongly_correlated(family_job *job, int64_t range) {
    int64_t value = random_up_to(job, range);
    return (knap_point){value + range / 10, value};
}

static knap_point draw_subset_sum(family_job *job, int64_t range) {
    int64_t weight = random_up_to(job, range);
    return (knap_point){weight, weight};
}

static knap_point draw_near_subset_sum(family_job *job, int64_t range) {
    int64_t weight = random_up_to(job, range);
    return (knap_point){weight, weight - 1 + random_up_to(job, (int64_t)job->settings[NOISE] + 1)};
}

static knap_point draw_similar_weights(family_job *job, int64_t range) {
    int64_t weight = 100 * range - 1 + random_up_to(job, range / 10 + 1);
    return (knap_point){weight, random_up_to(job, range)};
}

static knap_point draw_multiple_strongly_correlated(family_job *job, int64_t range) {
    int64_t weight = random_up_to(job, range);
    return (knap_point){weight, weight + (weight % 6 == 0 ? 3 : 2) * range / 10};
}

static knap_point draw_profit_ceiling(family_job *job, int64_t range) {
    int64_t weight = random_up_to(job, range);
    return (knap_point){weight, (weight + 2) / 3 * 3};
}

static knap_point draw_circle(family_job *job, int64_t range) {
    int64_t weight = random_up_to(job, range);
    double height = sqrt((double)weight * (double)(4 * range - weight));
    return (knap_point){weight, (int64_t)(2 * height / 3)};
}

static size_t count_of(const family_job *job) {
    return job->items ? (size_t)job->items : DEFAULT_ITEMS;
}

static instance *finish(const family_job *job, const knap_point *items, GError **error) {
    double total = 0; /* exact wherever half of it is a capacity within the limit */
    for (size_t i = 0; i < count_of(job); i++) {
        total += (double)items[i].weight;
    }
    double capacity = job->capacity >= 0 ? (double)job->capacity : total * job->settings[FILL];
    if (floor(capacity) > (double)MAX_CAPACITY) {
        fail(error,
             "%s: that share of the total weight exceeds the largest capacity, %.0e; lower the "
             "range",
             job->name, (double)MAX_CAPACITY);
        return NULL;
    }
    return whole_instance(job, items, count_of(job), (int64_t)capacity);
}

static instance *independent(family_job *job, item_rule *draw, GError **error) {
    g_autofree knap_point *items = g_new(knap_point, count_of(job));
    for (size_t i = 0; i < count_of(job); i++) {
        items[i] = draw(job, (int64_t)job->settings[RANGE]);
    }
    return finish(job, items, error);
}

static instance *spanned(family_job *job, item_rule *draw, GError **error) {
    int64_t spanning_count = (int64_t)job->settings[SPANNING_ITEMS];
    int64_t most = (int64_t)job->settings[MOST_MULTIPLE];
    g_autofree knap_point *spanning = g_new0(knap_point, spanning_count);
    for (int64_t i = 0; i < spanning_count; i++) {
        knap_point drawn = draw(job, (int64_t)job->settings[RANGE]);
        spanning[i] =
            (knap_point){(2 * drawn.weight + most - 1) / most, (2 * drawn.value + most - 1) / most};
    }
    g_autofree knap_point *items = g_new(knap_point, count_of(job));
    for (size_t i = 0; i < count_of(job); i++) {
        knap_point base = spanning[random_up_to(job, spanning_count) - 1];
        int64_t multiple = random_up_to(job, most);
        items[i] = (knap_point){multiple * base.weight, multiple * base.value};
    }
    return finish(job, items, error);
}

#define FAMILY(symbol, name, summary, own_settings, method, rule)                                  \
    static instance *symbol(family_job *job, GError **error) {                                     \
        return method(job, rule, error);                                                           \
    }                                                                                              \
    const family symbol##_family = {name, summary, own_settings, symbol}
#define CLASS(rule, name, summary) FAMILY(rule, name, summary, settings, independent, draw_##rule)
#define SPANNER(rule, name)                                                                        \
    FAMILY(spanner_##rule, "spanner-" name, "Multiples of a few " name " items", spanner_settings, \
           spanned, draw_##rule)

CLASS(uncorrelated, "uncorrelated", "Runtime is uniform from 1 to the range");
CLASS(weakly_correlated, "weakly-correlated", "Runtime is within range/10 of the weight");
CLASS(strongly_correlated, "strongly-correlated", "Runtime is the weight plus range/10");
CLASS(subset_sum, "subset-sum", "Runtime is the weight");
FAMILY(near_subset_sum, "near-subset-sum", "Runtime is the weight plus a little noise",
       noise_settings, independent, draw_near_subset_sum);
CLASS(almost_strongly_correlated, "almost-strongly-correlated",
      "The weight plus range/10, within range/500");
CLASS(inverse_strongly_correlated, "inverse-strongly-correlated",
      "Weight is the runtime plus range/10");
CLASS(similar_weights, "similar-weights", "Weights differ by at most 0.1%");
CLASS(multiple_strongly_correlated, "multiple-strongly-correlated",
      "The weight plus one of two bonuses");
CLASS(profit_ceiling, "profit-ceiling", "The weight, rounded up to a multiple of 3");
CLASS(circle, "circle", "Runtime follows an arc of an ellipse");
SPANNER(uncorrelated, "uncorrelated");
SPANNER(weakly_correlated, "weakly-correlated");
SPANNER(strongly_correlated, "strongly-correlated");
