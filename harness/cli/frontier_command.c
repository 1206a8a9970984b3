#include "cli.h"
#include "harness/base/escape.h"
#include "harness/plan/machine.h"
#include "harness/render/exhibit.h"
#include "harness/report/curve.h"
#include "harness/report/graph_curve.h"

enum {
    POINTS_TO_PLAN = 11, /* for a graph, where each takes a search of its own */
    POINTS_TO_READ = 21,
    POINTS_TO_PROCESS = 100000,
    MOST_POINTS = 1000000,
    DEFAULT_SECONDS = 600
};

typedef struct arguments {
    const char *file, *budget, *scale, *out;
    int64_t points; /* 0 for the default */
    bool json, csv;
    knap_options limits;
} arguments;

static const char doc[] =
    "Show the least recomputation at every memory budget, and the knee of that curve.\v"
    "FILE is anything that solve reads, and needs no budget. For a training graph, the budget is "
    "the peak of the step, and there are 11 points unless --points says otherwise.\n\n"
    "Examples:\n"
    "  knapbench frontier generators/models/llama3-70b.json --out frontier\n"
    "  knapbench frontier layers.csv --budget 12GiB --csv";

static size_t points_or(const arguments *given, size_t standard) {
    return given->points ? (size_t)given->points : standard;
}

static void print_limit(const curve *line) {
    g_autofree char *name = printable(line->made->source->name);
    fprintf(stderr,
            "knapbench: %s: %s; there are fewer points at a lower --budget or with sizes rounded "
            "by --scale 10000\n",
            name, knap_status_name(line->status));
}

/* `ordinal` tells the files of several instances apart; it is 0 for a lone one. */
static bool show(const arguments *given, const curve *line, size_t ordinal, table *data,
                 GError **error) {
    if (given->json) {
        json_auto_t *object = curve_to_json(line, points_or(given, POINTS_TO_PROCESS));
        json_dumpf(object, stdout, 0);
        putchar('\n');
    }
    if (line->status != KNAP_OK) {
        print_limit(line);
        return true;
    }
    g_autoptr(table) sheet = curve_table(line, points_or(given, POINTS_TO_READ));
    if (given->csv) {
        curve_add_data(line, points_or(given, POINTS_TO_PROCESS), data);
    } else if (!given->json) {
        fputs(ordinal > 1 ? "\n" : "", stdout);
        exhibit_print(sheet, TABLE_TERMINAL);
    }
    if (!given->out) {
        return true;
    }
    g_autofree char *name =
        ordinal ? g_strdup_printf("frontier-%zu", ordinal) : g_strdup("frontier");
    g_autoptr(figure) plot = curve_figure(line, name);
    return exhibit_save(sheet, plot, given->out, error);
}

static exit_status show_graph_curve(const arguments *given, const GPtrArray *plans) {
    const graph_plan *first = plans->pdata[0];
    g_autofree char *name = printable(first->asked.graph->name);
    if (graph_plan_is_refuted(first)) {
        fprintf(stderr, "knapbench: %s: " GRAPH_PLAN_REFUTED "\n", name);
        return EXIT_FINDING;
    }
    if (given->json) {
        json_auto_t *object = graph_curve_json(plans);
        json_dumpf(object, stdout, 0);
        putchar('\n');
    }
    if (first->status != KNAP_OK) {
        fprintf(stderr, "knapbench: %s: %s\n", name, graph_plan_fault(first));
        return EXIT_LIMIT;
    }
    g_autoptr(table) sheet = graph_curve_table(plans);
    if (!given->json) {
        exhibit_print(sheet, given->csv ? TABLE_CSV : TABLE_TERMINAL);
    }
    GError *error = NULL;
    g_autoptr(figure) plot = graph_curve_figure(plans);
    return !given->out || exhibit_save(sheet, plot, given->out, &error) ? EXIT_DONE
                                                                        : cli_report(error);
}

static exit_status run_on_graph(const arguments *given) {
    if (given->scale) {
        usage_error("a graph's sizes are bytes, so it takes no --scale");
    }
    GError *error = NULL;
    g_autoptr(step_graph) graph = step_graph_read(given->file, &error);
    if (!graph) {
        return cli_report(error);
    }
    g_auto(any_problem) most =
        graph_problem_new(graph, given->budget ? given->budget : "1", &error);
    if (!most.body) {
        return cli_report(error);
    }
    g_autoptr(GPtrArray) plans = graph_curve_new(*(graph_problem *)most.body,
                                                 points_or(given, POINTS_TO_PLAN), &given->limits);
    return show_graph_curve(given, plans);
}

static exit_status run(int argc, char **argv) {
    arguments given = {.limits = KNAP_OPTIONS_INIT};
    int64_t memory_limit = INT64_MAX;
    given.limits.time_limit = DEFAULT_SECONDS;
    const option_row options[] = {
        {OPTION("budget", "X", TEXT, given.budget,
                "Stop at this budget, not where everything is saved")},
        {OPTION("scale", "N|exact", TEXT, given.scale,
                "Multiply sizes by N and round them (exact)")},
        {OPTION("points", "N", WHOLE, given.points,
                "Beyond N points, show N evenly spaced budgets and the knee (21; 100000 in JSON "
                "and CSV)"),
         2, MOST_POINTS},
        {OPTION("json", NULL, FLAG, given.json, "Print one line of JSON for each instance")},
        {OPTION("csv", NULL, FLAG, given.csv, "Print CSV")},
        {OPTION("out", "DIR", TEXT, given.out,
                "Also write the plot (SVG, PNG, PDF) and the table there")},
        {OPTION("memory-limit", "SIZE", BYTES, memory_limit, "The most memory for the search")},
        {OPTION("time-limit", "SECONDS", POSITIVE, given.limits.time_limit,
                "The most time for one instance (600)")},
        {0}};
    given.file = *options_parse(argc, argv, (usage){options, "FILE", 1, 1, ONE_FILE, doc});
    if (given.json && given.csv) {
        usage_error("give --json or --csv, not both");
    }
    /* The rest is for this program's copy of the points. */
    int64_t most = machine_spare_memory() / 2;
    given.limits.memory_limit = (size_t)MIN(memory_limit, most);
    if (is_graph_file(given.file)) {
        return run_on_graph(&given);
    }
    GError *error = NULL;
    g_autoptr(GPtrArray) instances = instances_read(given.file, &error);
    g_autoptr(table) data = curve_data_new();
    exit_status status = EXIT_DONE;
    for (size_t i = 0; instances && i < instances->len && !error; i++) {
        g_autoptr(curve) line =
            curve_new(instances->pdata[i], given.budget, given.scale ? given.scale : "exact",
                      &given.limits, &error);
        if (line && show(&given, line, instances->len > 1 ? i + 1 : 0, data, &error) &&
            line->status != KNAP_OK) {
            status = EXIT_LIMIT;
        }
    }
    if (table_rows(data) > 0) {
        exhibit_print(data, TABLE_CSV);
    }
    return error ? cli_report(error) : status;
}

const command frontier_command = {"Show recomputation against memory for all budgets", run};
