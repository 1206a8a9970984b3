/* A child process that answers each line of JSON with one. It dies with its parent, and whatever it
 * starts dies with it. */
#pragma once

#include "generators/error.h"

#include <jansson.h>
#include <sys/types.h>

/* Why no reply came: the codes of the errors from child_ask. */
typedef enum child_fault {
    CHILD_BROKEN, /* it died, or replied nonsense */
    CHILD_LATE,
    CHILD_OUT_OF_MEMORY,
    CHILD_KILLED,   /* by something else, which is no fault of its own */
    CHILD_SUSPENDED /* it, or this process, stood still for a while */
} child_fault;

typedef struct child child;

/* A child that `leads` gets a process group of its own, and SIGTERM instead of SIGKILL when its
 * parent dies, so that it can end what it started. It runs in `folder`, or here if that is NULL.
 * NULL on error. */
child *child_start(char **argv, const char *folder, bool leads, GError **error);
pid_t child_pid(const child *process);

typedef struct child_terms {
    double seconds;
    size_t most_bytes; /* of the reply */
    /* Called every few milliseconds during the wait, unless it is NULL. False means that the child
     * holds too much memory. */
    bool (*watch)(void *context);
    void (*tick)(void *context); /* called at each look at the child, unless it is NULL */
    /* Unless it is NULL, this gets what each line before the reply has under CHILD_NEWS. Such a
     * child is passed an interrupt, and has a few seconds to reply with what it has. */
    void (*hear)(void *context, const json_t *news);
    void *context;
} child_terms;

#define CHILD_NEWS "news"

/* The reply, an object. If none comes, the child is ended and the result is NULL; the error then
 * has the cause and the child's error output. */
json_t *child_ask(child *process, const json_t *request, child_terms terms, GError **error);

/* Ends the child for a reply that makes no sense, as child_ask would. Returns false. */
bool child_reject(child *process, const char *why, GError **error);

/* Closes its input, lets it exit, and ends what is left. */
void child_stop(child *process);
