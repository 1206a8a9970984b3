/* The claim about greedy's gap. The published figure is the worst over the author's problems, so
 * only those can test it. What generated ones give stands beside it. */
#include "harness/paper/verdict.h"

#include <math.h>

/* NAN unless it is a greedy solver's answer. Unlike a claim to be exact, this needs no second
 * opinion on the optimum. */
static double greedy_gap(const record *result, int code) {
    if (!is_timed(result) || !g_str_equal(result->spec.solver, implementations[code].greedy)) {
        return NAN;
    }
    return record_is_unconfirmed(result) ? 0 : record_gap(result);
}

static tally generated_gaps(const paper_evidence *all, int code, int64_t items) {
    tally gaps = TALLY_EMPTY;
    FOR_EACH(const GPtrArray, row, all->greedy_gap) {
        const record *result = contest_find(row, implementations[code].greedy);
        if (items == RECORD_UNKNOWN || ((const record *)row->pdata[0])->spec.items == items) {
            tally_add(&gaps, greedy_gap(result, code), result);
        }
    }
    return gaps;
}

static void cite_generated(const paper_evidence *all, GString *text) {
    int code = generated_gaps(all, PYTORCH, RECORD_UNKNOWN).count ? PYTORCH : PORTS;
    tally every = generated_gaps(all, code, RECORD_UNKNOWN);
    if (every.count == 0) {
        return;
    }
    int64_t most_items = 0;
    FOR_EACH(const GPtrArray, row, all->greedy_gap) {
        most_items = MAX(most_items, ((const record *)row->pdata[0])->spec.items);
    }
    say(text, "On our problems, up to %s at n = %s", format_percent(every.most).text,
        format_count(every.most_at->spec.items).text);
    tally largest = generated_gaps(all, code, most_items);
    if (largest.count && most_items != every.most_at->spec.items) {
        g_string_append_printf(text, " and %s at n = %s", format_percent(largest.most).text,
                               format_count(most_items).text);
    }
    g_string_append_printf(text, " (%s).", implementations[code].name);
}

/* One gap for each row that has the author's own items and was solved at full size. */
static tally own_gaps(const paper_evidence *all, int code) {
    tally gaps = TALLY_EMPTY;
    for (const paper_row *row = all->paper->rows.at; row && row->items; row++) {
        tally on_row = TALLY_EMPTY;
        FOR_EACH(const record, result, all->run->records) {
            if (row->instance && result->spec.divisor == 1 && row_of(all, result) == row) {
                tally_add(&on_row, greedy_gap(result, code), result);
            }
        }
        tally_add(&gaps, on_row.most, on_row.most_at);
    }
    return gaps;
}

static void judge_gap(const paper_evidence *all, judgement *ruling) {
    const published_claim *claim = ruling->claim;
    say(ruling->statement, "The greedy solver is up to %s below the optimum",
        format_percent(claim->gap).text);
    int code = own_gaps(all, PYTORCH).count ? PYTORCH : PORTS;
    tally own = own_gaps(all, code);
    bool has_all = own.count && own.count == (int64_t)all->paper->rows.count;
    if (own.count) {
        say(ruling->measured, "On %s of the paper's own problems, up to %s (%s).",
            format_count(own.count).text, format_percent(own.most).text,
            implementations[code].name);
    } else {
        cite_generated(all, ruling->measured);
    }
    /* Two points would cover all of a gap of 1%. */
    double tolerance = fmin(claim->tolerance, claim->gap / 4);
    if (has_all && fabs(own.most - claim->gap) <= tolerance) {
        ruling->verdict = VERDICT_REPRODUCED;
    } else if (own.most_at && (has_all || own.most > claim->gap + tolerance)) {
        conclude(ruling, code == PYTORCH ? VERDICT_NOT_REPRODUCED : VERDICT_DIFFERS,
                 "The worst gap is on %s.", own.most_at->spec.instance);
    } else {
        conclude(ruling, VERDICT_NOT_TESTABLE,
                 "The figure is the worst over the author's problems, and this run %s.",
                 own.count ? "has only some of them" : "has none of them at full size");
    }
}

const statement_rule greedy_rules[] = {
    {"greedy-gap-plausible",
     judge_gap,
     {"gap", "tolerance"},
     "Every row has the author's own instance file, and their worst gap at full size differs from "
     "the published one by at most the tolerance and at most a quarter."},
    {0},
};
