/* Counts the instructions of one solve, by running a worker under Valgrind's callgrind. The count
 * starts when knap_solve is entered and ends when it returns. It is of the second solve, so the
 * dynamic linker's work is not in it, and of one thread, since threads wait by spinning. */
#pragma once

#include "harness/records/record.h"

/* Fails unless Valgrind can be found. */
bool instructions_check(GError **error);

/* Sets the count in `result`. `request` is that of its round (see worker.h), and `program` is the
 * knapbench that served it. */
bool instructions_count(const char *program, const char *function, const json_t *request,
                        record *result, GError **error);
