/* Every stored field of a record, once. The structs of record.h, the JSON, the identity of a cell,
 * the pooling of rounds and the exports all follow from these rows:
 *
 *     FIELD(kind, name, role, how rounds pool it, where it is exported[, heading, unit])
 *
 * A name is also a JSON key, and a column of the views, that outside scripts rely on. One that
 * ends in "seconds" or "share", or has "bytes", needs no unit. A TEXT is interned, and is NULL
 * where it does not apply; a COUNT that is not known is RECORD_UNKNOWN, and a REAL is NAN. */
#pragma once

/* Roles and exports are bits, so that one mask can choose several. */
enum {
    ROLE_NAME = 1 << 0,
    ROLE_PROBLEM = 1 << 1,
    ROLE_CONDITION = 1 << 2, /* two cells are comparable only where these are equal */
    ROLE_METHOD = 1 << 3,    /* how, and how long, it is measured */
    ROLE_PROGRESS = 1 << 4,
    ROLE_OUTCOME = 1 << 5,
    ROLE_ANSWER = 1 << 6,
    ROLE_COUNTER = 1 << 7,
    ROLE_SETTINGS = ROLE_CONDITION | ROLE_METHOD,
    ROLE_IDENTITY = ROLE_NAME | ROLE_PROBLEM | ROLE_SETTINGS,
    ROLE_MEASURED = ROLE_OUTCOME | ROLE_ANSWER | ROLE_COUNTER,
    ROLE_ANY = ROLE_IDENTITY | ROLE_PROGRESS | ROLE_MEASURED,
    IN_SAMPLES = 1 << 8, /* beside each repetition in results.json */
    IN_SOLVE = 1 << 9,   /* `solve --json` */
    IN_FINDING = 1 << 10
};

typedef enum pooling {
    POOL_LATEST,
    POOL_KEPT, /* the latest that is known */
    POOL_MOST,
    POOL_LEAST,
    POOL_MEAN /* over the samples */
} pooling;

// clang-format off
#define SPEC_FIELDS(FIELD) \
    FIELD(TEXT, name, NAME, LATEST, 0) /* SOLVER/INSTANCE, unique in its run */ \
    FIELD(TEXT, solver, NAME, LATEST, 0) \
    FIELD(TEXT, instance, NAME, LATEST, 0) /* the same for every cell of a contest */ \
    FIELD(TEXT, group, NAME, LATEST, 0) \
    FIELD(TEXT, role, NAME, LATEST, 0) /* the group's in the report, if its name does not say */ \
    FIELD(TEXT, label, NAME, LATEST, 0) /* the model's, file's or family's name */ \
    FIELD(TEXT, problem_class, NAME, LATEST, 0) /* see docs/suites.md */ \
    FIELD(TEXT, kind, PROBLEM, LATEST, 0) /* one of record.h's three */ \
    FIELD(TEXT, problem_digest, PROBLEM, LATEST, 0) \
    FIELD(COUNT, items, PROBLEM, LATEST, IN_SAMPLES, "Items, n", UNIT_COUNT) \
    FIELD(COUNT, capacity, PROBLEM, LATEST, IN_SAMPLES | IN_FINDING, "Capacity, W", UNIT_COUNT) \
    FIELD(COUNT, divisor, PROBLEM, LATEST, 0) /* of the capacity and the limit; 1 at full size */ \
    FIELD(COUNT, seed, PROBLEM, LATEST, 0) \
    FIELD(REAL, budget, PROBLEM, LATEST, 0) \
    FIELD(TEXT, scale, PROBLEM, LATEST, 0) /* "10000", "exact", ... */ \
    FIELD(COUNT, known_optimum, PROBLEM, LATEST, IN_SOLVE) /* as a file or a table states it */ \
    FIELD(FLAG, known_set, PROBLEM, LATEST, 0) /* the file lists a set that is worth that */ \
    FIELD(COUNT, operations, PROBLEM, LATEST, 0) /* of a training graph */ \
    FIELD(TEXT, backend, PROBLEM, LATEST, 0) /* that compiles a real training step */ \
    FIELD(TEXT, setting, PROBLEM, LATEST, 0) /* a step's budget, or "min" for a graph */ \
    FIELD(COUNT, threads, CONDITION, LATEST, 0) \
    FIELD(TEXT, pages, CONDITION, LATEST, 0) /* as asked for: one of plan.h's page_kinds */ \
    FIELD(FLAG, fresh_memory, CONDITION, LATEST, 0) \
    FIELD(FLAG, probe_memory, METHOD, LATEST, 0) \
    FIELD(TEXT, max_isa, METHOD, LATEST, 0) /* KNAPBENCH_ISA, if it is set */ \
    FIELD(COUNT, planned_repetitions, METHOD, LATEST, 0) \
    FIELD(COUNT, planned_rounds, METHOD, LATEST, 0) \
    FIELD(REAL, round_seconds, METHOD, LATEST, 0) /* this and the next three: see plan.h */ \
    FIELD(FLAG, once, METHOD, LATEST, 0) \
    FIELD(FLAG, shared_worker, METHOD, LATEST, 0) \
    FIELD(FLAG, audit, METHOD, LATEST, 0) \
    FIELD(REAL, stop_below, METHOD, LATEST, 0) /* this and the next: see run/pairs.h */ \
    FIELD(REAL, stop_above, METHOD, LATEST, 0) \
    FIELD(FLAG, counts_instructions, METHOD, LATEST, 0) \
    FIELD(COUNT, asked_memory_limit, METHOD, LATEST, 0, "Limit asked for", UNIT_BINARY) \
    FIELD(REAL, time_limit, METHOD, LATEST, 0, "Time limit", UNIT_SECONDS)

