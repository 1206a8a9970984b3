#include "history_page.h"

#include "harness/base/build.h"
#include "history_text.h"

#include <math.h>

/* Of a 95% interval, in standard errors. */
#define NORMAL_MARGIN 1.96
#define FIGURE_DIGITS 5
#define NO_SCRIPT "<noscript>This part needs JavaScript.</noscript>"

static json_int_t distance_of(const strand_point *point) {
    return point->last->run->commit->distance;
}

/* In tenths of a percent, which keeps the page small. */
static json_t *margin_json(double log_ratio) {
    return json_integer(isfinite(log_ratio) ? llrint(1000 * log_ratio) : 0);
}

static json_t *strand_json(const strand *along) {
    json_t *places = json_array();
    json_t *figures = json_array();
    json_t *below = json_array();
    json_t *above = json_array();
    const strand_point *last = &g_array_index(along->points, strand_point, along->points->len - 1);
    FOR_EACH_VALUE(const strand_point, point, along->points) {
        if (along->signal == SIGNAL_TIME) {
            double margin = NORMAL_MARGIN * sqrt(point->variance);
            const past_cell *run = point->last;
            json_array_append_new(figures, json_real(exp(point->log_time)));
            json_array_append_new(
                below, margin_json(along->is_paired ? margin : log(run->seconds / run->low)));
            json_array_append_new(
                above, margin_json(along->is_paired ? margin : log(run->high / run->seconds)));
        } else if (json_array_size(places) == 0 || point == last ||
                   point->figure != point[-1].figure || point->figure != point[1].figure) {
            json_array_append_new(figures, signal_json(along->signal, point->figure));
        } else {
            continue; /* the middle of a flat stretch */
        }
        json_array_append_new(places, json_integer(distance_of(point)));
    }
    return json_pack("{ss so so so so}", "signal", signal_names[along->signal], "at", places,
                     "figures", figures, "below", below, "above", above);
}

static json_t *trend_json(const history *past, const trend *series) {
    json_t *strands = json_array();
    FOR_EACH(const strand, along, series->strands) {
        json_array_append_new(strands, strand_json(along));
    }
    json_t *steps = json_array();
    FOR_EACH_VALUE(const trend_step, found, past->steps) {
        if (found->series == series && found->first_after.last->run->commit->line == MAIN_LINE) {
            json_array_append_new(
                steps,
                json_pack("{ss sI sI sf sb sb}", "signal", signal_names[found->signal], "from",
                          distance_of(&found->last_before), "to", distance_of(&found->first_after),
                          "ratio", isfinite(step_ratio(found)) ? step_ratio(found) : 0, "worse",
                          found->standing != STANDING_NO_REGRESSION, "open",
                          found->standing == STANDING_OPEN));
        }
    }
    return json_pack("{ss so so}", "name", series->name, "strands", strands, "steps", steps);
}

static void add_tags(json_t *list, const history *past, const char *key, int64_t distance) {
    const char *names = g_hash_table_lookup(past->tags, key);
    if (names) {
        json_array_append_new(list,
                              json_pack("{sI ss}", "at", (json_int_t)distance, "names", names));
    }
}

/* The main line, with each commit at its distance along it. */
static json_t *page_data(const history *past) {
    json_t *commits = json_array();
    json_t *tags = json_array();
    const past_run *before = NULL;
    FOR_EACH(const past_run, run, past->runs) {
        const past_commit *commit = run->commit;
        if (commit->line != MAIN_LINE) {
            continue;
        }
        if (!before || before->commit != commit) {
            json_array_append_new(
                commits, json_pack("{sI ss ss sI}", "at", (json_int_t)commit->distance, "commit",
                                   commit->where.commit, "subject", commit->where.subject, "date",
                                   (json_int_t)commit->where.committed));
            add_tags(tags, past, commit->key, commit->distance);
            for (guint i = 0; commit->previous && i < commit->skipped->len; i++) {
                add_tags(tags, past, commit->skipped->pdata[i], commit->distance - 1 - i);
            }
        }
        json_t *entry = json_array_get(commits, json_array_size(commits) - 1);
        json_object_set_new(entry, "unbuilt", json_boolean(run->how.unbuilt));
        if (before && before->on != run->on) {
            json_object_set_new(entry, "change",
                                json_string(environment_change(before->on, run->on)));
        }
        before = run;
    }
    json_t *cells = json_array();
    FOR_EACH(const trend, series, past->trends) {
        if (series->strands->len > 0) {
            json_array_append_new(cells, trend_json(past, series));
        }
    }
    return json_pack("{ss so so so}", "link", past->link, "commits", commits, "tags", tags, "cells",
                     cells);
}

static bool add_shipped(page *document, const char *tag, const char *name, GError **error) {
    g_autofree char *path = data_path(name);
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, error)) {
        return false;
    }
    page_markup(document, interned("<%s>\n%s</%s>\n", tag, text, tag));
    return true;
}

static void add_data(page *document, const history *past) {
    json_auto_t *data = page_data(past);
    g_autofree char *text = json_dumps(data, JSON_COMPACT | JSON_REAL_PRECISION(FIGURE_DIGITS));
    /* So that no text in it can end the element. */
    g_auto(GStrv) pieces = g_strsplit(text, "<", 0);
    g_autofree char *safe = g_strjoinv("\\u003c", pieces);
    page_markup(document, "<script type=\"application/json\" id=\"history-data\">");
    page_markup(document, safe);
    page_markup(document, "</script>\n");
}

bool history_describe(page *document, const history *past, GError **error) {
    page_section(document, "Open regressions", false);
    g_autoptr(GPtrArray) warnings = history_warnings(past);
    FOR_EACH(const char, warning, warnings) {
        page_warning(document, warning);
    }
    g_autoptr(table) open = history_open_table(past);
    if (table_rows(open) == 0) {
        page_paragraph(document, "None. A regression is open until it is undone or accepted.");
    } else {
        g_autofree char *rows = table_write(open, TABLE_HTML); /* never folded, however many */
        page_markup(document, rows);
    }
    page_table(document, open, SHOW_FILES);
    g_autoptr(table) steps = history_step_table(past);
    page_table(document, steps, SHOW_FOLDED);
    g_autoptr(table) environments = history_environment_table(past);
    page_table(document, environments, SHOW_FOLDED);

    page_section(document, "Overview", false);
    page_markup(document, "<div id=\"overview\">" NO_SCRIPT "</div>\n");
    page_section(document, "Trends", false);
    page_markup(document, "<div id=\"trends\">" NO_SCRIPT "</div>\n");
    g_autoptr(table) runs = history_run_table(past);
    page_table(document, runs, SHOW_FILES);
    add_data(document, past);
    return add_shipped(document, "style", "plots/history.css", error) &&
           add_shipped(document, "script", "plots/history.js", error);
}

bool history_describe_store(page *document, const char *store, GError **error) {
    g_autoptr(project) owner = store_check(store, error) ? project_read(NULL, error) : NULL;
    g_autoptr(history) past = owner ? history_read(store, owner, (step_rules){0}, error) : NULL;
    return past && history_describe(document, past, error);
}
