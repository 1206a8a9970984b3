/* The cause of the speedup: the saving on each timed row, with three kinds of memory. */
#include "harness/paper/saving.h"
#include "sections.h"

#include <math.h>

/* A reduced row that was solved once in each of its processes is timed as one at full size is. */
static bool is_shown(const paper_survey *all, const pairing *both) {
    const record *dp = both->dp;
    return row_of(all, dp)->timed && (dp->spec.divisor == 1 || dp->spec.once) &&
           memory_kind_of(all, both) != MEMORY_KINDS;
}

static gboolean is_same_problem(const void *left, const void *right) {
    const cell_spec *a = &((const record *)left)->spec;
    const cell_spec *b = &((const record *)right)->spec;
    return a->items == b->items && a->capacity == b->capacity;
}

/* A record for each problem that the figure has, by n. */
static GPtrArray *shown_problems(const paper_survey *all) {
    GPtrArray *problems = g_ptr_array_new();
    for (int code = PORTS; code <= PYTORCH; code++) {
        g_autoptr(GArray) pairings = all_pairings(all, &implementations[code]);
        FOR_EACH_VALUE(const pairing, each, pairings) {
            if (is_shown(all, each) &&
                !g_ptr_array_find_with_equal_func(problems, each->dp, is_same_problem, NULL)) {
                g_ptr_array_add(problems, (void *)each->dp);
            }
        }
    }
    g_ptr_array_sort(problems, compare_problem_sizes);
    return problems;
}

void section_saving(page *document, const paper_survey *all) {
    g_autoptr(GPtrArray) problems = shown_problems(all);
    chart points = chart_new("saving", "saving", "problem, share saved, its 95% interval");
    FOR_EACH(const record, problem, problems) {
        figure_tic(points.plot,
                   interned("n = %s, W = %s (%s)", format_count(problem->spec.items).text,
                            format_number((double)problem->spec.capacity).text,
                            scale_words(problem).text));
    }
    for (int series = 0; series < MEMORY_KINDS * IMPLEMENTATIONS; series++) {
        int kind = series / IMPLEMENTATIONS;
        int code = series % IMPLEMENTATIONS;
        double offset = 0.7 * ((series + 0.5) / (MEMORY_KINDS * IMPLEMENTATIONS) - 0.5);
        figure_series(
            points.plot,
            interned("%s, %s", memory_kind_words[kind], code == PORTS ? "ports" : "PyTorch"),
            1 + kind + (code == PORTS ? 0 : STYLE_DASHED));
        g_autoptr(GArray) pairings = all_pairings(all, &implementations[code]);
        FOR_EACH_VALUE(const pairing, each, pairings) {
            guint place = 0;
            if (is_shown(all, each) && (int)memory_kind_of(all, each) == kind &&
                g_ptr_array_find_with_equal_func(problems, each->dp, is_same_problem, &place)) {
                chart_point(&points, place + 1 + offset, each->saved,
                            is_wrong(each->dp) || is_wrong(each->hirschberg));
            }
        }
    }
    figure_number(points.plot, "band_low", saving_claim(all->paper)->low);
    figure_number(points.plot, "band_high", saving_claim(all->paper)->high);
    figure_number(points.plot, "narrow_height", 0.7 + 0.65 * problems->len);
    page_figure(document, chart_finish(&points),
                "The share of the old solver's time that the new one saves, with 95% intervals. "
                "With 4 KiB or huge pages, the kernel must supply every page that a solver asks "
                "for. Memory that was touched beforehand has no such cost.");
}
