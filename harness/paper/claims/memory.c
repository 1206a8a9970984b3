/* The claims about memory. The memory of dp and hirschberg follows the capacity, so a run at 1/k is
 * evidence, and its line says that it was reduced. */
#include "harness/paper/verdict.h"

#include <math.h>

static bool is_near(double measured, double published, const published_claim *claim) {
    return fabs(measured / published - 1) <= claim->tolerance;
}

/* What it held, or asked for, at full size. */
static double size_of(const record *result) {
    return is_timed(result) ? full_size_peak(result)
                            : at_full_size(result, result->counters.bytes_refused);
}

static void cite(const paper_evidence *all, const record *result, GString *text) {
    const char *basis = basis_words(result);
    if (exceeds_limit(all, result) && isnan(size_of(result))) {
        say(text, "Runs out of memory (%s).", basis);
    } else if (exceeds_limit(all, result)) {
        say(text, "Asks for %s and is refused (%s).", format_bytes(size_of(result)).text, basis);
    } else if (is_calibrated(row_of(all, result))) {
        /* The peak would only repeat the figure that the capacity was set from. */
        say(text, "Completes, with %s bytes for each unit of W (%s).",
            format_number(size_of(result) / at_full_size(result, result->spec.capacity)).text,
            basis);
    } else {
        say(text, "Completes, with a peak of %s (%s).", format_bytes(size_of(result)).text, basis);
    }
}

static void conclude_not_run(const paper_evidence *all, int64_t items, const record *result,
                             judgement *ruling) {
    formatted count = format_count(items);
    if (isnan(all->limit)) {
        not_run(ruling, RUN_DEFAULT, "The run's copy of paper.json has no machine.memory_bytes.");
    } else if (!result && !paper_find_row(all->paper, items)) {
        not_run(ruling, RUN_DEFAULT, "paper.json has no row with n = %s.", count.text);
        g_string_append(ruling->remedy, ", once paper.json has that row");
    } else if (result && result->status == OUTCOME_OUT_OF_MEMORY) {
        not_run(ruling, RUN_DEFAULT,
                "It was refused memory that the paper's %s would have allowed.",
                format_binary(all->limit).text);
    } else {
        not_run(ruling, RUN_LONGER, "It has no peak at n = %s: %s.", count.text,
                !result                                       ? "not in this run"
                : !is_timed(result)                           ? outcome_words(result)
                : result->counters.peak_rss == RECORD_UNKNOWN ? "its RSS was not measured"
                                                              : "the problem was too small");
    }
}

/* The record that decides: PyTorch's if it has a size, else the port's. Both are cited. Where there
 * is none, or it did not solve the problem, this concludes and returns NULL. */
static const record *witness(const paper_evidence *all, int64_t items, const char *port_name,
                             judgement *ruling) {
    const record *port = nearest_full_size(all, items, port_name);
    const record *each[] = {nearest_full_size(all, items, interned("torch:%s", port_name)), port};
    const record *decider = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(each); i++) {
        if (has_size(all, each[i])) {
            cite(all, each[i], ruling->measured);
            decider = decider ? decider : each[i];
        }
    }
    if (!decider || isnan(all->limit)) {
        conclude_not_run(all, items, port, ruling);
        return NULL;
    }
    if (is_far_wrong(decider)) {
        conclude(ruling, VERDICT_INCONCLUSIVE,
                 "Its answer is so wrong that it may have skipped work.");
        return NULL;
    }
    return decider;
}

/* Evidence against a statement refutes it only if the row and the code are the paper's. */
static void contradict(const paper_evidence *all, const record *result, judgement *ruling) {
    const paper_row *row = row_of(all, result);
    bool is_the_papers = !is_inferred(row) && result->traits.is_pytorch;
    ruling->verdict = is_the_papers ? VERDICT_NOT_REPRODUCED : VERDICT_DIFFERS;
    if (is_inferred(row)) {
        say(ruling->why, "Our W is %s, and may not be the paper's.", row->basis);
    }
}

static void judge_size(const paper_evidence *all, const record *result, double size,
                       judgement *ruling) {
    if (is_near(size, ruling->claim->bytes, ruling->claim)) {
        ruling->verdict = VERDICT_REPRODUCED;
    } else if (!isnan(size)) {
        say(ruling->why, "That is %s the published size.",
            format_ratio(size / ruling->claim->bytes).text);
        contradict(all, result, ruling);
    }
}

static void lacks_capacity(const paper_row *row, judgement *ruling) {
    conclude(ruling, VERDICT_NOT_TESTABLE,
             "The size follows from W. We lack the paper's, and ours is %s%s.", row->basis,
             g_str_equal(row->basis, BASIS_ASSUMED) ? "" : " from its figures for memory");
}

