/* The share of dp's time that the new solver saves, across capacities. */
#include "harness/paper/saving.h"
#include "sections.h"

table *saving_table(const char *name, const group *part) {
    table *sheet =
        TABLE_NEW(name, "The share of dp's time that the new solver saves", {"Pages", UNIT_TEXT},
                  {"n", UNIT_COUNT}, {"W", UNIT_NUMBER}, {"Saved in the ports", UNIT_PERCENT},
                  {"Saved in PyTorch", UNIT_PERCENT}, {"dp's time in the kernel", UNIT_PERCENT},
                  {"hirschberg-simd over hirschberg", UNIT_RATIO},
                  {"hirschberg-simd over torch:hirschberg", UNIT_RATIO},
                  {"Seconds to touch a GB", UNIT_NUMBER});
    table_note(sheet, "A negative share means that it is slower. A ratio is how many "
                      "times as fast the tuned solver is.");
    FOR_EACH(const contest_records, row, part->contests) {
        table_text(sheet, page_words(row->problem));
        table_count(sheet, row->problem->spec.items);
        table_number(sheet, (double)row->problem->spec.capacity);
        for (int code = PORTS; code <= PYTORCH; code++) {
            const record *dp = contest_find(row, implementations[code].dp);
            const record *hirschberg = contest_find(row, implementations[code].hirschberg);
            entry_pair(sheet, hirschberg, dp, pairing_of(row, &implementations[code]).saved);
        }
        table_number(sheet, system_share(contest_find(row, "dp")));
        const record *tuned = contest_find(row, "hirschberg-simd");
        for (int code = PORTS; code <= PYTORCH; code++) {
            const record *hirschberg = contest_find(row, implementations[code].hirschberg);
            entry_pair(sheet, tuned, hirschberg, times_as_long(hirschberg, tuned));
        }
        table_number(sheet, row->problem->counters.touch_seconds_per_gb);
    }
    return sheet;
}

static int by_series(const void *left, const void *right) {
    const cell_spec *a = &((const pairing *)left)->dp->spec;
    const cell_spec *b = &((const pairing *)right)->dp->spec;
    int order = g_strcmp0(b->pages, a->pages);
    order = order ? order : (a->items > b->items) - (a->items < b->items);
    return order ? order : (a->capacity > b->capacity) - (a->capacity < b->capacity);
}

/* The speedup group, and the timed rows at full size that continue its lines. A line joins the
 * points of one n; each page size has one entry in the key. */
static void add_saving_curves(chart *points, const paper_survey *all, int code) {
    g_autoptr(GArray) pairings = all_pairings(all, &implementations[code]);
    g_array_sort(pairings, by_series);
    const record *previous = NULL;
    FOR_EACH_VALUE(const pairing, each, pairings) {
        const record *dp = each->dp;
        const solver_records *swept = group_find(all->speedup, dp->spec.solver);
        bool is_swept = swept && g_ptr_array_find(swept->records, dp, NULL);
        if (!is_swept && (dp->spec.divisor > 1 || g_strcmp0(dp->spec.pages, "touched") == 0)) {
            continue;
        }
        bool same_pages = previous && previous->spec.pages == dp->spec.pages;
        if (!same_pages || previous->spec.items != dp->spec.items) {
            int style = g_strcmp0(dp->spec.pages, "huge") == 0    ? 2
                        : g_strcmp0(dp->spec.pages, "small") == 0 ? 1
                                                                  : 3;
            figure_series(points->plot,
                          same_pages ? ""
                                     : interned("%s, %s", code == PORTS ? "ports" : "PyTorch",
                                                page_words(dp)),
                          code == PORTS ? style : style + STYLE_DASHED);
        }
        previous = dp;
        chart_point(points, (double)dp->spec.capacity, each->saved,
                    is_wrong(dp) || is_wrong(each->hirschberg));
    }
}

void section_speedup(page *document, const paper_survey *all) {
    const group *part = all->speedup;
    page_paragraph(document,
                   "The new solver updates about twice as many cells as dp, but touches far less "
                   "fresh memory. What it saves therefore depends on the capacity and on the cost "
                   "of a page fault. By default torch.compile never passes a W above 10,000.");
    chart points = chart_new("speedup", "speedup", "capacity, share saved, its 95% interval");
    add_saving_curves(&points, all, PORTS);
    add_saving_curves(&points, all, PYTORCH);
    const published_claim *claim = saving_claim(all->paper);
    figure_number(points.plot, "band_low", claim->low);
    figure_number(points.plot, "band_high", claim->high);
    page_figure(document, chart_finish(&points),
                "The share of dp's time that the new solver saves, as measured, with 95% "
                "intervals. Below zero it is slower. A line joins the points of one n; the tables "
                "give the n of each.");
    page_table(document, saving_table("speedup", part));
    page_folded_table(document, details_table("speedup-details", "Every measurement", part));
}
