/* PyTorch's ilp_knapsack, on CBC, with one integer variable for each kind of item.
 *
 * CBC works within tolerances. Given large weights, it takes sets that are just too heavy, and
 * prunes good sets along with them. So it only ever sees small whole numbers. First it gets the
 * weights' leading digits, which rule out no set that fits. If its answer proves too heavy in
 * integers, it gets one more digit, and so on.
 */
#include "knap_ilp.h"

#include "batches.h"

#include <Cbc_C_Interface.h>
#include <limits.h>
#include <math.h>

enum {
    /* One unit of a digit is far outside the tolerances. */
    DIGIT_BITS = 16,
    /* Larger values are scaled down to this. */
    VALUE_BITS = 20,
};

typedef struct program {
    knap_job *job;
    const knap_batches *kinds;
    double *coefficients; /* of one row: the kinds and two carries */
    int *columns;
    uint32_t *taken; /* copies of each kind */
    uint32_t *best;
    int64_t best_value;
} program;

static double value_scale(const knap_batches *kinds) {
    int64_t largest = 1;
    for (size_t i = 0; i < kinds->count; i++) {
        largest = kinds->batch[i].value > largest ? kinds->batch[i].value : largest;
    }
    return fmin(1, ldexp(1, VALUE_BITS - 1 - ilogb((double)largest)));
}

static void add_kind_columns(const program *p, Cbc_Model *model) {
    const knap_batch *kind = p->kinds->batch;
    double scale = value_scale(p->kinds);
    for (size_t i = 0; i < p->kinds->count; i++) {
        Cbc_addCol(model, "", 0, kind[i].copies, -(double)kind[i].value * scale, 1, 0, NULL, NULL);
    }
    /* Beside large values, closing the last of the gap is a long search among tiny items. */
    Cbc_setParameter(model, "ratioGap", scale < 1 ? "5e-6" : "0");
}

/* The bits of the weights that the first digit leaves out. */
static int bits_below_first_digit(const knap_batches *kinds) {
    int bits = 64 - __builtin_clzll((uint64_t)kinds->batch[kinds->count - 1].weight);
    return bits > DIGIT_BITS ? bits - DIGIT_BITS : 0;
}

static int next_shift(int shift) {
    return shift > DIGIT_BITS ? shift - DIGIT_BITS : 0;
}

/* Long addition down to bit `last_shift`: a row for each digit, joined by whole carries. */
static void add_capacity_rows(const program *p, Cbc_Model *model, int last_shift) {
    const knap_batches *kinds = p->kinds;
    int64_t base = 0; /* what a carry out of this digit stands for; the first has none */
    for (int shift = bits_below_first_digit(kinds);; shift = next_shift(shift)) {
        int count = 0;
        for (size_t i = 0; i < kinds->count; i++) {
            p->columns[count] = (int)i;
            p->coefficients[count] = (double)(kinds->batch[i].weight >> shift & (base - 1));
            count += p->coefficients[count] > 0;
        }
        if (base > 0) {
            p->columns[count] = Cbc_getNumCols(model) - 1;
            p->coefficients[count++] = -(double)base;
        }
        if (shift > last_shift) {
            p->columns[count] = Cbc_getNumCols(model);
            p->coefficients[count++] = 1;
            Cbc_addCol(model, "", 0, (double)kinds->candidates, 0, 1, 0, NULL, NULL);
        }
        Cbc_addRow(model, "", count, p->columns, p->coefficients, 'L',
                   (double)(kinds->capacity >> shift & (base - 1)));
        if (shift == last_shift) {
            return;
        }
        base = (int64_t)1 << (shift - next_shift(shift));
    }
}

