#include "referee.h"

#include <inttypes.h>

/* An optimum that takes longer than this to prove is left unknown. */
#define REFERENCE_SECONDS 5.0
/* A second opinion is asked for unbidden only if it is forecast to take less. */
#define SECOND_OPINION_SECONDS 0.05

/* NULL if the kind of problem has none. */
static const contender *exact_solver(const runner *worker, const contest *rivals, bool second) {
    const char *name = rivals->posed.kind->reference(second);
    return name ? contenders_find(runner_plan(worker)->contenders, name, NULL) : NULL;
}

/* From a worker of its own, since the solver may be the one that is broken. */
static bool find_optimum(runner *worker, const contender *solver, const cell *entry,
                         any_problem posed, int64_t *optimum, const char **helper, GError **error) {
    contest alone = {.posed = posed};
    cell aside = cell_aside(entry, solver, &alone);
    aside.spec.time_limit = REFERENCE_SECONDS;
    g_auto(round_result) found = {0};
    bool measured = runner_measure(worker, &aside, &found, error);
    record_free(aside.record);
    if (measured && found.fresh->status == OUTCOME_OK && found.answer.fits) {
        *optimum = found.answer.value;
        *helper = found.fresh->handed_to;
    }
    return measured;
}

static bool find_optima(runner *worker, const cell *entry, const record *fresh, totals answer,
                        GError **error) {
    contest *rivals = entry->contest;
    const contender *reference = exact_solver(worker, rivals, false);
    bool first = !rivals->referenced;
    if (first) {
        rivals->referenced = true;
        rivals->optimum = rivals->real_optimum = RECORD_UNKNOWN;
    }
    /* Solving twice with one solver checks nothing. */
    if (entry->solver == reference && rivals->optimum == RECORD_UNKNOWN && answer.fits) {
        rivals->optimum = answer.value;
        rivals->reference_helper = fresh->handed_to;
    }
    if (first && reference && rivals->optimum == RECORD_UNKNOWN &&
        !find_optimum(worker, reference, entry, rivals->posed, &rivals->optimum,
                      &rivals->reference_helper, error)) {
        return false;
    }
    if (!first || !entry->spec.audit || !rivals->posed.kind->unrounded) {
        return true;
    }
    g_auto(any_problem) exact = rivals->posed.kind->unrounded(rivals->posed.body);
    return !exact.body || find_optimum(worker, reference, entry, exact, &rivals->real_optimum,
                                       &(const char *){NULL}, error);
}

/* A solver that the reference handed its work to would only agree with itself. */
static bool is_independent(const runner *worker, const contest *rivals, const contender *solver) {
    return solver && solver != exact_solver(worker, rivals, false) &&
           g_strcmp0(solver->name, rivals->reference_helper) != 0;
}

/* Whether no better set can have escaped it: by its own word, or because whatever it may fall short
 * by is nothing on this problem. */
static bool is_exact(const cell *entry, const record *fresh, int64_t value) {
    any_problem posed = entry->contest->posed;
    bool is_small = fresh->precision < 1 && fresh->precision * (double)value < 1;
    return is_small || fresh->answer.bound == value ||
           (posed.kind->is_exact_here &&
            posed.kind->is_exact_here(posed.body, entry->solver, value));
}

/* For an answer that equals the reference's. */
static bool confirm(runner *worker, const cell *entry, const record *fresh, GError **error) {
    contest *rivals = entry->contest;
    if (is_independent(worker, rivals, entry->solver) && is_exact(entry, fresh, rivals->optimum)) {
        rivals->confirmed_by = entry->solver->name;
        return true;
    }
    const contender *second = exact_solver(worker, rivals, true);
    int64_t value = RECORD_UNKNOWN;
    bool asks = is_independent(worker, rivals, second) && !rivals->second_asked &&
                rivals->posed.kind->forecast(rivals->posed.body, second, 1).seconds <
                    SECOND_OPINION_SECONDS;
    rivals->second_asked = true;
    if (asks &&
        !find_optimum(worker, second, entry, rivals->posed, &value, &(const char *){NULL}, error)) {
        return false;
    }
    rivals->confirmed_by = second && value == rivals->optimum ? second->name : NULL;
    rivals->best_value = MAX(rivals->best_value, value);
    return true;
}

