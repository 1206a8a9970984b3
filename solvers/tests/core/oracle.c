#include "oracle.h"

#include <stdbool.h>
#include <stdlib.h>

static knap_point *sets_for(size_t count) {
    knap_point *sets = malloc(count * sizeof *sets);
    if (!sets) {
        abort();
    }
    return sets;
}

static front with_item(front before, knap_point item, int64_t capacity) {
    size_t fitting = before.count;
    while (fitting > 0 && before.sets[fitting - 1].weight > capacity - item.weight) {
        fitting--;
    }
    front after = {sets_for(before.count + fitting), 0};
    for (size_t left = 0, taken = 0; left < before.count || taken < fitting;) {
        const bool takes =
            taken < fitting && (left == before.count ||
                                before.sets[taken].weight + item.weight < before.sets[left].weight);
        knap_point set = before.sets[takes ? taken++ : left++];
        set = takes ? (knap_point){set.weight + item.weight, set.value + item.value} : set;
        if (after.count == 0 || set.value > after.sets[after.count - 1].value) {
            after.count -= after.count > 0 && after.sets[after.count - 1].weight == set.weight;
            after.sets[after.count++] = set;
        }
    }
    free(before.sets);
    return after;
}

front front_of(const knap_point *items, size_t count, int64_t capacity) {
    front list = {sets_for(1), 1};
    list.sets[0] = (knap_point){0, 0};
    for (size_t i = 0; i < count; i++) {
        list = items[i].value > 0 ? with_item(list, items[i], capacity) : list;
    }
    return list;
}

int64_t best_within(const front *list, int64_t room) {
    size_t low = 0;
    for (size_t high = list->count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (list->sets[middle].weight <= room) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low ? list->sets[low - 1].value : -1;
}

int64_t optimum_by_halves(const knap_point *items, size_t count, int64_t capacity, size_t *bytes) {
    if (capacity < 0) {
        return -1;
    }
    const front left = front_of(items, count / 2, capacity);
    const front right = front_of(items + count / 2, count - count / 2, capacity);
    int64_t optimum = 0;
    for (size_t i = 0, last = right.count - 1; i < left.count; i++) {
        while (last > 0 && right.sets[last].weight > capacity - left.sets[i].weight) {
            last--;
        }
        const int64_t value = left.sets[i].value + right.sets[last].value;
        optimum = value > optimum ? value : optimum;
    }
    if (bytes) {
        *bytes = (left.count + right.count) * sizeof(knap_point);
    }
    free(left.sets);
    free(right.sets);
    return optimum;
}
