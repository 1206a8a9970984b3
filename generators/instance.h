/* An instance is what the user has: sizes, runtimes and a budget, often as real numbers. */
#ifndef GENERATORS_INSTANCE_H
#define GENERATORS_INSTANCE_H

#include "error.h"
#include "knap.h"
#include "number.h"

#include <jansson.h>
#include <stdint.h>

enum {
    MAX_ITEMS = 2000000,
    PYTORCH_SCALE = KNAP_PYTORCH_SCALE /* the default: weight units per unit of `memory` */
};

#define NO_OPTIMUM (-1)

/* What a file or a table says that the best set is worth, at the instance's own budget. */
typedef struct stated_optimum {
    int64_t value; /* or NO_OPTIMUM */
    bool has_set;  /* the file lists a set that fits and is worth that */
} stated_optimum;

typedef struct instance {
    char *name;         /* valid UTF-8, never NULL */
    char *origin;       /* the file or family, for messages */
    char *source;       /* free text, or NULL */
    const char *layout; /* that the file was read as; NULL if there is no file */
    json_t *columns;    /* what the file calls the "memory", the "runtime" and so on */
    json_t *notes;      /* on what else the reader decided, as an array of phrases */
    size_t count;
    char **names;           /* one per item, or NULL */
    bool *random;           /* one per item if the file lists them; see instance_is_random */
    double *memory;         /* sizes as given */
    int64_t *whole_memory;  /* the same, exact, if all are whole; else NULL */
    bool unscaled;          /* whole sizes are taken as they are unless a scale is given */
    double *runtime;        /* runtimes as given */
    int64_t *whole_runtime; /* the same, exact, if all are whole; else NULL */
    int64_t *bytes;         /* or NULL */
    int64_t total_bytes;    /* what a budget of 1 stands for; 0 if unknown */
    bool unit_unknown;      /* the sizes are said to be in a unit that is not known in bytes */
    bool has_budget;
    double budget;        /* in the unit of `memory` */
    int64_t whole_budget; /* the same, exact, if it is whole; else -1 */
    stated_optimum optimum;
} instance;

/* Room for `count` items, all 0, with no names, bytes or budget. */
instance *instance_new(const char *name, const char *origin, size_t count);
void instance_set_item(instance *target, size_t index, number memory, number runtime);
void instance_set_budget(instance *target, number budget);
void instance_name_column(instance *target, const char *role, const char *title);
void instance_note(instance *target, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Sets `total_bytes` if `memory` is `bytes` divided by one whole number. */
void instance_infer_total_bytes(instance *target);

/* Whether the item is a seeded random operation: as the file lists them, or else by its name. */
bool instance_is_random(const instance *source, size_t index);

void instance_free(instance *source);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(instance, instance_free)

/* Instance JSON, which reads back as the same instance. */
json_t *instance_to_json(const instance *source);

/* Every instance in a file, or in standard input for "-". The layout is recognised by content.
 * The array owns the instances. NULL on error. */
GPtrArray *instances_read(const char *path, GError **error);
/* A file of any other kind, decoded as those are. NULL on error. */
char *text_read(const char *path, GError **error);
/* Turns bytes into text in place: with no byte-order mark or NUL, and lines that end in \n. */
bool text_decode(GString *bytes, GError **error);

#endif