bool referee_judge(runner *worker, const cell *entry, const round_result *round, GError **error) {
    contest *rivals = entry->contest;
    record *fresh = round->fresh;
    totals answer = rivals->posed.kind->evaluate(rivals->posed.body, round->chosen, fresh);
    if (fresh->status == OUTCOME_OK &&
        (!find_optima(worker, entry, fresh, answer, error) ||
         (answer.fits && answer.value == rivals->optimum && !rivals->confirmed_by &&
          !confirm(worker, entry, fresh, error)))) {
        return false;
    }
    fresh->answer.weight = answer.weight;
    fresh->answer.value = answer.value;
    fresh->status = answer.fits ? fresh->status : OUTCOME_OVER_BUDGET;
    rivals->best_value = MAX(rivals->best_value, answer.fits ? answer.value : 0);
    if (rivals->referenced && rivals->optimum != RECORD_UNKNOWN) {
        bool stands = rivals->best_value <= rivals->optimum;
        fresh->optimum = MAX(rivals->optimum, rivals->best_value);
        fresh->confirmation =
            intern(stands && rivals->confirmed_by ? rivals->confirmed_by : UNCONFIRMED);
    }
    fresh->real_optimum = rivals->referenced ? rivals->real_optimum : RECORD_UNKNOWN;
    return true;
}

static bool is_confirmed(const record *each) {
    return each->confirmation && !g_str_equal(each->confirmation, UNCONFIRMED) &&
           !g_str_equal(each->confirmation, AS_KNOWN);
}

/* Only a set that fits can settle a dispute, and `best` is the worth of the best one seen. */
static void hold_against_known(record *each, int64_t best) {
    int64_t known = each->spec.known_optimum;
    int64_t value = each->answer.value;
    if (known == RECORD_UNKNOWN || each->status == OUTCOME_OVER_BUDGET) {
        return;
    }
    if (each->status == OUTCOME_SUBOPTIMAL) {
        each->message =
            interned("the solver is wrong: it gives %" PRId64 ", and %s set that fits is "
                     "worth %" PRId64 "; the known optimum is %" PRId64,
                     value, each->spec.known_set && best == known ? "the file's own" : "another",
                     best, known);
    } else if (value > known) {
        record_fail(each, each->status == OUTCOME_OK ? OUTCOME_DISPUTED : each->status,
                    "the known optimum, %" PRId64 ", is wrong: this set fits and is worth %" PRId64,
                    known, value);
    } else if (each->status != OUTCOME_OK ||
               checker_judge((totals){0, value, true}, known, each->precision) == OUTCOME_OK) {
        return;
    } else if (is_confirmed(each)) {
        record_fail(each, OUTCOME_DISPUTED,
                    "the known optimum, %" PRId64
                    ", is wrong: %s and %s agree that no set is worth "
                    "more than %" PRId64,
                    known, knap_solver_name(knap_default_solver()), each->confirmation, best);
    } else {
        record_fail(each, OUTCOME_DISPUTED,
                    "it gives %" PRId64 ", so the solver is wrong if a set is worth the known "
                    "optimum, %" PRId64 ". No such set has been seen; a second exact solver in "
                    "--solver can settle it",
                    value, known);
    }
}

void referee_settle(const contest *rivals) {
    const cell_spec *spec = &((const cell *)rivals->cells->pdata[0])->spec;
    int64_t best = MAX(rivals->best_value, spec->known_set ? spec->known_optimum : 0);
    const record *surest = NULL;
    for (size_t i = 0; i < rivals->cells->len; i++) {
        const record *each = ((const cell *)rivals->cells->pdata[i])->record;
        bool fits = each->answer.has_answer && each->status != OUTCOME_OVER_BUDGET;
        best = MAX(best, MAX(each->optimum, fits ? each->answer.value : 0));
        if (each->optimum != RECORD_UNKNOWN &&
            (!surest || each->optimum > surest->optimum ||
             (each->optimum == surest->optimum && is_confirmed(each)))) {
            surest = each;
        }
    }
    bool as_known = best == spec->known_optimum;
    const char *confirmation = surest && surest->optimum == best && is_confirmed(surest)
                                   ? surest->confirmation
                               : as_known ? AS_KNOWN
                                          : UNCONFIRMED;
    for (size_t i = 0; i < rivals->cells->len; i++) {
        record *each = ((const cell *)rivals->cells->pdata[i])->record;
        if (each->answer.has_answer && (surest || as_known)) {
            each->optimum = best;
            each->confirmation = confirmation;
        }
        if (!each->answer.has_answer) {
            continue;
        }
        if (each->status == OUTCOME_OK || each->status == OUTCOME_DISPUTED) {
            each->status = checker_judge((totals){each->answer.weight, each->answer.value, true},
                                         best, each->precision);
        }
        hold_against_known(each, best);
    }
}
