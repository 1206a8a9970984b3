/* A table solver for a made-up project. EXTRA is a share of needless work. */
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#ifndef EXTRA
#define EXTRA 0
#endif

/* Volatile, so that every share compiles to the same code. */
static volatile double extra = EXTRA;

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* Returns the number of cells that it compared. */
static __attribute__((noinline)) long fill(long *row, const long *above, long width, long weight,
                                           long value) {
    weight = weight < width ? weight : width;
    memcpy(row, above, weight * sizeof *row);
    for (long room = weight; room < width; room++) {
        long taken = above[room - weight] + value;
        row[room] = taken > above[room] ? taken : above[room];
    }
    return width - weight;
}

static long number_at(const json_t *problem, const char *key, long index) {
    return json_integer_value(json_array_get(json_object_get(problem, key), index));
}

static json_t *solve(const json_t *problem, long *table) {
    double start = now();
    long items = (long)json_array_size(json_object_get(problem, "weights"));
    long room = json_integer_value(json_object_get(problem, "capacity"));
    long width = room + 1;
    long cells = 0;
    for (long item = 0; item < items; item++) {
        cells += fill(table + (item + 1) * width, table + item * width, width,
                      number_at(problem, "weights", item), number_at(problem, "values", item));
    }
    for (long left = (long)(extra * (double)cells); left > 0;) {
        left -= fill(table + (items + 1) * width, table, left < width ? left : width, 0, 1);
    }
    json_t *saved = json_array();
    for (long item = items; item-- > 0;) {
        if (table[(item + 1) * width + room] != table[item * width + room]) {
            json_array_append_new(saved, json_integer(item));
            room -= number_at(problem, "weights", item);
        }
    }
    return json_pack("{ss so sf}", "status", "ok", "saved", saved, "seconds", now() - start);
}

int main(void) {
    json_t *problem = NULL;
    long *table = NULL;
    for (json_t *request; (request = json_loadf(stdin, JSON_DISABLE_EOF_CHECK, NULL));) {
        if (json_object_get(request, "weights")) {
            json_decref(problem);
            problem = json_incref(request);
            free(table);
            table = calloc(json_array_size(json_object_get(problem, "weights")) + 2,
                           sizeof *table *
                               (json_integer_value(json_object_get(problem, "capacity")) + 1));
        }
        json_t *reply = request == problem || !table ? json_pack("{ss}", "status", "ok")
                                                     : solve(problem, table);
        json_dumpf(reply, stdout, 0);
        putchar('\n');
        fflush(stdout);
        json_decref(reply);
        json_decref(request);
    }
    json_decref(problem);
    free(table);
}
