#include "verdict.h"

#include "harness/plan/machine.h"

const char *verdict_words(verdict reached) {
    static const char *const words[VERDICTS] = {
        [VERDICT_REPRODUCED] = "reproduced",         [VERDICT_DIFFERS] = "differs here",
        [VERDICT_NOT_REPRODUCED] = "not reproduced", [VERDICT_INCONCLUSIVE] = "inconclusive",
        [VERDICT_NOT_TESTABLE] = "not testable",     [VERDICT_NOT_RUN] = "not run",
    };
    return words[reached];
}

/* An interval that is NAN is neither inside nor outside. */
verdict verdict_in_range(ratio measured, double low, double high) {
    return measured.low >= low && measured.high <= high ? VERDICT_REPRODUCED
           : measured.high < low || measured.low > high ? VERDICT_DIFFERS
                                                        : VERDICT_INCONCLUSIVE;
}

void not_timed(const paper_evidence *all, judgement *ruling) {
    not_run(ruling, RUN_LONGER,
            "The run has no such times at full size, and time cannot be multiplied back.");
    const paper_row *first = all->paper->rows.at;
    while (first && first->items && !first->timed) {
        first++;
    }
    const record *dp = first ? nearest_full_size(all, first->items, "dp") : NULL;
    if (dp && is_timed(dp) && dp->counters.bytes_requested != RECORD_UNKNOWN) {
        int64_t needed = (int64_t)at_full_size(dp, dp->counters.bytes_requested);
        g_string_append_printf(ruling->remedy, ", with %s of memory free",
                               format_bytes((double)machine_free_memory_for(needed)).text);
    }
}

static GPtrArray *rules_of(const published_claim *claim) {
    static const statement_rule *const lists[] = {memory_rules, speed_rules, answer_rules,
                                                  greedy_rules, ilp_rules};
    GPtrArray *rules = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        for (const statement_rule *rule = lists[i]; rule->test; rule++) {
            if (g_str_equal(rule->test, claim->test)) {
                g_ptr_array_add(rules, (void *)rule);
            }
        }
    }
    return rules;
}

/* Why the claim cannot be judged, or NULL. */
static const char *flaw_of(const published_claim *claim) {
    g_autoptr(GPtrArray) rules = rules_of(claim);
    FOR_EACH(const statement_rule, rule, rules) {
        for (const char *const *name = rule->figures; *name; name++) {
            if (!claim_states(claim, *name)) {
                return interned("the test \"%s\" needs the number \"%s\"", claim->test, *name);
            }
        }
    }
    return rules->len
               ? NULL
               : interned("there is no test \"%s\"; docs/reproduction.md lists them", claim->test);
}

bool check_claims(const paper_file *paper, GError **error) {
    for (size_t i = 0; i < paper->claims.count; i++) {
        const published_claim *claim = &paper->claims.at[i];
        if (flaw_of(claim)) {
            return fail(error, "%s: claims[%zu]: %s", paper->path, i, flaw_of(claim));
        }
        size_t named = 0;
        for (const paper_row *row = paper->rows.at; row->items; row++) {
            named += row->items == claim->items;
        }
        if (named > 1) {
            return fail(error,
                        "%s: claims[%zu]: its \"items\" must name one row, but %zu have that many",
                        paper->path, i, named);
        }
    }
    return true;
}

/* A run of a reader's own paper file is repeated with that file. */
static void name_paper_file(const paper_evidence *all, GString *remedy) {
    const char *path = results_text(all->run, NULL, "paper_path");
    if (path && g_str_has_prefix(remedy->str, RUN_DEFAULT)) {
        g_autofree char *quoted = g_shell_quote(path);
        g_autofree char *setting = g_strconcat(" PAPER=", quoted, NULL);
        g_string_insert(remedy, sizeof RUN_DEFAULT - 1, setting);
    }
}

static void judgement_clear(void *element) {
    judgement *ruling = element;
    GString *texts[] = {ruling->statement, ruling->measured, ruling->why, ruling->remedy};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_string_free(texts[i], true);
    }
}

static judgement *add_judgement(GArray *rulings, const published_claim *claim, const char *number) {
    judgement blank = {.claim = claim,
                       .number = number,
                       .verdict = VERDICT_INCONCLUSIVE,
                       .statement = g_string_new(NULL),
                       .measured = g_string_new(NULL),
                       .why = g_string_new(NULL),
                       .remedy = g_string_new(NULL)};
    g_array_append_val(rulings, blank);
    return &g_array_index(rulings, judgement, rulings->len - 1);
}

static void judge_claim(const paper_evidence *all, const published_claim *claim, GArray *rulings) {
    if (flaw_of(claim)) {
        judgement *ruling = add_judgement(rulings, claim, claim->id);
        say(ruling->statement, "%s", claim->published);
        not_run(ruling, RUN_DEFAULT, "The run's copy of paper.json is at fault: %s.",
                flaw_of(claim));
        return;
    }
    g_autoptr(GPtrArray) rules = rules_of(claim);
    for (guint i = 0; i < rules->len; i++) {
        const statement_rule *rule = rules->pdata[i];
        judgement *ruling = add_judgement(
            rulings, claim, rules->len > 1 ? interned("%s%c", claim->id, 'a' + i) : claim->id);
        ruling->rule = rule->words;
        rule->judge(all, ruling);
        name_paper_file(all, ruling->remedy);
    }
}

GArray *judge_claims(const paper_evidence *all) {
    GArray *rulings = g_array_new(false, false, sizeof(judgement));
    g_array_set_clear_func(rulings, judgement_clear);
    for (size_t i = 0; i < all->paper->claims.count; i++) {
        judge_claim(all, &all->paper->claims.at[i], rulings);
    }
    return rulings;
}