/* Leaves CBC's set in `taken`, or an empty one. */
static knap_status run_cbc(program *p, int last_shift) {
    Cbc_Model *model = Cbc_newModel();
    add_kind_columns(p, model);
    add_capacity_rows(p, model, last_shift);
    Cbc_setLogLevel(model, 0);
    Cbc_setParameter(model, "slogLevel", "0");
    Cbc_setParameter(model, "integerTolerance", "1e-9");
    /* CBC 2.10's defaults lose the optimum of some small problems. This one family of cuts has
     * not been seen to, and it ends the search among equal ratios. */
    Cbc_setParameter(model, "preprocess", "off");
    Cbc_setParameter(model, "cuts", "off");
    Cbc_setParameter(model, "twoMirCuts", "on");
    if (p->job->deadline > 0) {
        Cbc_setParameter(model, "timeMode", "elapsed");
        Cbc_setMaximumSeconds(model, fmax(knap_job_seconds_left(p->job), 1e-3));
    }
    Cbc_solve(model);
    const double *solution = Cbc_bestSolution(model);
    for (size_t i = 0; i < p->kinds->count; i++) {
        double copies = solution ? round(solution[i]) : 0;
        p->taken[i] = (uint32_t)fmin(fmax(copies, 0), p->kinds->batch[i].copies);
    }
    knap_status status = solution && Cbc_isProvenOptimal(model) ? KNAP_OK : KNAP_FAILED;
    if (Cbc_isSecondsLimitReached(model) || knap_job_expired(p->job)) {
        status = KNAP_TIMEOUT;
    }
    Cbc_deleteModel(model);
    return status;
}

static uint32_t copies_that_fit(const knap_batch *kind, uint32_t wanted, int64_t *room) {
    int64_t places = *room / kind->weight;
    uint32_t copies = places < wanted ? (uint32_t)places : wanted;
    *room -= copies * kind->weight;
    return copies;
}

/* Keeps what fits of `taken`, then adds what CBC thought too small to count. True if all fitted. */
static bool repair_and_keep(program *p) {
    const knap_batch *kind = p->kinds->batch;
    int64_t room = p->kinds->capacity;
    bool fitted = true;
    for (size_t i = p->kinds->count; i-- > 0;) {
        uint32_t kept = copies_that_fit(&kind[i], p->taken[i], &room);
        fitted &= kept == p->taken[i];
        p->taken[i] = kept;
    }
    int64_t value = 0;
    for (size_t i = p->kinds->count; i-- > 0;) {
        p->taken[i] += copies_that_fit(&kind[i], kind[i].copies - p->taken[i], &room);
        value += p->taken[i] * kind[i].value;
    }
    if (value > p->best_value) {
        uint32_t *spare = p->best;
        p->best = p->taken;
        p->taken = spare;
        p->best_value = value;
    }
    return fitted;
}

static knap_status optimise(program *p) {
    for (int shift = bits_below_first_digit(p->kinds);; shift = next_shift(shift)) {
        knap_status status = run_cbc(p, shift);
        bool fitted = repair_and_keep(p);
        if (status == KNAP_TIMEOUT || (status == KNAP_OK && fitted)) {
            return status;
        }
        if (shift == 0) {
            return KNAP_FAILED;
        }
    }
}

static knap_status solve_kinds(knap_job *job, const knap_batches *kinds, unsigned char *chosen) {
    size_t length = kinds->count + 2;
    size_t bytes_each = sizeof(double) + sizeof(int) + 2 * sizeof(uint32_t);
    program p = {
        .job = job, .kinds = kinds, .coefficients = knap_allocate(job, length, bytes_each)};
    if (!p.coefficients) {
        return KNAP_OUT_OF_MEMORY;
    }
    p.columns = (int *)(p.coefficients + length);
    p.taken = (uint32_t *)(p.columns + length);
    p.best = p.taken + length;
    knap_status status = optimise(&p);
    for (size_t i = 0; i < kinds->count && p.best_value > 0; i++) {
        knap_batch_take(kinds, &(knap_batch){.first = kinds->batch[i].first, .copies = p.best[i]},
                        chosen);
    }
    knap_release(job, p.coefficients, length, bytes_each);
    return status;
}

static knap_status solve(knap_job *job, const knap_problem *problem, unsigned char *chosen) {
    knap_batches kinds;
    knap_status status = knap_kinds_make(job, problem, chosen, &kinds);
    if (status == KNAP_OK && kinds.count > 0) {
        status = kinds.count < INT_MAX / 2 ? solve_kinds(job, &kinds, chosen) : KNAP_FAILED;
    }
    /* CBC then left no gap. */
    if (status == KNAP_OK && value_scale(&kinds) == 1) {
        job->result.bound = 0;
        for (size_t i = 0; i < problem->count; i++) {
            job->result.bound += chosen[i] ? problem->values[i] : 0;
        }
    }
    knap_batches_release(job, &kinds);
    return status;
}

const knap_solver *knap_ilp_solver(void) {
    static const knap_solver solver = {
        .name = "ilp",
        .alias = "ilp_knapsack",
        .summary = "An integer program on CBC, checked in integers",
        .precision = 1e-5,
        .solve = solve,
    };
    return &solver;
}
