#include "paper_file.h"

#include "generators/families.h"
#include "harness/base/build.h"
#include "harness/base/intern.h"
#include "row_instance.h"
#include "upgrade.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#define POSITIVE .least = 1, .most = INFINITY

static const schema machine_schema = {
    (const schema_field[]){
        {SCHEMA_KEY(machine_facts, cpu, SCHEMA_TEXT)},
        {SCHEMA_KEY(machine_facts, l1d_bytes, SCHEMA_WHOLE), POSITIVE},
        {SCHEMA_KEY(machine_facts, l2_bytes, SCHEMA_WHOLE), POSITIVE},
        {SCHEMA_KEY(machine_facts, l3_bytes, SCHEMA_WHOLE), POSITIVE},
        {SCHEMA_KEY(machine_facts, memory_bytes, SCHEMA_WHOLE), POSITIVE, .required = true},
        {0},
    },
    sizeof(machine_facts),
    &(const machine_facts){"", "", "", "", "", PAPER_UNSTATED, PAPER_UNSTATED, PAPER_UNSTATED,
                           PAPER_UNSTATED, PAPER_UNSTATED}};

static const schema items_schema = {(const schema_field[]){
                                        {SCHEMA_KEY(paper_items, parameters, SCHEMA_RAW_OBJECT)},
                                        {SCHEMA_KEY(paper_items, basis, SCHEMA_TEXT)},
                                        {SCHEMA_KEY(paper_items, why, SCHEMA_TEXT)},
                                        {0},
                                    },
                                    sizeof(paper_items),
                                    &(const paper_items){NULL, NAN, NAN, NAN, "", ""}};

static const char *const published_solvers[] = {"dp", "hirschberg", "ilp", "greedy", NULL};

static const schema published_schema = {
    (const schema_field[]){
        {SCHEMA_KEY(published_result, solver, SCHEMA_TEXT), .choices = published_solvers,
         .required = true},
        {SCHEMA_KEY(published_result, seconds, SCHEMA_REAL), .least = 1e-9, .most = INFINITY},
        {SCHEMA_KEY(published_result, gap, SCHEMA_REAL), .most = 1},
        {SCHEMA_KEY(published_result, peak_bytes, SCHEMA_BYTES), POSITIVE},
        {SCHEMA_KEY(published_result, out_of_memory, SCHEMA_FLAG)},
        {0},
    },
    sizeof(published_result), &(const published_result){"", NAN, NAN, PAPER_UNSTATED, false}};

static const schema row_schema = {
    (const schema_field[]){
        {SCHEMA_KEY(paper_row, items, SCHEMA_WHOLE), .least = 1, .most = MAX_ITEMS},
        {SCHEMA_KEY(paper_row, capacity, SCHEMA_WHOLE), .least = 1, .most = MAX_CAPACITY},
        {SCHEMA_KEY(paper_row, timed, SCHEMA_FLAG)},
        {SCHEMA_KEY(paper_row, basis, SCHEMA_TEXT)},
        {SCHEMA_KEY(paper_row, why, SCHEMA_TEXT)},
        {SCHEMA_KEY(paper_row, instance, SCHEMA_TEXT)},
        {SCHEMA_KEY(paper_row, budget, SCHEMA_NUMERAL)},
        {SCHEMA_KEY(paper_row, published, SCHEMA_OBJECT), .nested = &published_schema, .list = true,
         .may_be_empty = true},
        {0},
    },
    sizeof(paper_row),
    &(const paper_row){
        .items = PAPER_UNSTATED, .capacity = PAPER_UNSTATED, .basis = "", .why = ""}};

#define BY_TYPE(type, whole, real) _Generic((type)0, int64_t : (whole), double : (real))
#define FIGURE_FIELD(type, name, from, to)                                                         \
    {SCHEMA_KEY(published_claim, name, BY_TYPE(type, SCHEMA_WHOLE, SCHEMA_REAL)), from, to},
#define FIGURE_UNSTATED(type, name, ...) .name = BY_TYPE(type, PAPER_UNSTATED, NAN),

static const published_claim no_claim = {"", "", "", "", CLAIM_FIGURES(FIGURE_UNSTATED)};

static const schema claim_schema = {
    (const schema_field[]){
        {SCHEMA_KEY(published_claim, id, SCHEMA_TEXT), .required = true},
        {SCHEMA_KEY(published_claim, test, SCHEMA_TEXT), .required = true},
        {SCHEMA_KEY(published_claim, published, SCHEMA_TEXT)},
        {SCHEMA_KEY(published_claim, source, SCHEMA_TEXT)},
        CLAIM_FIGURES(FIGURE_FIELD){0},
    },
    sizeof(published_claim), &no_claim};

