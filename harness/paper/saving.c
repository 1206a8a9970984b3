#include "saving.h"

#define INTERVAL_MISS 0.05

const char *const memory_kind_words[MEMORY_KINDS] = {[MEMORY_SMALL_PAGES] = "4 KiB pages",
                                                     [MEMORY_HUGE_PAGES] = "huge pages",
                                                     [MEMORY_TOUCHED] = "touched memory"};

pairing pairing_of(const GPtrArray *row, const implementation *code) {
    const record *dp = contest_find(row, code->dp);
    const record *hirschberg = contest_find(row, code->hirschberg);
    size_t pairs = paired_rounds(hirschberg, dp);
    ratio times =
        pairs ? paired_ratio(hirschberg, dp, INTERVAL_MISS) : times_as_long(hirschberg, dp);
    bool is_whole = is_timed(dp) && is_timed(hirschberg);
    return (pairing){is_whole ? dp : NULL, is_whole ? hirschberg : NULL,
                     (ratio){1 - times.estimate, 1 - times.high, 1 - times.low}, pairs};
}

GArray *all_pairings(const paper_evidence *all, const implementation *code) {
    GArray *found = g_array_new(false, false, sizeof(pairing));
    const GPtrArray *parts[] = {all->timing, all->speedup};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        FOR_EACH(const GPtrArray, row, parts[i]) {
            pairing both = pairing_of(row, code);
            g_array_append_vals(found, &both, both.dp != NULL);
        }
    }
    return found;
}

static bool is_let_down(const record *result) {
    return record_lacks_huge_pages(result) || record_lacks_touched_memory(result);
}

memory_kind memory_kind_of(const paper_evidence *all, const pairing *both) {
    const char *pages = both->dp->spec.pages;
    const char *mode = all->run->machine.page_mode;
    if (is_let_down(both->dp) || is_let_down(both->hirschberg)) {
        return MEMORY_KINDS;
    }
    return g_strcmp0(pages, "touched") == 0 ? MEMORY_TOUCHED
           : g_strcmp0(pages, "huge") == 0  ? MEMORY_HUGE_PAGES
           : g_strcmp0(pages, "small") == 0 ? MEMORY_SMALL_PAGES
           : g_strcmp0(mode, "always") == 0 ? MEMORY_HUGE_PAGES
           : mode && *mode                  ? MEMORY_SMALL_PAGES
                                            : MEMORY_KINDS;
}

const published_claim *saving_claim(const paper_file *paper) {
    return paper_find_claim(paper, SAVING_TEST);
}
