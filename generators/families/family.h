/* What a family's generator is given, and the helpers that they share. */
#ifndef GENERATORS_FAMILIES_FAMILY_H
#define GENERATORS_FAMILIES_FAMILY_H

#include "generators/families.h"

enum {
    DEFAULT_ITEMS = 100,
    MAX_SETTINGS = 12
};

/* Below 2^51, dividing by the scale and multiplying back gives the same whole number. */
#define MAX_SCALED_UNITS INT64_C(2000000000000000)

typedef struct family_job {
    const char *name;
    int64_t items;                 /* 0: the family's default */
    int64_t capacity;              /* negative: the family's default */
    uint64_t random;               /* the generator's state */
    double settings[MAX_SETTINGS]; /* checked, in the order of the family's table */
} family_job;

/* From 1 to `most`, each as likely. */
int64_t random_up_to(family_job *job, int64_t most);
/* In [0, 1). */
double random_fraction(family_job *job);

/* The size or budget that the default scale turns into `units`. */
number from_scaled_units(int64_t units);

/* The instance whose problem has these weights and values at the default scale. */
instance *whole_instance(const family_job *job, const knap_point *items, size_t count,
                         int64_t capacity);

// clang-format off
#define FAMILIES(EACH) \
    EACH(paper) EACH(transformer) EACH(cnn) EACH(moe) \
    EACH(uncorrelated) EACH(weakly_correlated) EACH(strongly_correlated) EACH(subset_sum) \
    EACH(near_subset_sum) \
    EACH(almost_strongly_correlated) EACH(inverse_strongly_correlated) EACH(similar_weights) \
    EACH(multiple_strongly_correlated) EACH(profit_ceiling) EACH(circle) \
    EACH(spanner_uncorrelated) EACH(spanner_weakly_correlated) EACH(spanner_strongly_correlated) \
    EACH(jooken)
// clang-format on
#define DECLARE_FAMILY(name) extern const family name##_family;
FAMILIES(DECLARE_FAMILY)

#endif
