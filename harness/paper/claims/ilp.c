/* The claims that ilp is far faster than the table solvers, and greedy faster still. A table's time
 * grows with the capacity and ilp's does not, so only rows at full size count. */
#include "harness/paper/verdict.h"

#include <math.h>

/* Adds how many times as long `slow` takes as `fast`, on each row and page size. The lead that is
 * hardest on the claim stays in `least`. */
static void add_leads(const paper_evidence *all, const published_claim *claim, const char *slow,
                      const char *fast, ratio *least, tally *estimates) {
    FOR_EACH(const GPtrArray, row, all->timing) {
        const record *leader = contest_find(row, fast);
        const record *trailer = contest_find(row, slow);
        /* A table that was refused memory has no time, and is no rival. */
        if (!leader || !trailer || trailer->status == OUTCOME_OUT_OF_MEMORY ||
            !is_timed_at_full_size(all, leader, claim)) {
            continue;
        }
        ratio lead = times_as_long(trailer, leader);
        bool is_sound = !isnan(lead.low) && !is_far_wrong(leader);
        least->low = fmin(least->low, is_sound ? lead.low : 0);
        least->high = fmin(least->high, lead.high);
        tally_add(estimates, lead.estimate, leader);
    }
}

/* PyTorch's code decides where it was timed. */
static void judge_lead(const paper_evidence *all, bool of_ilp, double factor, judgement *ruling) {
    for (int code = PYTORCH; code >= PORTS; code--) {
        const implementation *names = &implementations[code];
        ratio least = {NAN, NAN, NAN};
        tally estimates = TALLY_EMPTY;
        if (of_ilp) {
            add_leads(all, ruling->claim, names->dp, names->ilp, &least, &estimates);
            int64_t over_dp = estimates.count;
            add_leads(all, ruling->claim, names->hirschberg, names->ilp, &least, &estimates);
            least.low = over_dp && estimates.count > over_dp ? least.low : 0;
        } else {
            add_leads(all, ruling->claim, names->ilp, names->greedy, &least, &estimates);
        }
        if (estimates.count) {
            say(ruling->measured, "%s as fast (%s%s).",
                format_range(UNIT_RATIO, estimates.least, estimates.most).text,
                basis_words(estimates.least_at),
                code == PORTS ? "; its ilp uses CBC, not HiGHS" : "");
            ruling->verdict = least.low >= factor   ? VERDICT_REPRODUCED
                              : least.high < factor ? VERDICT_DIFFERS
                                                    : VERDICT_INCONCLUSIVE;
            if (ruling->verdict == VERDICT_INCONCLUSIVE) {
                say(ruling->why, "An interval is too wide to tell, or a solver has no time.");
            }
            return;
        }
    }
    not_timed(all, ruling);
}

static void judge_ilp_ahead(const paper_evidence *all, judgement *ruling) {
    say(ruling->statement, "ilp is much faster than both table solvers, taken as %s",
        format_ratio(ruling->claim->factor).text);
    judge_lead(all, true, ruling->claim->factor, ruling);
}

static void judge_greedy_ahead(const paper_evidence *all, judgement *ruling) {
    say(ruling->statement, "The greedy solver is faster than ilp");
    judge_lead(all, false, nextafter(1, 2), ruling);
}

const statement_rule ilp_rules[] = {
    {ILP_TEST,
     judge_ilp_ahead,
     {"factor"},
     "On every row timed at full size, with each page size, the 95% interval of each table "
     "solver's median time over ilp's lies above the factor."},
    {ILP_TEST,
     judge_greedy_ahead,
     {0},
     "There, the same interval of ilp's over greedy's lies above 1."},
    {0},
};
