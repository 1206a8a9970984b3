#include "evidence.h"

const record *contest_find(const GPtrArray *contest, const char *solver) {
    FOR_EACH(const record, result, contest) {
        if (g_str_equal(result->spec.solver, solver)) {
            return result;
        }
    }
    return NULL;
}

static int compare_contests(const void *left, const void *right) {
    const cell_spec *a = &((const record *)(*(GPtrArray *const *)left)->pdata[0])->spec;
    const cell_spec *b = &((const record *)(*(GPtrArray *const *)right)->pdata[0])->spec;
    int order = g_strcmp0(b->pages, a->pages);
    order = order ? order : (a->items > b->items) - (a->items < b->items);
    return order ? order : (a->capacity > b->capacity) - (a->capacity < b->capacity);
}

/* A user's suite may have a group of the same name, on other problems. Unless it states the role,
 * that one is not the paper's. */
static GPtrArray *contests_of(const results *run, const char *role) {
    GPtrArray *contests = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) by_instance = g_hash_table_new(g_str_hash, g_str_equal);
    bool is_of_paper = json_object_get(run->context, "paper");
    FOR_EACH(record, result, run->records) {
        if (!g_str_equal(role_of(result), role)) {
            continue;
        }
        is_of_paper &= result->spec.role || g_str_equal(result->spec.label, "paper");
        if (!g_hash_table_contains(by_instance, result->spec.instance)) {
            GPtrArray *contest = g_ptr_array_new();
            g_ptr_array_add(contests, contest);
            g_hash_table_insert(by_instance, (char *)result->spec.instance, contest);
        }
        g_ptr_array_add(g_hash_table_lookup(by_instance, result->spec.instance), result);
    }
    g_ptr_array_set_size(contests, is_of_paper ? (int)contests->len : 0);
    g_ptr_array_sort(contests, compare_contests);
    return contests;
}

static GPtrArray *weighed_records(const paper_evidence *all) {
    GPtrArray *weighed = g_ptr_array_new();
    g_autoptr(GHashTable) solvers = g_hash_table_new(g_str_hash, g_str_equal);
    const GPtrArray *parts[] = {all->memory, all->timing, all->full_size};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        FOR_EACH(const GPtrArray, contest, parts[i]) {
            FOR_EACH(record, result, contest) {
                if (parts[i] == all->memory ||
                    (result->spec.divisor == 1 && full_size_peak(result) >= 0 &&
                     g_hash_table_contains(solvers, result->spec.solver))) {
                    g_ptr_array_add(weighed, result);
                    g_hash_table_add(solvers, (char *)result->spec.solver);
                }
            }
        }
    }
    return weighed;
}

paper_evidence *paper_evidence_new(const results *run) {
    paper_evidence *all = g_new(paper_evidence, 1);
    *all = (paper_evidence){
        .run = run,
        .paper = paper_file_stored(json_object_get(run->context, "paper")),
        .memory = contests_of(run, "memory"),
        .timing = contests_of(run, "timing"),
        .speedup = contests_of(run, "speedup"),
        .greedy_gap = contests_of(run, "greedy-gap"),
        .full_size = contests_of(run, "full-size"),
    };
    all->weighed = weighed_records(all);
    all->limit = known((double)all->paper->machine.memory_bytes);
    all->has_paper =
        all->memory->len || all->timing->len || all->speedup->len || all->greedy_gap->len;
    return all;
}

void paper_evidence_free(paper_evidence *all) {
    if (all) {
        GPtrArray *arrays[] = {all->memory,     all->timing,    all->speedup,
                               all->greedy_gap, all->full_size, all->weighed};
        for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++) {
            g_ptr_array_unref(arrays[i]);
        }
        paper_file_free(all->paper);
        g_free(all);
    }
}
