/* A table solver for a made-up project. It does a share EXTRA of its work a second time. */
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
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

static __attribute__((noinline)) void fill(long *row, const long *above, long cells, long weight,
                                           long value) {
    for (long room = 0; room < cells; room++) {
        long taken = room >= weight ? above[room - weight] + value : 0;
        row[room] = taken > above[room] ? taken : above[room];
    }
}

static long number_at(const json_t *problem, const char *key, long index) {
    return json_integer_value(json_array_get(json_object_get(problem, key), index));
}

static json_t *solve(const json_t *problem, long *table) {
    double start = now();
    long items = (long)json_array_size(json_object_get(problem, "weights"));
    long room = json_integer_value(json_object_get(problem, "capacity"));
    long width = room + 1;
    long left = (long)((1 + extra) * (double)(items * width));
    for (long item = 0; left > 0; item = (item + 1) % items, left -= width) {
        fill(table + (item + 1) * width, table + item * width, left < width ? left : width,
             number_at(problem, "weights", item), number_at(problem, "values", item));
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
            table = calloc(json_array_size(json_object_get(problem, "weights")) + 1,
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
