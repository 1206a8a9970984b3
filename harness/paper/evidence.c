#include "evidence.h"

#include <inttypes.h>
#include <math.h>

/* RSS is counted in batches, and includes blocks that an allocator keeps: up to 3 MB, as measured,
 * which is 2% of the least that may be multiplied back as it is. Where the solver's own requests
 * were counted, they replace an RSS that is only this much more, or is small and this much less. */
#define RSS_SLACK 4e6
#define LEAST_BARE_RSS 150e6
#define SMALL_RSS 32e6
/* PyTorch's known faults are far smaller than this at the paper's capacities. */
#define FAR_WRONG 0.1

const implementation implementations[IMPLEMENTATIONS] = {
    [PORTS] = {"our port", "dp", "hirschberg", "ilp", "greedy"},
    [PYTORCH] = {"PyTorch's code", "torch:dp", "torch:hirschberg", "torch:ilp", "torch:greedy"},
};

bool is_answered(const record *result) {
    return result && result->answer.has_answer && outcome_ran_to_end(result->status);
}

double known(double measurement) {
    return measurement < 0 ? NAN : measurement;
}

ratio times_as_long(const record *result, const record *baseline) {
    ratio times = median_ratio(summarize_record(result), summarize_record(baseline));
    /* An outside solver's clock may be too coarse to see a solve. */
    return isnormal(times.estimate) ? times : (ratio){NAN, NAN, NAN};
}

void tally_add(tally *figures, double figure, const record *where) {
    if (isnan(figure)) {
        return;
    }
    if (figures->count == 0 || figure < figures->least) {
        figures->least = figure;
        figures->least_at = where;
    }
    if (figures->count == 0 || figure > figures->most) {
        figures->most = figure;
        figures->most_at = where;
    }
    figures->count++;
}

double at_full_size(const record *result, int64_t size) {
    return known((double)size) * (double)MAX(result->spec.divisor, 1);
}

bool can_multiply_back(const record *result) {
    return result->traits.follows_capacity && result->traits.pytorch_function;
}

double full_size_peak(const record *result) {
    if (!is_timed(result) || (result->spec.divisor > 1 && !can_multiply_back(result))) {
        return NAN;
    }
    int64_t peak = result->counters.peak_rss;
    int64_t requested = result->counters.bytes_requested;
    if (result->spec.divisor > 1 && requested != RECORD_UNKNOWN) {
        bool is_slack = fabs((double)(peak - requested)) <= RSS_SLACK &&
                        (peak > requested || (double)peak < SMALL_RSS);
        peak = is_slack ? requested : peak;
    } else if (result->spec.divisor > 1 && (double)peak < LEAST_BARE_RSS) {
        return NAN;
    }
    return at_full_size(result, peak);
}

double bytes_per_unit(const record *result) {
    return is_timed(result)
               ? known((double)result->counters.peak_rss) / (double)result->spec.capacity
               : NAN;
}

bool exceeds_limit(const paper_evidence *all, const record *result) {
    if (!result || result->status != OUTCOME_OUT_OF_MEMORY) {
        return false;
    }
    /* The limit in force was rounded down when it was divided. */
    bool had_the_limit =
        at_full_size(result, result->memory_limit) + (double)result->spec.divisor > all->limit;
    return at_full_size(result, result->counters.bytes_refused) > all->limit ||
           (had_the_limit && !result->machine_limited);
}

bool has_size(const paper_evidence *all, const record *result) {
    return !isnan(full_size_peak(result)) || exceeds_limit(all, result);
}

bool outranks(const paper_evidence *all, const record *result, const record *other) {
    if (!other) {
        return true;
    }
    bool sized = has_size(all, result);
    return sized != has_size(all, other) ? sized : result->spec.divisor < other->spec.divisor;
}

const record *nearest_full_size(const paper_evidence *all, int64_t items, const char *solver) {
    const record *best = NULL;
    FOR_EACH(const record, result, all->weighed) {
        if (result->spec.items == items && g_str_equal(result->spec.solver, solver) &&
            outranks(all, result, best)) {
            best = result;
        }
    }
    return best;
}

const paper_row *row_of(const paper_evidence *all, const record *result) {
    static const paper_row no_row = {.basis = BASIS_ASSUMED};
    bool is_of_paper = g_strcmp0(result->spec.label, "paper") == 0;
    for (size_t i = 0; is_of_paper && i < all->paper->rows.count; i++) {
        const paper_row *row = &all->paper->rows.at[i];
        if (row->items == result->spec.items &&
            row->capacity / MAX(result->spec.divisor, 1) == result->spec.capacity) {
            return row;
        }
    }
    return &no_row;
}

bool is_timed_at_full_size(const paper_evidence *all, const record *result,
                           const published_claim *claim) {
    return row_of(all, result)->timed && result->spec.divisor <= 1 &&
           result->spec.capacity >= claim->least_capacity;
}

bool is_far_wrong(const record *result) {
    return is_answered(result) &&
           ((!result->traits.is_heuristic && record_gap(result) > FAR_WRONG) ||
            (double)result->answer.weight > (1 + FAR_WRONG) * (double)result->spec.capacity);
}

const char *basis_words(const record *result) {
    return interned("%s, %s%s", implementations[result->traits.is_pytorch ? PYTORCH : PORTS].name,
                    result->spec.divisor > 1 ? "at " : "", scale_words(result).text);
}

formatted scale_words(const record *result) {
    formatted words = {"full size"};
    if (result->spec.divisor > 1) {
        g_snprintf(words.text, sizeof words.text, "1/%" PRId64, result->spec.divisor);
    }
    return words;
}

const char *page_words(const record *result) {
    if (g_strcmp0(result->spec.pages, "small") == 0) {
        return "4 KiB pages";
    }
    if (g_strcmp0(result->spec.pages, "touched") == 0) {
        return "touched memory";
    }
    if (record_lacks_huge_pages(result)) {
        return "huge pages asked for but not obtained";
    }
    return g_strcmp0(result->spec.pages, "huge") == 0 ? "huge pages" : "default pages";
}
