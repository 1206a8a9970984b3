/* A row is a summary only if its label says so or is empty, and each of its figures is the sum or
 * the mean of several items, to within the rounding of the cells. */
#include "totals.h"

#include <math.h>
#include <string.h>

/* Small whole numbers are within rounding of nearly anything, so a sum is also within this. */
static const double MOST_ROUNDING = 0.05;

#define TOTAL                                                                                      \
    "(sub|grand_?)?total[set]?|totaal|(ins)?gesamt\\w*|(zwischen)?summe|somme|summ?a|soma|toplam|" \
    "yhteensä|razem|celkem|итого|всего|合计|总计|小计|合計|總計|総計|小計|합계"
#define AVERAGE                                                                                    \
    "averages?|avg|overall|mittelwert|durchschnitt|moyenne|promedio|média|gemiddelde|ortalama|"   \
    "среднее|平均值?|평균"
/* The words may have a few others around them, as in "Mean value (4 rows)". "Avg pool" is an item.
 */
#define FILLER "(grand|sub|overall|layers?|items?|rows?|values?|model|memory)"
#define WHOLE_LABEL(words)                                                                         \
    "^\\W*(" FILLER "[ -]+)?(" words ")([ -]+" FILLER ")?\\W*((of|per|over) .*|[(\\[].*)?$"
/* Not within a name such as total_loss. */
#define ANY_WORD(words) "(?<![\\w.])(" words ")(?!\\w|\\.\\w)"

row_label totals_label(const char *cell) {
    static GRegex *summary, *either;
    if (!summary) {
        summary = g_regex_new(WHOLE_LABEL(TOTAL "|" AVERAGE), G_REGEX_OPTIMIZE, 0, NULL);
        either = g_regex_new(WHOLE_LABEL("sum|mean|all|media|σ|∑") "|" ANY_WORD(TOTAL) "|^\\W+$",
                             G_REGEX_OPTIMIZE, 0, NULL);
    }
    g_autofree char *valid = g_utf8_make_valid(cell, (gssize)strnlen(cell, 100));
    g_autofree char *lower = g_utf8_strdown(valid, -1);
    /* This makes no-break spaces and full-width signs plain. */
    g_autofree char *text = g_utf8_normalize(lower, -1, G_NORMALIZE_NFKC);
    return g_regex_match(summary, text, 0, NULL)  ? LABEL_SUMMARY
           : g_regex_match(either, text, 0, NULL) ? LABEL_EITHER
                                                  : LABEL_ITEM;
}

void tally_add_row(row_tally *items, const row_figures *row) {
    for (int k = 0; k < FIGURES; k++) {
        items->differ |= items->count > 0 && row->value[k] != items->last.value[k];
        items->sum.value[k] += row->value[k];
        items->sum.step[k] += row->step[k];
    }
    items->largest = fmax(items->largest, row->value[0]);
    items->last = *row;
    items->count++;
}

/* Each cell is off by up to half a step. `share` is 1 for the sum. */
static bool is_share_of(const row_figures *row, const row_tally *items, int k, double share) {
    double expected = share * items->sum.value[k];
    double rounding = fmin((row->step[k] + share * items->sum.step[k]) / 2,
                           fmax(MOST_ROUNDING * fabs(expected), row->step[k] / 2));
    return fabs(row->value[k] - expected) <= rounding + 1e-9 * fabs(expected);
}

bool totals_add_up(row_label label, const row_figures *row, const row_tally *items, size_t least) {
    /* One more of several equal items is no average, unless its label leaves no doubt. */
    bool may_be_mean = label == LABEL_SUMMARY || items->differ;
    bool agrees = label != LABEL_ITEM && items->count >= least;
    for (int k = 0; agrees && k < FIGURES; k++) {
        agrees = is_share_of(row, items, k, 1) ||
                 (may_be_mean && is_share_of(row, items, k, 1 / (double)items->count));
    }
    return agrees;
}

bool totals_may_close(const row_figures *row, const row_tally *items) {
    /* Sizes that double come within one of their sum, so whole numbers must match exactly. */
    bool agrees = items->count >= 3;
    for (int k = 0; k < FIGURES; k++) {
        agrees &=
            row->step[k] < 1 ? is_share_of(row, items, k, 1) : row->value[k] == items->sum.value[k];
    }
    return agrees;
}
