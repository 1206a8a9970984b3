#include "paper_tables.h"

#include "saving.h"
#include "verdict.h"

#include <math.h>
#include <string.h>

/* These give NULL for what is not stated, which json_pack's "o*" leaves out. */
static json_t *stated(int64_t count) {
    return json_real(known((double)count));
}

static json_t *words(const char *text) {
    return text && *text ? json_string(text) : NULL;
}

typedef struct filler {
    tidy *store;
    const char *run;
    const paper_evidence *all;
} filler;

static void add(const filler *to, const char *name, json_t *row) {
    json_object_set_new(row, "run", json_string(to->run));
    tidy_insert(to->store, name, row);
}

static const char *describe_items(const paper_items *items) {
    return !items->parameters
               ? NULL
               : interned(
                     "Generated items are %s: sizes uniform over a range of 1:%s and totalling "
                     "%s times W, and whole runtimes uniform from 1 to %s. %s",
                     *items->basis ? items->basis : "as stated",
                     format_number(items->size_ratio).text,
                     format_number(items->total_over_capacity).text,
                     format_number(items->max_runtime).text, items->why);
}

static void add_paper(const filler *to) {
    const paper_file *paper = to->all->paper;
    const published_claim *saving = saving_claim(paper);
    add(to, "papers",
        json_pack("{so* so* so* so* so* so* so* ss*}", "citation", words(paper->citation),
                  "paper_cpu", words(paper->machine.cpu), "paper_l3_bytes",
                  stated(paper->machine.l3_bytes), "paper_limit", json_real(to->all->limit),
                  "paper_saving", json_real(saving->low), "paper_saving_high",
                  json_real(saving->high), "paper_gap",
                  json_real(paper_claim_stating(paper, "gap")->gap), "items_note",
                  describe_items(&paper->items)));
    for (size_t i = 0; i < paper->rows.count; i++) {
        const paper_row *row = &paper->rows.at[i];
        add(to, "paper_rows",
            json_pack("{so* so* so* so* ss*}", "items", stated(row->items), "full_capacity",
                      stated(row->capacity), "basis", words(row->basis), "why", words(row->why),
                      "file", row->instance));
        for (size_t j = 0; j < row->published.count; j++) {
            const published_result *figures = &row->published.at[j];
            add(to, "published",
                json_pack("{so* so* ss* so* so* sb so*}", "items", stated(row->items),
                          "full_capacity", stated(row->capacity), "solver", figures->solver,
                          "seconds", json_real(figures->seconds), "peak_bytes",
                          stated(figures->peak_bytes), "out_of_memory", figures->out_of_memory,
                          "gap", json_real(figures->gap)));
        }
    }
}

/* PyTorch's code decides where it was measured, and is then cited before the port. */
static json_t *decisive_part(const char *measured) {
    const char *port = strstr(measured, implementations[PORTS].name);
    const char *last =
        port ? g_strrstr_len(measured, port - measured, implementations[PYTORCH].name) : NULL;
    const char *end = last ? strstr(last, ").") : NULL;
    return end ? json_stringn(measured, (size_t)(end - measured) + 2) : words(measured);
}

static void add_claims(const filler *to) {
    g_autoptr(GArray) rulings = judge_claims(to->all);
    FOR_EACH_VALUE(const judgement, ruling, rulings) {
        const published_claim *claim = ruling->claim;
        add(to, "claims",
            json_pack("{ss ss ss so* so* so* so* so* so* ss* so* ss ss so* so* so*}", "number",
                      ruling->number, "claim", ruling->statement->str, "verdict",
                      verdict_words(ruling->verdict), "published", words(claim->published),
                      "measured", words(ruling->measured->str), "why", words(ruling->why->str),
                      "remedy", words(ruling->remedy->str), "source", words(claim->source),
                      "tolerance", json_real(claim->tolerance), "rule", ruling->rule, "items",
                      stated(claim->items), "id", claim->id, "test", claim->test, "bytes",
                      json_real(claim->bytes), "baseline_items", stated(claim->baseline_items),
                      "decisive", decisive_part(ruling->measured->str)));
    }
}

static void add_evidence(const filler *to, const record *result, GHashTable *weighed) {
    const paper_row *row = row_of(to->all, result);
    double capacity =
        row->items ? (double)row->capacity : at_full_size(result, result->spec.capacity);
    tidy_insert(to->store, "evidence",
                json_pack("{sI so* ss sb ss sb sb so*}", "cell",
                          tidy_cell_number(to->store, result), "full_capacity", json_real(capacity),
                          "basis", row->basis, "is_timed_row", row->timed, "page_words",
                          page_words(result), "is_weighed", g_hash_table_contains(weighed, result),
                          "over_limit", exceeds_limit(to->all, result), "full_peak",
                          json_real(full_size_peak(result))));
}

static void add_pairings(const filler *to, const GPtrArray *row) {
    for (int code = PORTS; code <= PYTORCH; code++) {
        const record *old = contest_find(row, implementations[code].dp);
        const record *new = contest_find(row, implementations[code].hirschberg);
        if (!old || !new) {
            continue;
        }
        pairing both = pairing_of(row, &implementations[code]);
        memory_kind kind = both.dp ? memory_kind_of(to->all, &both) : MEMORY_KINDS;
        tidy_insert(to->store, "pairings",
                    json_pack("{sI sI so* so* so* ss*}", "cell", tidy_cell_number(to->store, old),
                              "new_cell", tidy_cell_number(to->store, new), "saved",
                              json_real(both.saved.estimate), "saved_low",
                              json_real(both.saved.low), "saved_high", json_real(both.saved.high),
                              "memory_kind", kind < MEMORY_KINDS ? memory_kind_words[kind] : NULL));
    }
}

static void add_run(const filler *to) {
    const paper_evidence *all = to->all;
    g_autoptr(GHashTable) weighed = g_hash_table_new(NULL, NULL);
    FOR_EACH(record, result, all->weighed) {
        g_hash_table_add(weighed, result);
    }
    const GPtrArray *parts[] = {all->memory, all->timing, all->speedup, all->greedy_gap,
                                all->full_size};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        FOR_EACH(const GPtrArray, row, parts[i]) {
            FOR_EACH(const record, result, row) {
                add_evidence(to, result, weighed);
            }
            if (parts[i] == all->timing || parts[i] == all->speedup) {
                add_pairings(to, row);
            }
        }
    }
    if (all->has_paper) {
        add_paper(to);
        add_claims(to);
    }
}

void paper_tables_add(tidy *store) {
    tidy_create(store, "papers",
                "run citation paper_cpu paper_l3_bytes paper_limit paper_saving paper_saving_high "
                "paper_gap items_note");
    tidy_create(store, "paper_rows", "run items full_capacity basis why file");
    tidy_create(store, "published",
                "run items full_capacity solver seconds peak_bytes out_of_memory gap");
    tidy_create(store, "claims",
                "run number claim verdict published measured why remedy source tolerance rule id "
                "test items bytes baseline_items decisive");
    tidy_create(store, "evidence",
                "cell full_capacity basis is_timed_row page_words is_weighed over_limit full_peak");
    tidy_create(store, "pairings", "cell new_cell saved saved_low saved_high memory_kind");
    FOR_EACH_VALUE(const named_run, each, store->runs) {
        g_autoptr(paper_evidence) all = paper_evidence_new(each->run);
        add_run(&(filler){store, each->name, all});
    }
}
