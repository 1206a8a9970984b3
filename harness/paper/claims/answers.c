/* The claims that a solver is exact. One wrong answer refutes that on any machine. */
#include "harness/paper/verdict.h"

#include <math.h>

/* `who` is the code that ran, for one who has not read the paper. */
static void judge_exact(const paper_evidence *all, const char *solver, const char *who,
                        judgement *ruling) {
    double tolerance = ruling->claim->tolerance;
    int64_t answers = 0;
    tally excess = TALLY_EMPTY; /* units over the capacity */
    tally shortfall = TALLY_EMPTY;
    FOR_EACH(const record, result, all->run->records) {
        if (!g_str_equal(result->spec.solver, solver)) {
            continue;
        }
        bool is_over = result->answer.has_answer && result->answer.weight > result->spec.capacity;
        double gap = is_answered(result) ? record_gap(result) : NAN;
        if (is_over) {
            tally_add(&excess, (double)result->answer.weight - (double)result->spec.capacity,
                      result);
        } else if (gap > tolerance) {
            tally_add(&shortfall, gap, result);
        }
        answers += is_over || !isnan(gap);
    }
    formatted count = format_count(answers);
    if (answers == 0) {
        not_run(ruling, g_str_has_prefix(solver, "torch:") ? RUN_WITH_PYTORCH : RUN_DEFAULT,
                "%s has no checked answers in this run.", solver);
    } else if (excess.count + shortfall.count == 0) {
        say(ruling->measured,
            "All %s answers fit, and are within %g of the optimum as a share (%s).", count.text,
            tolerance, who);
        ruling->verdict = VERDICT_REPRODUCED;
    }
    if (excess.count) {
        say(ruling->measured, "%s of %s answers exceed the budget (%s).",
            format_count(excess.count).text, count.text, who);
        conclude(ruling, VERDICT_NOT_REPRODUCED, "On %s it is over by %s of W's units.",
                 excess.most_at->spec.instance, format_number(excess.most).text);
    }
    if (shortfall.count) {
        say(ruling->measured, "%s of %s answers fall short of the optimum, by up to %s (%s).",
            format_count(shortfall.count).text, count.text, format_percent(shortfall.most).text,
            who);
        conclude(ruling, VERDICT_NOT_REPRODUCED, "It is furthest short on %s.",
                 shortfall.most_at->spec.instance);
    }
}

static void judge_algorithm(const paper_evidence *all, judgement *ruling) {
    say(ruling->statement, "The new algorithm is exact");
    judge_exact(all, implementations[PORTS].hirschberg, "our port, in float32", ruling);
}

static void judge_shipped_code(const paper_evidence *all, judgement *ruling) {
    say(ruling->statement, "The code that PyTorch ships for it is exact");
    judge_exact(all, implementations[PYTORCH].hirschberg, implementations[PYTORCH].name, ruling);
}

/* Our ilp has another library behind it, and repairs that library's answers. It cannot stand in. */
static void judge_ilp(const paper_evidence *all, judgement *ruling) {
    say(ruling->statement, "PyTorch's ilp solver is exact");
    judge_exact(all, implementations[PYTORCH].ilp, implementations[PYTORCH].name, ruling);
}

static const char EXACT_RULE[] =
    "Every answer in the run, added again in integers, fits and is below the optimum by at most "
    "the tolerance, as a share. An optimum counts once a second solver has confirmed it.";

const statement_rule answer_rules[] = {
    {"algorithm-exact", judge_algorithm, {"tolerance"}, EXACT_RULE},
    {"shipped-code-exact", judge_shipped_code, {"tolerance"}, EXACT_RULE},
    {ILP_TEST, judge_ilp, {"tolerance"}, EXACT_RULE},
    {0},
};