static void judge_dp_fails(const paper_evidence *all, judgement *ruling) {
    const published_claim *claim = ruling->claim;
    say(ruling->statement, "The old solver runs out of %s at n = %s",
        format_binary(all->limit).text, format_count(claim->items).text);
    const record *result = witness(all, claim->items, "dp", ruling);
    if (!result) {
        return;
    }
    double size = size_of(result);
    if (is_timed(result) && size <= all->limit) {
        contradict(all, result, ruling);
    } else if (is_timed(result)) {
        not_run(ruling, RUN_DEFAULT, "It ran under a higher limit, so no refusal could be seen.");
    } else if (is_inferred(row_of(all, result)) && !is_near(size, claim->bytes, claim)) {
        conclude(ruling, VERDICT_NOT_TESTABLE,
                 "It did not ask for the published %s, so our W is not shown to be the paper's.",
                 format_bytes(claim->bytes).text);
    } else {
        ruling->verdict = VERDICT_REPRODUCED;
    }
}

/* For the figures from which a row's capacity is inferred where the paper's is not known. */
static void judge_whole_size(const paper_evidence *all, const char *port_name, judgement *ruling) {
    const record *result = witness(all, ruling->claim->items, port_name, ruling);
    if (result && is_inferred(row_of(all, result))) {
        lacks_capacity(row_of(all, result), ruling);
    } else if (result) {
        judge_size(all, result, size_of(result), ruling);
    }
}

static void judge_dp_table(const paper_evidence *all, judgement *ruling) {
    const published_claim *claim = ruling->claim;
    say(ruling->statement, "Its table there is %s", format_bytes(claim->bytes).text);
    judge_whole_size(all, "dp", ruling);
}

/* Only the port's allocations can be watched, so the peaks must show that they are the whole. */
static void judge_rolling_table(const paper_evidence *all, judgement *ruling) {
    const published_claim *claim = ruling->claim;
    say(ruling->statement, "The new solver's table at n = %s is %s",
        format_count(claim->items).text, format_bytes(claim->bytes).text);
    const record *result = witness(all, claim->items, "hirschberg", ruling);
    const record *port = nearest_full_size(all, claim->items, "hirschberg");
    if (!result) {
        return;
    }
    if (!is_timed(result)) {
        contradict(all, result, ruling);
        return;
    }
    if (!is_timed(port) || port->counters.largest_block == RECORD_UNKNOWN) {
        not_run(ruling, RUN_DEFAULT,
                "This run did not record the sizes of the port's allocations.");
        return;
    }
    int64_t rows = claim_states(claim, "table_rows") ? claim->table_rows : 2;
    double size = (double)rows * at_full_size(port, port->counters.largest_block);
    double held = at_full_size(port, port->counters.bytes_requested);
    g_string_printf(ruling->measured, "Its %s rows are %s (%s). The process peaks at %s (%s).",
                    format_count(rows).text, format_bytes(size).text, basis_words(port),
                    format_bytes(size_of(result)).text, basis_words(result));
    if (is_guessed(row_of(all, port))) {
        lacks_capacity(row_of(all, port), ruling);
    } else if (is_near(size_of(result), held, claim)) {
        judge_size(all, result, size, ruling);
    } else {
        conclude(ruling, VERDICT_INCONCLUSIVE,
                 "That peak is %s what the port's allocations add up to.",
                 format_ratio(size_of(result) / held).text);
    }
}

static void judge_completes(const paper_evidence *all, judgement *ruling) {
    const published_claim *claim = ruling->claim;
    say(ruling->statement, "The new solver completes n = %s within %s",
        format_count(claim->items).text, format_binary(all->limit).text);
    const record *result = witness(all, claim->items, "hirschberg", ruling);
    if (result && (!is_timed(result) || size_of(result) > all->limit)) {
        contradict(all, result, ruling);
    } else if (result) {
        ruling->verdict = VERDICT_REPRODUCED;
        if (is_inferred(row_of(all, result))) {
            double capacity = at_full_size(result, result->spec.capacity);
            say(ruling->why, "Our W, %s, is %s. Any W up to %s would fit.",
                format_number(capacity).text, row_of(all, result)->basis,
                format_number(capacity * all->limit / size_of(result)).text);
        }
    }
}

static void judge_peak(const paper_evidence *all, judgement *ruling) {
    const published_claim *claim = ruling->claim;
    say(ruling->statement, "Its peak there is %s", format_bytes(claim->bytes).text);
    judge_whole_size(all, "hirschberg", ruling);
}

const statement_rule memory_rules[] = {
    {"dp-refused",
     judge_dp_fails,
     {"items", "bytes", "tolerance"},
     "dp asks for more than the paper's limit and is refused. If the row's W is inferred, the "
     "request must also be the published size, within the tolerance as a share."},
    {"dp-refused",
     judge_dp_table,
     {"items", "bytes", "tolerance"},
     "At the paper's own W, the request is the published size, within the tolerance as a share."},
    {"table-size",
     judge_rolling_table,
     {"items", "bytes", "tolerance"},
     "At a W that is published or derived, the rolling rows, each the size of the port's largest "
     "allocation, are the published size within the tolerance as a share. The process's peak must "
     "be what the port's allocations add up to, within the same share."},
    {"completes-more-items",
     judge_completes,
     {"items"},
     "hirschberg solves the row within the paper's limit."},
    {"completes-more-items",
     judge_peak,
     {"items", "bytes", "tolerance"},
     "At the paper's own W, its peak is the published size, within the tolerance as a share."},
    {0},
};
