#include "forecast.h"

#include "harness/base/escape.h"
#include "harness/records/results.h"
#include "harness/render/format.h"
#include "pace.h"

#include <stdio.h>

/* A shorter run is not worth a pilot. */
#define PILOT_ABOVE_SECONDS 30
/* A cell that takes longer is named in the plan. */
#define LONG_CELL_SECONDS 60

static void print_misfit(const cell *entry, size_t needed) {
    bool past_limit =
        entry->spec.asked_memory_limit > 0 && needed > (size_t)entry->spec.asked_memory_limit;
    g_autofree char *name = printable(entry->record->spec.name);
    g_autofree char *size = g_format_size(needed);
    g_autofree char *limit = g_format_size_full(past_limit ? entry->spec.asked_memory_limit
                                                           : entry->record->memory_limit,
                                                G_FORMAT_SIZE_IEC_UNITS);
    fprintf(stderr, "    %s needs %s: %s %s\n", name, size,
            past_limit ? "past the limit of" : "will not fit this machine, which can spare", limit);
}

static void print_group(const GPtrArray *all, const char *group) {
    g_autoptr(GPtrArray) cells = g_ptr_array_new();
    size_t most = 0;
    FOR_EACH(cell, entry, all) {
        if (entry->spec.group == group) {
            g_ptr_array_add(cells, entry);
            most = entry->need.bytes <= (size_t)entry->record->memory_limit
                       ? MAX(most, entry->need.bytes)
                       : most;
        }
    }
    g_autofree char *name = printable(group);
    fprintf(stderr, "  %s: %u cells, about %s%s%s\n", name, cells->len,
            format_clock(pace_seconds(cells)).text, most ? ", needing up to " : "",
            most ? format_bytes((double)most).text : "");
    FOR_EACH(const cell, entry, cells) {
        if (entry->solver->traits.is_pytorch) {
            continue;
        }
        double seconds = pace_round_seconds(entry) * (double)record_rounds_left(entry->record);
        if (entry->need.bytes > (size_t)entry->record->memory_limit) {
            print_misfit(entry, entry->need.bytes);
        } else if (seconds > LONG_CELL_SECONDS) {
            g_autofree char *shown = printable(entry->spec.name);
            fprintf(stderr, "    %s takes about %s and %s\n", shown, format_clock(seconds).text,
                    format_bytes((double)entry->need.bytes).text);
        }
    }
}

bool forecast_print_plan(const plan *work, const GPtrArray *contests, GError **error) {
    g_autoptr(GPtrArray) cells = contests_cells(contests);
    g_autoptr(GPtrArray) groups = g_ptr_array_new();
    g_autoptr(GPtrArray) solvers = g_ptr_array_new();
    size_t finished = 0;
    FOR_EACH(const cell, entry, cells) {
        finished += record_finished(entry->record);
        if (!g_ptr_array_find(groups, entry->spec.group, NULL)) {
            g_ptr_array_add(groups, (char *)entry->spec.group);
        }
        if (!g_ptr_array_find(solvers, entry->solver, NULL)) {
            g_ptr_array_add(solvers, (void *)entry->solver);
        }
    }
    if (pace_seconds(cells) > PILOT_ABOVE_SECONDS && !pace_pilot(solvers, error)) {
        return false;
    }
    g_autofree char *spare = g_format_size_full(work->spare_memory, G_FORMAT_SIZE_IEC_UNITS);
    fprintf(stderr, "Plan: %u cells, %zu of them done already; about %s to go. %s can spare %s.\n",
            cells->len, finished, format_clock(pace_seconds(cells)).text,
            work->options.machine_memory ? "Such a machine" : "This machine", spare);
    FOR_EACH(const char, group, groups) {
        print_group(cells, group);
    }
    if (json_object_get(work->context, NOT_INSTALLED_KEY)) {
        fputs(NOT_INSTALLED_NOTE "\n", stderr);
    }
    return true;
}