static const schema file_schema = {
    (const schema_field[]){
        {SCHEMA_KEY(paper_file, citation, SCHEMA_TEXT)},
        {SCHEMA_KEY(paper_file, repetitions, SCHEMA_WHOLE), POSITIVE},
        {SCHEMA_KEY(paper_file, machine, SCHEMA_OBJECT), .nested = &machine_schema,
         .required = true},
        {SCHEMA_KEY(paper_file, items, SCHEMA_OBJECT), .nested = &items_schema},
        {SCHEMA_KEY(paper_file, rows, SCHEMA_OBJECT), .nested = &row_schema, .list = true,
         .required = true},
        {SCHEMA_KEY(paper_file, claims, SCHEMA_OBJECT), .nested = &claim_schema, .list = true,
         .may_be_empty = true},
        {0},
    },
    sizeof(paper_file), &(const paper_file){.citation = "", .repetitions = PAPER_UNSTATED}};

/* Log-log between the nearest rows that state one, if there is one on each side. */
static int64_t interpolated_capacity(const paper_row *rows, size_t count, size_t index) {
    paper_row below = {0};
    paper_row above = {0};
    for (size_t i = index; i-- > 0 && below.capacity <= 0;) {
        below = rows[i];
    }
    for (size_t i = index + 1; i < count && above.capacity <= 0; i++) {
        above = rows[i];
    }
    int64_t items = rows[index].items;
    if (below.capacity <= 0 || above.capacity <= 0 || below.items <= 0 || items <= below.items ||
        items >= above.items) {
        return PAPER_UNSTATED;
    }
    double share =
        log((double)items / (double)below.items) / log((double)above.items / (double)below.items);
    double capacity =
        (double)below.capacity * pow((double)above.capacity / (double)below.capacity, share);
    /* To a thousand, so that the last bit of pow() does not change the instance. */
    return llround(capacity / 1000) * 1000;
}

static paper_file *parse(const json_t *written, schema_mode mode, GError **error) {
    json_t *json = json_deep_copy(written);
    paper_upgrade(json);
    g_autoptr(paper_file) paper = g_new(paper_file, 1);
    GPtrArray *owned = g_ptr_array_new_with_free_func(g_free);
    bool read = schema_read(&file_schema, json, mode, paper, owned, error);
    paper->json = json;
    paper->owned = owned;
    if (!read) {
        return NULL;
    }
    paper_items *items = &paper->items;
    json_unpack((json_t *)items->parameters, "{s?F s?F s?F}", "size_ratio", &items->size_ratio,
                "total_over_capacity", &items->total_over_capacity, "max_runtime",
                &items->max_runtime);
    for (size_t i = 0; i < paper->rows.count; i++) {
        paper->rows.at[i].position = i;
    }
    return g_steal_pointer(&paper);
}

static json_t *row_json(const paper_file *paper, const paper_row *row) {
    return json_array_get(json_object_get(paper->json, "rows"), row->position);
}

static int compare_rows(const void *left, const void *right) {
    const paper_row *first = left;
    const paper_row *second = right;
    int order = (first->items > second->items) - (first->items < second->items);
    return order ? order
                 : (first->capacity > second->capacity) - (first->capacity < second->capacity);
}

static bool has_published_time(const paper_row *row) {
    bool found = false;
    for (size_t i = 0; i < row->published.count; i++) {
        found |= !isnan(row->published.at[i].seconds);
    }
    return found;
}

/* Sorts them, and fills in what they leave out. */
static void complete_rows(paper_file *paper) {
    paper_row *rows = paper->rows.at;
    size_t count = paper->rows.count;
    if (count == 0) {
        return;
    }
    qsort(rows, count, sizeof *rows, compare_rows);
    g_autofree paper_row *stated = g_memdup2(rows, count * sizeof *stated);
    bool any_says = false;
    for (size_t i = 0; i < count; i++) {
        paper_row *row = &rows[i];
        row->is_interpolated = row->capacity == PAPER_UNSTATED;
        if (row->is_interpolated) {
            row->capacity = interpolated_capacity(stated, count, i);
        }
        if (!*row->basis) {
            row->basis = row->is_interpolated ? BASIS_ASSUMED : "published";
        }
        bool says = json_object_get(row_json(paper, row), "timed");
        row->timed = says ? row->timed : has_published_time(row);
        any_says |= says || row->timed;
    }
    rows[0].timed |= !any_says;
}

/* Takes a count from the row's file, unless the row states another. */
static bool take_count(const paper_file *paper, const paper_row *row, const char *key,
                       int64_t *stated, int64_t found, GError **error) {
    if (*stated != PAPER_UNSTATED && *stated != found) {
        return fail(error, "\"%s\" is %" PRId64 ", but in %s it is %" PRId64, key, *stated,
                    row->instance, found);
    }
    if (found < 1 || found > MAX_CAPACITY) {
        return fail(error, "in %s, \"%s\" is %" PRId64 ", which is not from 1 to %.0e",
                    row->instance, key, found, (double)MAX_CAPACITY);
    }
    *stated = found;
    json_object_set_new(row_json(paper, row), key, json_integer(found));
    return true;
}