#define STATE_FIELDS(FIELD) \
    FIELD(COUNT, memory_limit, PROGRESS, LATEST, 0, "Limit in force", UNIT_BINARY) \
    FIELD(COUNT, finished_rounds, PROGRESS, LATEST, 0) \
    FIELD(COUNT, lost_rounds, PROGRESS, LATEST, 0) /* to damage in the journal */ \
    FIELD(FLAG, settled, PROGRESS, LATEST, 0) /* so its other rounds are not run */ \
    FIELD(FLAG, machine_limited, OUTCOME, LATEST, 0) /* out of memory, as the machine is small */ \
    FIELD(FLAG, disturbed, OUTCOME, LATEST, 0) /* killed or suspended from outside */ \
    FIELD(TEXT, message, OUTCOME, KEPT, IN_SOLVE | IN_FINDING) /* why it is not plainly ok */ \
    FIELD(TEXT, solver_version, OUTCOME, KEPT, IN_SOLVE) /* of an outside solver */ \
    FIELD(TEXT, isa, OUTCOME, LATEST, IN_SOLVE) /* the kernels that ran */ \
    FIELD(TEXT, handed_to, OUTCOME, KEPT, IN_SOLVE) /* a solver that did part of its work */ \
    FIELD(REAL, precision, OUTCOME, KEPT, 0) /* the share that the solver may fall short by */ \
    FIELD(COUNT, optimum, OUTCOME, MOST, IN_FINDING) /* see referee.h */ \
    FIELD(TEXT, confirmation, OUTCOME, KEPT, IN_SOLVE) /* a second solver, or UNCONFIRMED */ \
    FIELD(COUNT, real_optimum, OUTCOME, MOST, 0) /* within the budget before rounding */

/* The worst of all rounds, as a whole. */
#define ANSWER_FIELDS(FIELD) \
    FIELD(FLAG, has_answer, ANSWER, LATEST, 0) \
    FIELD(COUNT, weight, ANSWER, LATEST, IN_FINDING) \
    FIELD(COUNT, value, ANSWER, LATEST, IN_SAMPLES | IN_FINDING) \
    FIELD(COUNT, bound, ANSWER, LATEST, 0) /* the solver's own proven bound */ \
    FIELD(REAL, real_excess, ANSWER, LATEST, IN_SOLVE | IN_FINDING) /* see problem.h */ \
    FIELD(REAL, extra_work, ANSWER, LATEST, 0, "Extra work", UNIT_PERCENT) /* over a step that recomputes nothing */ \
    FIELD(COUNT, random_recomputed, ANSWER, LATEST, 0) /* random operations that are not saved */

