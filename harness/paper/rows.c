#include "rows.h"

#include "paper_file.h"
#include "row_instance.h"
#include "sizing.h"
#include "verdict.h"

#include <inttypes.h>

#define PAPER_FAMILY "paper"
#define SELECTIONS                                                                                 \
    "\"all\", \"timed\", \"first-timed\", \"claimed\", \"first-claimed\", \"other\" or "           \
    "\"largest\""

/* A divisor stops short of taking a row below this, where its sizes would round to a few values. */
enum {
    LEAST_DIVIDED_CAPACITY = 1000
};

static bool is_timed_row(const paper_file *paper G_GNUC_UNUSED, const paper_row *row) {
    return row->timed;
}

bool is_claimed(const paper_file *paper, const paper_row *row) {
    bool claimed = false;
    for (size_t i = 0; i < paper->claims.count; i++) {
        const published_claim *claim = &paper->claims.at[i];
        claimed |= claim->items == row->items || claim->baseline_items == row->items;
    }
    return claimed;
}

static bool is_first(const paper_file *paper, const paper_row *row,
                     bool (*is_of_kind)(const paper_file *, const paper_row *)) {
    const paper_row *first = paper->rows.at;
    while (first < row && !is_of_kind(paper, first)) {
        first++;
    }
    return first == row && is_of_kind(paper, row);
}

/* Whether `choice`, a word, an item count or {"items", "capacity"}, names the row. `*is_word` says
 * if it is a word. */
static bool names_row(const paper_file *paper, const json_t *choice, const paper_row *row,
                      bool *is_word) {
    const struct {
        const char *word;
        bool names;
    } words[] = {
        {"all", true},
        {"timed", row->timed},
        {"first-timed", is_first(paper, row, is_timed_row)},
        {"claimed", is_claimed(paper, row)},
        {"first-claimed", is_first(paper, row, is_claimed)},
        {"other", !row->timed && !is_claimed(paper, row)},
        {"largest", row == &paper->rows.at[paper->rows.count - 1]},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        if (g_strcmp0(json_string_value(choice), words[i].word) == 0) {
            *is_word = true;
            return words[i].names;
        }
    }
    if (json_is_object(choice)) {
        return json_number_value(json_object_get(choice, "items")) == (double)row->items &&
               json_number_value(json_object_get(choice, "capacity")) == (double)row->capacity;
    }
    return json_number_value(choice) == (double)row->items;
}

/* A word may name no row, so that one suite serves any paper; an item count must name one. */
static bool mark_rows(const paper_file *paper, const json_t *choice, bool *selected) {
    bool valid = false;
    for (size_t i = 0; i < paper->rows.count; i++) {
        if (names_row(paper, choice, &paper->rows.at[i], &valid)) {
            selected[i] = valid = true;
        }
    }
    return valid;
}

static bool select_rows(const paper_file *paper, const json_t *selection, bool *selected,
                        GError **error) {
    for (size_t i = 0; i < json_array_size(selection); i++) {
        if (!mark_rows(paper, json_array_get(selection, i), selected)) {
            return fail(error,
                        "\"paper_rows\"[%zu] must be a number of items that paper.json has, or "
                        "one of " SELECTIONS,
                        i);
        }
    }
    return json_array_size(selection) > 0 ||
           (json_is_string(selection) && mark_rows(paper, selection, selected)) ||
           fail(error, "\"paper_rows\" selects no row of paper.json; it must be " SELECTIONS
                       ", or a list of those and of item counts");
}

static bool add_row(plan *work, suite_group from, const paper_file *paper, const paper_row *row,
                    GError **error) {
    int64_t divisor = MIN(from.common.divisor, MAX(row->capacity / LEAST_DIVIDED_CAPACITY, 1));
    from.common.divisor = divisor;
    if (from.common.how.memory_limit == 0) {
        from.common.how.memory_limit = MAX(paper->machine.memory_bytes / divisor, 1);
    }
    family_request request = {PAPER_FAMILY, row->items, row->capacity / divisor, 0,
                              paper->items.parameters};
    if (!row->own_items) {
        return suite_add_generated(work, &from, request, error);
    }
    g_autofree char *name = g_strdup_printf("%s-n%" PRId64 "-W%" PRId64, row->own_items->name,
                                            request.items, request.capacity);
    plan_entry entry = from.common;
    entry.name = name;
    entry.label = PAPER_FAMILY;
    return suite_add_instance(work, &from, entry, row_instance_divided(row->own_items, divisor),
                              error);
}

static bool add_group(const void *context, plan *work, suite_group *from, const char *folder,
                      GError **error) {
    const paper_file *paper = context;
    if (!from->parameters && g_strcmp0(from->family, PAPER_FAMILY) == 0) {
        from->parameters = paper->items.parameters;
    }
    if (!from->paper_rows) {
        return suite_add_group(work, from, folder, error);
    }
    g_autofree bool *selected = g_new0(bool, paper->rows.count);
    bool added = select_rows(paper, from->paper_rows, selected, error);
    for (size_t i = 0; added && i < paper->rows.count; i++) {
        added = !selected[i] || add_row(work, *from, paper, &paper->rows.at[i], error);
    }
    return added;
}

plan *paper_plan(char **sources, const plan_options *options, GError **error) {
    g_autoptr(paper_file) paper = paper_file_load(options->paper, error);
    if (!paper || !check_claims(paper, error)) {
        return NULL;
    }
    g_autoptr(plan) work =
        plan_from_sources(sources, options, (study){add_group, add_sized_groups, paper}, error);
    if (!work) {
        return NULL;
    }
    if (work->cells->len == 0) {
        fail(error, "there is nothing to measure: \"paper_rows\" selects no row of %s",
             paper->path);
        return NULL;
    }
    json_object_set(work->context, "paper", paper->json);
    if (options->paper) {
        g_autofree char *shown = g_filename_display_name(options->paper);
        json_object_set_new(work->context, "paper_path", json_string(shown));
    }
    return g_steal_pointer(&work);
}