static bool load_row(const paper_file *paper, paper_row *row, GError **error) {
    for (size_t i = 0; i < row->published.count; i++) {
        for (size_t j = 0; j < i; j++) {
            if (g_str_equal(row->published.at[i].solver, row->published.at[j].solver)) {
                return fail(error, "\"published\" has %s twice", row->published.at[i].solver);
            }
        }
    }
    if (!row->instance) {
        return row->budget ? fail(error, "\"budget\" needs an \"instance\"")
                           : row->items > 0 || fail(error, "\"items\" is missing");
    }
    g_autofree char *folder = g_path_get_dirname(paper->path);
    g_autofree char *path = g_path_is_absolute(row->instance)
                                ? g_strdup(row->instance)
                                : g_build_filename(folder, row->instance, NULL);
    const instance *own = row->own_items = row_instance_read(path, row->budget, error);
    return own && take_count(paper, row, "items", &row->items, (int64_t)own->count, error) &&
           take_count(paper, row, "capacity", &row->capacity, own->whole_budget, error);
}

static bool load_inputs(paper_file *paper, GError **error) {
    for (size_t i = 0; i < paper->rows.count; i++) {
        if (!load_row(paper, &paper->rows.at[i], error)) {
            g_prefix_error(error, "rows[%zu]: ", i);
            return false;
        }
    }
    complete_rows(paper);
    for (const paper_row *row = paper->rows.at; row->items; row++) {
        if (row->capacity <= 0) {
            return fail(error,
                        "rows[%zu]: it needs a \"capacity\", or else a row with fewer items and "
                        "one with more that have one",
                        row->position);
        }
        if (compare_rows(row, row + 1) == 0) {
            return fail(error, "rows[%zu] and rows[%zu] have the same items and capacity",
                        row->position, row[1].position);
        }
    }
    /* The family knows its own settings. */
    family_request probe = {"paper", 1, 1, 1, paper->items.parameters};
    g_autoptr(instance) made = family_generate(&probe, error);
    if (!made) {
        g_prefix_error(error, "items: parameters: ");
    }
    return made != NULL;
}

paper_file *paper_file_load(const char *path, GError **error) {
    g_autofree char *chosen = path ? g_strdup(path) : data_path("paper.json");
    json_auto_t *json = schema_load(chosen, error);
    if (!json) {
        return NULL;
    }
    g_autoptr(paper_file) paper = parse(json, SCHEMA_STRICT, error);
    if (paper) {
        paper->path = intern(chosen);
    }
    if (!paper || !load_inputs(paper, error)) {
        g_prefix_error(error, "%s: ", chosen);
        return NULL;
    }
    return g_steal_pointer(&paper);
}

paper_file *paper_file_stored(json_t *json) {
    paper_file *paper = parse(json, SCHEMA_SALVAGE, NULL);
    complete_rows(paper);
    return paper;
}

void paper_file_free(paper_file *paper) {
    if (paper) {
        for (size_t i = 0; paper->rows.at && i < paper->rows.count; i++) {
            instance_free(paper->rows.at[i].own_items);
        }
        json_decref(paper->json);
        g_ptr_array_unref(paper->owned);
        g_free(paper);
    }
}

const published_claim *paper_find_claim(const paper_file *paper, const char *test) {
    for (size_t i = 0; i < paper->claims.count; i++) {
        if (g_str_equal(paper->claims.at[i].test, test)) {
            return &paper->claims.at[i];
        }
    }
    return &no_claim;
}

const published_claim *paper_claim_stating(const paper_file *paper, const char *figure) {
    for (size_t i = 0; i < paper->claims.count; i++) {
        if (claim_states(&paper->claims.at[i], figure)) {
            return &paper->claims.at[i];
        }
    }
    return &no_claim;
}

const paper_row *paper_find_row(const paper_file *paper, int64_t items) {
    for (size_t i = 0; i < paper->rows.count; i++) {
        if (paper->rows.at[i].items == items) {
            return &paper->rows.at[i];
        }
    }
    return NULL;
}

bool is_calibrated(const paper_row *row) {
    return g_str_equal(row->basis, BASIS_CALIBRATED);
}

bool is_guessed(const paper_row *row) {
    return is_calibrated(row) || g_str_equal(row->basis, BASIS_ASSUMED);
}

bool is_inferred(const paper_row *row) {
    return is_guessed(row) || g_str_equal(row->basis, BASIS_DERIVED);
}

bool claim_states(const published_claim *claim, const char *figure) {
#define IS_STATED(type, name, least, most) || (g_str_equal(figure, #name) && claim->name >= (least))
    return false CLAIM_FIGURES(IS_STATED);
}
