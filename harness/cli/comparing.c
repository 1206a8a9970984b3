#include "comparing.h"

#include "harness/tracking/comparison_text.h"

void comparing_parse(int argc, char **argv, comparing *shared, usage how) {
    how.least = shared->rules.interleaved ? 0 : 2;
    how.most = 2;
    how.miscounted = "name the old one and then the new one";
    shared->rules.threshold = shared->rules.interleaved ? INTERLEAVED_THRESHOLD : DEFAULT_THRESHOLD;
    char **words = options_parse(argc, argv, how);
    shared->operands[0] = words[0];
    shared->operands[1] = words[0] ? words[1] : NULL;
    if (shared->json && shared->markdown) {
        usage_error("choose one of --json and --markdown");
    }
}

exit_status comparing_finish(const comparing *options, const results *before,
                             const results *after) {
    g_autoptr(comparison) changes = comparison_new(before, after, options->rules);
    table_format format = options->markdown ? TABLE_MARKDOWN : cli_table_format();
    g_autofree char *text =
        options->json ? comparison_json(changes) : comparison_tables(changes, format);
    fputs(text, stdout);
    if (changes->regressions > 0) {
        return EXIT_FINDING;
    }
    GError *error = NULL;
    if (changes->cells_judged[JUDGED_WHOLLY] + changes->cells_judged[JUDGED_PARTLY] == 0) {
        fail(&error, "nothing was judged: %s and %s have no cell %s", options->operands[0],
             options->operands[1], changes->cells->len ? "that can be compared" : "in common");
    } else if (changes->times_judged + changes->fixes == 0 && !options->rules.exact_only) {
        fail(&error, "no time could be judged. To judge only the other signals, add --exact-only");
    } else {
        return EXIT_DONE;
    }
    exit_status status = cli_report(error);
    return options->rules.interleaved ? EXIT_UNTESTABLE : status;
}
