/* The claim that the new solver is faster than dp, and by how much. The paper does not say what
 * pages its machine gave, and the saving turns on that, so each page size has its own lines. */
#include "harness/paper/saving.h"
#include "harness/paper/verdict.h"

#include <math.h>

static void cite(GString *text, const pairing *both) {
    say(text, "Saves %s", format_percent(both->saved.estimate).text);
    if (!isnan(both->saved.low + both->saved.high)) {
        g_string_append_printf(text, " [%.1f, %.1f]", 100 * both->saved.low,
                               100 * both->saved.high);
    }
    g_string_append_printf(text, " at n = %s (%s).", format_count(both->dp->spec.items).text,
                           basis_words(both->dp));
}

/* Every row must be in the range, and one that is surely outside it is enough to differ. PyTorch's
 * code decides where it was timed. */
static void judge_range(const paper_evidence *all, memory_kind kind, double low, double high,
                        judgement *ruling) {
    int counts[IMPLEMENTATIONS][VERDICTS] = {0};
    int decider = IMPLEMENTATIONS;
    bool was_let_down = false;
    for (int code = PYTORCH; code >= PORTS; code--) {
        g_autoptr(GArray) pairings = all_pairings(all, &implementations[code]);
        FOR_EACH_VALUE(const pairing, each, pairings) {
            if (!is_timed_at_full_size(all, each->dp, ruling->claim)) {
                continue;
            }
            was_let_down |=
                record_lacks_huge_pages(each->dp) || record_lacks_huge_pages(each->hirschberg);
            if (memory_kind_of(all, each) == kind) {
                cite(ruling->measured, each);
                bool is_sound = !is_far_wrong(each->dp) && !is_far_wrong(each->hirschberg);
                counts[code]
                      [is_sound ? verdict_in_range(each->saved, low, high) : VERDICT_NOT_RUN]++;
                decider = decider == PYTORCH ? PYTORCH : code;
            }
        }
    }
    if (decider == IMPLEMENTATIONS && was_let_down && kind == MEMORY_HUGE_PAGES) {
        not_run(ruling, RUN_DEFAULT ", with transparent huge pages set to madvise or always",
                "The kernel did not give the huge pages that were asked for.");
    } else if (decider == IMPLEMENTATIONS) {
        not_timed(all, ruling);
    } else if (counts[decider][VERDICT_NOT_RUN]) {
        conclude(ruling, VERDICT_INCONCLUSIVE,
                 "An answer is so wrong that its time means nothing.");
    } else if (counts[decider][VERDICT_DIFFERS]) {
        conclude(ruling, VERDICT_DIFFERS, "The saving depends on the machine and on n.");
    } else if (counts[decider][VERDICT_INCONCLUSIVE]) {
        conclude(ruling, VERDICT_INCONCLUSIVE,
                 "The interval is too wide to tell; a longer TIME narrows it.");
    } else {
        ruling->verdict = VERDICT_REPRODUCED;
    }
}

static void judge_order(const paper_evidence *all, memory_kind kind, judgement *ruling) {
    bool is_faster = ruling->claim->low + ruling->claim->high >= 0;
    say(ruling->statement, "The new solver is %s, with %s", is_faster ? "faster" : "slower",
        memory_kind_words[kind]);
    /* An interval that only touches 0 shows no order. */
    double least = nextafter(0, 1);
    judge_range(all, kind, is_faster ? least : -INFINITY, is_faster ? INFINITY : -least, ruling);
}

static void judge_band(const paper_evidence *all, memory_kind kind, judgement *ruling) {
    const published_claim *claim = ruling->claim;
    say(ruling->statement, "It is %g-%g%% faster, with %s", 100 * claim->low, 100 * claim->high,
        memory_kind_words[kind]);
    judge_range(all, kind, claim->low - claim->tolerance, claim->high + claim->tolerance, ruling);
}

static void judge_order_small(const paper_evidence *all, judgement *ruling) {
    judge_order(all, MEMORY_SMALL_PAGES, ruling);
}

static void judge_order_huge(const paper_evidence *all, judgement *ruling) {
    judge_order(all, MEMORY_HUGE_PAGES, ruling);
}

static void judge_band_small(const paper_evidence *all, judgement *ruling) {
    judge_band(all, MEMORY_SMALL_PAGES, ruling);
}

static void judge_band_huge(const paper_evidence *all, judgement *ruling) {
    judge_band(all, MEMORY_HUGE_PAGES, ruling);
}

static const char ORDER_RULE[] = "On every row timed at full size with these pages, the 95% "
                                 "interval of the share of dp's time that is saved lies above 0.";
static const char BAND_RULE[] =
    "The same intervals lie in the published band, widened by the tolerance at each end.";

const statement_rule speed_rules[] = {
    {SAVING_TEST, judge_order_small, {"low", "high"}, ORDER_RULE},
    {SAVING_TEST, judge_order_huge, {"low", "high"}, ORDER_RULE},
    {SAVING_TEST, judge_band_small, {"low", "high", "tolerance"}, BAND_RULE},
    {SAVING_TEST, judge_band_huge, {"low", "high", "tolerance"}, BAND_RULE},
    {0},
};