/* docs/measuring.md has more. Memory is of one solve; a MEAN is over the timed solves. */
#define COUNTER_FIELDS(FIELD) \
    FIELD(COUNT, work, COUNTER, LATEST, IN_SAMPLES | IN_SOLVE) \
    FIELD(COUNT, instructions, COUNTER, KEPT, IN_SAMPLES) /* see run/instructions.h */ \
    FIELD(COUNT, bytes_requested, COUNTER, LATEST, IN_SAMPLES | IN_SOLVE, "Requested", UNIT_BYTES) \
    FIELD(COUNT, bytes_allocated, COUNTER, LATEST, 0) /* the sum of its requests */ \
    FIELD(COUNT, bytes_refused, COUNTER, LATEST, IN_SOLVE) /* held, had it not been refused */ \
    FIELD(COUNT, largest_block, COUNTER, LATEST, 0, "Largest request", UNIT_BYTES) \
    FIELD(COUNT, jemalloc_allocated, COUNTER, LATEST, IN_SAMPLES, "jemalloc allocated", UNIT_BYTES) \
    FIELD(COUNT, jemalloc_active, COUNTER, LATEST, 0, "jemalloc active", UNIT_BYTES) \
    FIELD(COUNT, jemalloc_resident, COUNTER, LATEST, 0, "jemalloc resident", UNIT_BYTES) \
    FIELD(COUNT, peak_rss, COUNTER, MOST, IN_SAMPLES | IN_SOLVE, "Peak RSS", UNIT_BYTES) \
    FIELD(COUNT, fresh_bytes, COUNTER, MOST, IN_SOLVE) /* in its place, with touched memory */ \
    FIELD(REAL, huge_page_share, COUNTER, LEAST, IN_SOLVE) \
    FIELD(REAL, page_faults, COUNTER, MEAN, IN_SAMPLES, "Page faults", UNIT_NUMBER) \
    FIELD(REAL, system_seconds, COUNTER, MEAN, IN_SAMPLES, "System time", UNIT_SECONDS) \
    FIELD(REAL, cold_seconds, COUNTER, LEAST, 0) /* the first solve of a fresh process */ \
    FIELD(REAL, touch_seconds_per_gb, COUNTER, MEAN, 0) /* see touch.h */ \
    FIELD(REAL, yardstick_seconds, COUNTER, MEAN, 0) /* the machine's speed at the time */ \
    FIELD(REAL, round_trip_seconds, COUNTER, MEAN, 0) /* see clock_check.h */ \
    FIELD(COUNT, least_peak, COUNTER, LATEST, 0, "Least peak", UNIT_BYTES) /* of a graph for which no plan fits */ \
    FIELD(COUNT, step_peak, COUNTER, MOST, IN_SAMPLES, "Peak of the step", UNIT_BYTES) /* this and the next six: docs/training.md */ \
    FIELD(COUNT, step_limit, COUNTER, KEPT, 0, "Limit of the step", UNIT_BYTES) \
    FIELD(REAL, paired_ratio, COUNTER, MEAN, 0) \
    FIELD(REAL, paired_ratio_low, COUNTER, MEAN, 0) \
    FIELD(REAL, paired_ratio_high, COUNTER, MEAN, 0) \
    FIELD(REAL, compile_seconds, COUNTER, MOST, 0) \
    FIELD(REAL, gradient_error, COUNTER, MOST, 0) \
    FIELD(REAL, claimed_seconds, COUNTER, KEPT, IN_SOLVE) /* only where our clock contradicts it */
// clang-format on
