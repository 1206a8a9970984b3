/* The classes of problem that reach each of `core`'s paths. CORE_TEST_ROUNDS=N in the environment
 * runs N times as many seeds. */
#ifndef KNAP_TESTS_SHAPES_H
#define KNAP_TESTS_SHAPES_H

#include "../cases.h"

typedef enum shape {
    UNCORRELATED,
    WEAKLY_CORRELATED,
    STRONGLY_CORRELATED,
    INVERSE_CORRELATED,
    ALMOST_STRONGLY_CORRELATED,
    SUBSET_SUM,
    EVEN_WEIGHTS,
    TWO_BONUSES,
    ROUNDED_VALUES,
    CONCAVE,
    SIMILAR_WEIGHTS,
    MULTIPLES,
    FEW_KINDS,
    CLUSTERS,
    SHAPES
} shape;

static inline uint64_t seeds(uint64_t usual) {
    const char *rounds = getenv("CORE_TEST_ROUNDS");
    return rounds ? usual * strtoull(rounds, NULL, 10) : usual;
}

static inline knap_point shaped_item(const test_case *c, size_t i, shape kind, int64_t range,
                                     uint64_t *state) {
    int64_t weight = 1 + draw(state, range - 1);
    int64_t bonus = range / 10 + 1;
    size_t earlier = (size_t)draw(state, kind == MULTIPLES ? 1 : 7);
    int64_t factor = kind == MULTIPLES ? 1 + draw(state, 9) : 1;
    int64_t cluster = i % 5 ? range >> draw(state, 4) : 0;
    switch (kind) {
    case WEAKLY_CORRELATED:
        return (knap_point){weight, weight - bonus + draw(state, 2 * bonus)};
    case STRONGLY_CORRELATED:
        return (knap_point){weight, weight + bonus};
    case INVERSE_CORRELATED:
        return (knap_point){weight + bonus, weight};
    case ALMOST_STRONGLY_CORRELATED:
        return (knap_point){weight, weight + bonus + draw(state, 2 + range / 250)};
    case SUBSET_SUM:
        return (knap_point){weight, weight};
    case EVEN_WEIGHTS:
        return (knap_point){weight / 2 * 2, weight / 2 * 2 + (i == 0)};
    case TWO_BONUSES:
        return (knap_point){weight, weight + (weight % 6 ? 2 : 3) * bonus};
    case ROUNDED_VALUES:
        return (knap_point){weight, (weight + 2) / 3 * 3};
    case CONCAVE:
        return (knap_point){weight, 2 * weight - (int64_t)((__int128)weight * weight / range)};
    case SIMILAR_WEIGHTS:
        return (knap_point){range - weight / 50, 1 + draw(state, range)};
    case MULTIPLES:
    case FEW_KINDS:
        return i > 7 ? (knap_point){c->weights[earlier] * factor, c->values[earlier] * factor}
                     : (knap_point){weight / 5 + 1, weight / 5 + draw(state, 1) * bonus};
    case CLUSTERS:
        return (knap_point){cluster + weight % 20, cluster + draw(state, 20)};
    default:
        return (knap_point){weight, 1 + draw(state, range)};
    }
}

/* The seed picks the shape. No weight or value exceeds four times the range. */
static inline void make_shaped(test_case *c, uint64_t seed, size_t count, int64_t range) {
    uint64_t state = seed;
    c->seed = seed;
    c->count = count;
    int64_t total = 0;
    for (size_t i = 0; i < count; i++) {
        knap_point item = shaped_item(c, i, (shape)(seed % SHAPES), range, &state);
        c->weights[i] = item.weight;
        c->values[i] = item.value;
        total += item.weight;
    }
    c->capacity = draw(&state, total);
}

static inline int64_t textbook_optimum(const test_case *c) {
    int64_t *row = textbook_row(c);
    int64_t optimum = row[c->capacity];
    free(row);
    return optimum;
}

/* Makes the numbers huge and their divisors 1, but keeps the optimal sets: the noise in the weights
 * adds up to less than one unit. Returns the factor of the values. */
static inline int64_t magnify(test_case *c) {
    int64_t heaviest = c->capacity;
    int64_t total_value = 1;
    for (size_t i = 0; i < c->count; i++) {
        heaviest = c->weights[i] > heaviest ? c->weights[i] : heaviest;
        total_value += llabs(c->values[i]);
    }
    int64_t unit = INT64_MAX / (heaviest + 1) >> c->seed % 3 * 12;
    int64_t factor = (INT64_MAX / total_value >> c->seed % 5 * 8) | 1;
    factor -= factor > 2 ? 2 : 0;
    for (size_t i = 0; i < c->count; i++) {
        c->weights[i] = c->weights[i] * unit + (c->weights[i] % 7 == 1);
        c->values[i] *= factor;
    }
    c->capacity = c->capacity * unit + unit - 1;
    return factor;
}

#endif
