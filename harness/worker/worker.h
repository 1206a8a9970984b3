/* The process that measures. It serves one solver, and answers each request with one round:
 *
 *   request  {"load": the external protocol's request, "cell": the record's problem and settings,
 *             "command": [...] for an outside solver, "repetitions": N, "round_seconds": S,
 *             "warm_bytes": what to touch before a solve with "probe_memory"}
 *   reply    a record update, with "saved" if there is an answer, and an outside solver's "files"
 *
 * If the request has "stay": true and the reply "stays": true, a later request may be only
 * {"repetitions": N}, and is answered with N more samples of the same round.
 *
 * `ab` talks to the workers of other revisions, so keys may be added but never changed. */
#pragma once

#include "generators/error.h"

/* Serves standard input until it ends. */
bool worker_serve(GError **error);
