/* The claim that the new solver is faster than dp. The paper does not say what pages its machine
 * gave, and the saving turns on that, so each page size is a condition of its own. */
#include "harness/paper/verdict.h"
#include "touch_model.h"

#include <math.h>

/* A measurement whose margin is at most this many tolerances is taken at its estimate. */
#define SHARP_TOLERANCES 2

static const char *saving_words(const pairing *both) {
    bool has_interval = !isnan(both->saved.low + both->saved.high);
    return interned(has_interval ? "%s (%s to %s)" : "%s",
                    format_percent(both->saved.estimate).text, format_percent(both->saved.low).text,
                    format_percent(both->saved.high).text);
}

static void cite(GString *text, const pairing *both, const char *code) {
    const record *dp = both->of[DP];
    const record *suspect = is_wrong(dp) ? dp : both->of[HIRSCHBERG];
    say(text, "In %s with %s, at n = %s and W = %s, it saves %s", code, page_words(dp),
        format_count(dp->spec.items).text, format_number((double)dp->spec.capacity).text,
        saving_words(both));
    if (both->pairs) {
        g_string_append_printf(text, " over %zu pairs", both->pairs);
    }
    g_string_append_printf(text, "%s%s.", is_wrong(suspect) ? "; " : "",
                           is_wrong(suspect) ? outcome_words(suspect) : "");
}

/* The pairings at the paper's capacities. */
typedef struct spread {
    const pairing *least, *most;
    bool all_within, any_overlaps;
    bool any_not_above, any_not_below; /* the band, with its tolerance */
} spread;

static spread spread_of(const GArray *pairings, const published_claim *claim) {
    spread found = {.all_within = true};
    FOR_EACH_VALUE(const pairing, each, pairings) {
        if (!each->decides || isnan(each->saved.estimate)) {
            continue;
        }
        ratio saved = each->saved;
        found.least =
            !found.least || saved.estimate < found.least->saved.estimate ? each : found.least;
        found.most = !found.most || saved.estimate > found.most->saved.estimate ? each : found.most;
        double low = claim->low - claim->tolerance;
        double high = claim->high + claim->tolerance;
        bool is_sharp = saved.high - saved.low <= 2 * SHARP_TOLERANCES * claim->tolerance;
        found.all_within &= saved.low >= low && saved.high <= high;
        found.any_not_above |= (is_sharp ? saved.estimate : saved.high) <= high;
        found.any_not_below |= (is_sharp ? saved.estimate : saved.low) >= low;
        found.any_overlaps |= !(saved.high < low || saved.low > high);
    }
    return found;
}

static void rule(const paper_survey *all, const spread *found, const touch_model *model,
                 const published_claim *claim, judgement *ruling) {
    bool holds = touch_model_holds(model, claim->model_tolerance);
    double least_cost = holds ? touch_model_cost(model, claim->low) : NAN;
    double most_cost = holds ? touch_model_cost(model, claim->high) : NAN;
    bool is_attainable = most_cost > 0 && isfinite(least_cost);
    if (found->all_within) {
        conclude(ruling, VERDICT_REPRODUCED,
                 "Every interval lies in the published band, with its tolerance.");
    } else if (is_attainable || (found->any_not_above && found->any_not_below)) {
        if (is_attainable) {
            holds_if(ruling,
                     "On a machine like this one where touching fresh memory costs %s to %s s for "
                     "each GB, by the model.",
                     format_number(least_cost).text, format_number(most_cost).text);
        } else {
            holds_if(
                ruling,
                "Only for some costs of touching fresh memory, within the range measured here.");
        }
        if (!isnan(found->least->touch_cost + found->most->touch_cost)) {
            holds_if(ruling, "Here it costs %s s with %s and %s s with %s.",
                     format_number(found->least->touch_cost).text, page_words(found->least->of[DP]),
                     format_number(found->most->touch_cost).text, page_words(found->most->of[DP]));
        }
        say(ruling->why, "The saving depends on the machine, and the published band is among the "
                         "values that it takes.");
    } else if (!found->any_overlaps && (holds || found->most->saved.high < 0)) {
        contradict(ruling, row_of(all, found->least->of[DP]),
                   "No interval overlaps the published band, and %s.",
                   holds ? "by the model no cost of touching memory would give it"
                         : "the new solver is slower every time");
    } else {
        conclude(
            ruling, VERDICT_INCONCLUSIVE, "%s",
            found->any_overlaps
                ? "An interval overlaps the published band, but is too wide to decide. `" RUN_LONGER
                  "` narrows it."
                : "No interval overlaps the published band, but the saving depends on the machine, "
                  "and nothing here says what the paper's would give.");
    }
}

static void judge_saving(const paper_survey *all, const published_claim *claim, judgement *ruling) {
    g_autoptr(GArray) ports = all_pairings(all, &implementations[PORTS]);
    g_autoptr(GArray) pytorch = all_pairings(all, &implementations[PYTORCH]);
    const GArray *pairings[] = {[PORTS] = ports, [PYTORCH] = pytorch};
    int decider = deciding_implementation(all);
    for (int code = PYTORCH; code >= PORTS; code--) {
        touch_model own = touch_model_fit(pairings[code]);
        FOR_EACH_VALUE(const pairing, each, pairings[code]) {
            if (is_cited(each, &own)) {
                cite(ruling->measured, each, implementations[code].name);
            }
        }
    }
    spread found = spread_of(pairings[decider], claim);
    if (!found.least) {
        not_run(ruling, RUN_DEFAULT " TIME=10m or more, with 9 GB of memory free",
                "No capacity of the paper's %s or more was timed, and speed cannot be multiplied "
                "back as memory can.",
                format_number((double)claim->least_capacity).text);
        say(ruling->plain, "The speedup was not timed at the paper's size.");
        return;
    }
    touch_model model = touch_model_fit(pairings[decider]);
    rule(all, &found, &model, claim, ruling);
    say(ruling->why, "A model explains the saving by the cost of touching fresh memory. %s",
        touch_model_words(&model, claim->model_tolerance));
    if (decider == PORTS) {
        say(ruling->why, "The paper timed PyTorch's code, for which the ports only stand in.");
    }
    const pairing *ends[] = {found.least, found.most};
    g_string_assign(ruling->plain, "The new solver saves");
    for (size_t i = 0; i < 1 + (size_t)(found.least != found.most); i++) {
        say(ruling->plain, "%s%.0f%%%s with %s", i ? "and " : "", 100 * ends[i]->saved.estimate,
            i ? "" : " of the old one's time", page_words(ends[i]->of[DP]));
        say(ruling->key_figure, "%s%s with %s", i ? "and " : "Saves ", saving_words(ends[i]),
            page_words(ends[i]->of[DP]));
    }
    g_string_append_printf(ruling->plain, "; the paper says %.0f-%.0f%%.", 100 * claim->low,
                           100 * claim->high);
    if (ruling->verdict == VERDICT_CONDITIONAL) {
        say(ruling->plain, "It depends on what fresh memory costs on the machine.");
    }
}

const claim_test speed_tests[] = {
    {SAVING_TEST,
     judge_saving,
     {"low", "high", "least_capacity", "tolerance", "model_tolerance"},
     TOPIC_SPEED},
    {0},
};
