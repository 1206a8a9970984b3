/* The verdicts, one line for each statement. */
#include "harness/paper/verdict.h"
#include "sections.h"

#define BRIEF_TABLE "what-holds"

static void add_verdict(table *sheet, const judgement *ruling) {
    static const tone tones[VERDICTS] = {
        [VERDICT_REPRODUCED] = TONE_GOOD,    [VERDICT_DIFFERS] = TONE_PLAIN,
        [VERDICT_NOT_REPRODUCED] = TONE_BAD, [VERDICT_INCONCLUSIVE] = TONE_MUTED,
        [VERDICT_NOT_TESTABLE] = TONE_MUTED, [VERDICT_NOT_RUN] = TONE_MUTED,
    };
    table_text(sheet, verdict_words(ruling->verdict));
    table_mark(sheet, tones[ruling->verdict], NULL);
}

static table *brief_table(const GArray *rulings) {
    table *sheet =
        TABLE_NEW(BRIEF_TABLE, "The paper's claims", {"No.", UNIT_TEXT}, {"Claim", UNIT_PROSE},
                  {"Measured", UNIT_PROSE}, {"Verdict", UNIT_TEXT});
    FOR_EACH_VALUE(const judgement, ruling, rulings) {
        table_text(sheet, ruling->number);
        table_text(sheet, ruling->statement->str);
        table_text(sheet, ruling->measured->str);
        add_verdict(sheet, ruling);
        if (ruling->why->len) {
            table_note(sheet, "%s: %s%s%s", ruling->number, ruling->why->str,
                       ruling->remedy->len ? " To run it: " : "", ruling->remedy->str);
        }
        if (*ruling->claim->source) {
            table_note(sheet, "%s is not in the paper, but in %s.", ruling->claim->id,
                       ruling->claim->source);
        }
    }
    return sheet;
}

static table *claims_table(const GArray *rulings) {
    table *sheet =
        TABLE_NEW("claims", "The claims as published, and the reason for each verdict",
                  {"No.", UNIT_TEXT}, {"Claim", UNIT_PROSE}, {"Verdict", UNIT_TEXT},
                  {"Published", UNIT_PROSE}, {"Measured", UNIT_PROSE}, {"Why", UNIT_PROSE},
                  {"To run it", UNIT_PROSE}, {"Source", UNIT_PROSE});
    FOR_EACH_VALUE(const judgement, ruling, rulings) {
        table_text(sheet, ruling->number);
        table_text(sheet, ruling->statement->str);
        add_verdict(sheet, ruling);
        table_text(sheet, ruling->claim->published);
        table_text(sheet, ruling->measured->str);
        table_text(sheet, ruling->why->str);
        table_text(sheet, ruling->remedy->str);
        table_text(sheet, ruling->claim->source);
    }
    return sheet;
}

static table *rules_table(const GArray *rulings) {
    table *sheet =
        TABLE_NEW("claim-rules", "The rules, with the tolerances that the run stored",
                  {"No.", UNIT_TEXT}, {"Reproduced if", UNIT_PROSE}, {"Tolerance", UNIT_NUMBER});
    FOR_EACH_VALUE(const judgement, ruling, rulings) {
        table_text(sheet, ruling->number);
        table_text(sheet, ruling->rule);
        table_number(sheet, ruling->claim->tolerance);
    }
    return sheet;
}

void section_claims(page *document, const paper_survey *all) {
    g_autoptr(GArray) rulings = judge_claims(all->judged ? all->judged : all);
    page_paragraph(document,
                   "The claims of %s. A problem has n items and a capacity W, and full size is the "
                   "W that the run's paper.json gives. The old solver is dp, and the new one "
                   "hirschberg. Under those names they are our ports to C; torch: marks PyTorch's "
                   "own code. Brackets hold 95%% intervals.",
                   *all->paper->citation ? all->paper->citation : "the paper");
    page_table(document, brief_table(rulings));
    page_folded_table(document, claims_table(rulings));
    page_folded_table(document, rules_table(rulings));
}

/* A terminal cannot wrap a column, so each measurement goes below, with the reasons. */
table *summarize_claims(const page *document) {
    enum {
        NUMBER,
        CLAIM,
        MEASURED,
        VERDICT
    };
    const table *claims = page_find_table(document, BRIEF_TABLE);
    if (!claims) {
        return NULL;
    }
    table *brief = TABLE_NEW(BRIEF_TABLE, NULL, {"No.", UNIT_TEXT}, {"Claim", UNIT_TEXT},
                             {"Verdict", UNIT_TEXT});
    for (size_t row = 0; row < table_rows(claims); row++) {
        const char *number = table_entry_at(claims, row, NUMBER)->text;
        const char *measured = table_entry_at(claims, row, MEASURED)->text;
        table_text(brief, number);
        table_text(brief, table_entry_at(claims, row, CLAIM)->text);
        table_text(brief, table_entry_at(claims, row, VERDICT)->text);
        table_mark(brief, table_entry_at(claims, row, VERDICT)->tone, NULL);
        if (measured && *measured) {
            table_note(brief, "%s: %s", number, measured);
        }
    }
    FOR_EACH(const char, note, claims->notes) {
        table_note(brief, "%s", note);
    }
    return brief;
}
