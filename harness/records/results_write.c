/* Writes results.json, one entry to a line. */
#include "findings.h"
#include "harness/base/each.h"
#include "harness/base/files.h"
#include "harness/stats/summary.h"
#include "results.h"

#include <math.h>
#include <zlib.h>

static int append_text(const char *text, size_t length, void *out) {
    g_string_append_len(out, text, (gssize)length);
    return 0;
}

/* Takes the reference to `entry`. */
static void append_entry(GString *out, json_t *entry, size_t flags) {
    g_string_append(out, out->str[out->len - 1] == '[' ? "\n" : ",\n");
    json_dump_callback(entry, append_text, out, JSON_COMPACT | flags);
    json_decref(entry);
}

/* Fifteen digits are finer than the clock, and leave out binary rounding noise. */
#define TIME_DIGITS JSON_REAL_PRECISION(15)

static json_t *benchmark_entry(const record *result, size_t family, const char *run_type) {
    return json_pack("{ss sI si ss ss sI si si ss}", "name", result->spec.name, "family_index",
                     (json_int_t)family, "per_family_instance_index", 0, "run_name",
                     result->spec.name, "run_type", run_type, "repetitions",
                     (json_int_t)result->samples->len, "threads", 1, "iterations", 1, "time_unit",
                     "ns");
}

static void set_times(json_t *entry, double seconds, double cpu_seconds) {
    json_object_set_new(entry, "real_time", json_real(seconds * 1e9));
    json_object_set_new(entry, "cpu_time", json_real(cpu_seconds * 1e9));
}

static void append_repetitions(GString *out, const record *result, size_t family) {
    json_auto_t *entry = benchmark_entry(result, family, "iteration");
    json_object_set_new(entry, "status", json_string(outcome_name(result->status)));
    json_object_update_new(entry, record_fields(result, IN_SAMPLES));
    for (size_t i = 0; i < result->samples->len; i++) {
        sample each = g_array_index(result->samples, sample, i);
        json_object_set_new(entry, "repetition_index", json_integer((json_int_t)i));
        json_object_set_new(entry, "round", json_integer(each.round));
        set_times(entry, each.seconds, each.cpu_seconds);
        append_entry(out, json_incref(entry), TIME_DIGITS);
    }
}

/* For dashboards, which read only these. knapbench itself always starts from the samples. */
static void append_aggregates(GString *out, const record *result, size_t family) {
    size_t count = result->samples->len;
    g_autofree double *times = g_new(double, 2 * count);
    for (size_t i = 0; i < count; i++) {
        times[i] = g_array_index(result->samples, sample, i).seconds;
        times[count + i] = g_array_index(result->samples, sample, i).cpu_seconds;
    }
    summary real = summarize(times, count);
    summary cpu = summarize(times + count, count);
    const struct {
        const char *name;
        double real, cpu;
    } aggregates[] = {{"mean", real.mean, cpu.mean},
                      {"median", real.median, cpu.median},
                      {"stddev", real.deviation, cpu.deviation}};
    for (size_t i = 0; i < G_N_ELEMENTS(aggregates); i++) {
        json_t *entry = benchmark_entry(result, family, "aggregate");
        json_object_set_new(entry, "name",
                            json_sprintf("%s_%s", result->spec.name, aggregates[i].name));
        json_object_set_new(entry, "aggregate_name", json_string(aggregates[i].name));
        json_object_set_new(entry, "aggregate_unit", json_string("time"));
        set_times(entry, aggregates[i].real, aggregates[i].cpu);
        append_entry(out, entry, TIME_DIGITS);
    }
}

static void gzip(GString *text) {
    const int gzip_header = 16;
    z_stream stream = {.next_in = (Bytef *)text->str, .avail_in = (uInt)text->len};
    deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, MAX_WBITS + gzip_header, MAX_MEM_LEVEL,
                 Z_DEFAULT_STRATEGY);
    stream.avail_out = (uInt)deflateBound(&stream, text->len);
    g_autofree char *packed = g_malloc(stream.avail_out);
    stream.next_out = (Bytef *)packed;
    deflate(&stream, Z_FINISH);
    g_string_append_len(g_string_truncate(text, 0), packed, (gssize)stream.total_out);
    deflateEnd(&stream);
}

bool results_write(const results *run, const char *file, GError **error) {
    g_autoptr(GString) out = g_string_new("{\"context\": ");
    json_dump_callback(run->context, append_text, out, JSON_INDENT(1) | TIME_DIGITS);
    g_string_append(out, ",\n\"cells\": [");
    for (size_t i = 0; i < run->records->len; i++) {
        append_entry(out, record_to_json(run->records->pdata[i]), 0);
    }
    g_string_append(out, "\n],\n\"findings\": [");
    FOR_EACH(const finding, found, run->findings) {
        append_entry(out, json_incref(found->stored), 0);
    }
    /* A failed cell has no entry here, because compare.py would read it as a time of 0. */
    g_string_append(out, "\n],\n\"benchmarks\": [");
    for (size_t i = 0; i < run->records->len; i++) {
        const record *result = run->records->pdata[i];
        append_repetitions(out, result, i);
        if (result->samples->len > 1) {
            append_aggregates(out, result, i);
        }
    }
    g_string_append(out, "\n]}\n");
    if (g_str_has_suffix(file, ".gz")) {
        gzip(out);
    }
    return file_write_bytes(file, out->str, out->len, error);
}
