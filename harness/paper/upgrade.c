#include "upgrade.h"

#include <glib.h>

static const struct {
    const char *was, *is;
} renamed_tests[] = {
    {"table-refused", "dp-refused"},        {"peak-memory", "table-size"},
    {"more-items", "completes-more-items"}, {"time-saved", "paired-saving"},
    {"greedy-gap", "greedy-gap-plausible"}, {"ilp-and-greedy", "ilp-ahead"},
};

/* They worded or tuned rules that are gone. */
static const char *const retired_keys[] = {"title", "rule", "model_tolerance", "bytes_per_unit"};

void paper_upgrade(json_t *paper) {
    json_t *claims = json_object_get(paper, "claims");
    for (size_t i = 0; i < json_array_size(claims); i++) {
        json_t *claim = json_array_get(claims, i);
        for (size_t j = 0; j < G_N_ELEMENTS(retired_keys); j++) {
            json_object_del(claim, retired_keys[j]);
        }
        for (size_t j = 0; j < G_N_ELEMENTS(renamed_tests); j++) {
            if (!g_strcmp0(json_string_value(json_object_get(claim, "test")),
                           renamed_tests[j].was)) {
                json_object_set_new(claim, "test", json_string(renamed_tests[j].is));
            }
        }
    }
}
