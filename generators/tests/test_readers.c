#include "samples.h"

#include <glib/gstdio.h>
#include <unistd.h>

#define FOUR_ITEMS "10: 5/30 4/12 6/41 1/7"
#define MLP "4000: 1606/5242880 1285/3145728 964/1572864 643/3145728 482/3932160 161/1048576"

/* Each instance as "name capacity: items", a line each. */
static char *describe(GString *bytes, const char *origin, const char *budget, const char *scale) {
    GError *error = NULL;
    g_autoptr(GPtrArray) instances = instances_parse(origin, bytes, read_any, &error);
    assert_no_error(error);
    GString *all = g_string_new(NULL);
    for (size_t i = 0; i < instances->len; i++) {
        const instance *each = instances->pdata[i];
        g_autofree char *text = problem_text(each, each->has_budget ? NULL : budget, scale);
        g_string_append_printf(all, "%s%s %s", i ? "\n" : "", each->name, text);
    }
    return g_string_free(all, FALSE);
}

static void save_as(GString *text, int way) {
    static const char *const line_ends[] = {"\n", "\r\n", "\r", "\r\r\n", " \n\n"};
    g_string_replace(text, "\n", line_ends[way % G_N_ELEMENTS(line_ends)], 0);
    if (way % 3 == 1) {
        g_string_prepend(text, "\xEF\xBB\xBF");
    } else if (way % 3 == 2) {
        gsize length = 0;
        g_autofree char *wide = g_convert(text->str, -1, "UTF-16", "UTF-8", NULL, &length, NULL);
        g_string_append_len(g_string_truncate(text, 0), wide, (gssize)length);
    }
}

static void every_layout_reads_however_it_was_saved(void **state G_GNUC_UNUSED) {
    static const char *const cases[][3] = {
        {"layouts/plain.txt", NULL, "plain " FOUR_ITEMS},
        {"layouts/kplib.kp", NULL, "kplib " FOUR_ITEMS},
        {"layouts/jooken.in", NULL, "jooken " FOUR_ITEMS},
        {"layouts/pisinger.csv", NULL, "first " FOUR_ITEMS "\nsecond 5: 5/30 4/12"},
        {"layouts/shares.csv", "0.4", "shares 4000: 2500/3000 1250/1200 5000/4100 625/7"},
        {"layouts/bytes.tsv", "1kB",
         "bytes 1000: 4294967296/30 8589934592/41 1073741824/12 6442450944/33"},
        {"layouts/excel.csv", "1GiB",
         "excel 10240000: 10245000/936748722493063168 "
         "120000/432345564227567616 5120000/1152921504606846976"},
        {"layouts/graphs.log", "0.7",
         "graphs-0_0 3500: 3000/5 1000/3\n"
         "graphs-1_0 7000: 3000/7 1000/2\ngraphs-3_0 1000: 3000/9 1000/4"},
        {"edge/greedy-trap.json", NULL, "greedy-trap 5000: 1/2 5000/5000"},
        {"pytorch-dumps/min_cut_information-2.10.0.json", "0.4", "min_cut_information-2.10.0 " MLP},
        {"pytorch-dumps/min_cut_information-2.14.1.json", NULL, "min_cut_information-2.14.1 " MLP},
        {"pytorch-dumps/trace-2.10.0.log", NULL, "trace-2.10.0-0_0 " MLP},
        {"pytorch-dumps/trace-2.14.1.log", NULL, "trace-2.14.1-0_0 " MLP},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *path = g_strconcat(DATA, cases[i][0], NULL);
        g_autofree char *clean = NULL;
        assert_true(g_file_get_contents(path, &clean, NULL, NULL));
        for (int way = 0; way < 15; way++) {
            g_autoptr(GString) bytes = g_string_new(clean);
            save_as(bytes, way);
            g_autofree char *text = describe(bytes, path, cases[i][1], NULL);
            assert_string_equal(text, cases[i][2]);
        }
    }
}

static void dumps_give_names_and_bytes(void **state G_GNUC_UNUSED) {
    g_autoptr(instance) source = read_one(DATA "pytorch-dumps/trace-2.10.0.log");
    assert_string_equal(source->names[0], "mm_2");
    assert_int_equal(source->bytes[0], 163840);
    /* The largest less the least activation size, which only the 2.14.1 dump states. */
    assert_int_equal(source->total_bytes, 1193984 - 174080);
}

static void tables_read_as_people_save_them(void **state G_GNUC_UNUSED) {
    static const char *const tables[] = {
        "memory,runtime\n0.25,3000\n0.5,12",
        " Runtime , MEMORY \n3000 , .25\n\"12\",5E-1\n",
        ",weight,value\n0,0.25,3000.0\n1,,\n2,0.5,12.0\n",
        "sep=;\nProfit;Weight\n3.000;0,25\n;\n12;0,5\n",
        "runtime;memory\u00A0（share）;\n3000;0,25;0\n12;0,5;1\n",
        "memory;runtime\n0.25;3'000\n0.5;12\n",
        "memory\truntime\n0,25\t3\u00A0000,00\n0,5\t12\n",
        "My \"model\",,\n,,\n,memory,runtime\n,0.25,\"3,000\"\n,0.5,12\n",
        "2024\n# memory,runtime\n0.25,3000\n# a note, too\n0.5,12\n",
        "name,weight,memory,memory_budget,runtime_ms\n\"a,\nb\",7,0.25,1,3000\n\xE9,7,0.5,1,12\n",
        "memory,runtime,\n0.25,3000,note\n0.5,12\n",
        "name,memory,runtime\n#1,0.25,3000\nsum,0.5,12\nTotal,0.75,3012\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        assert_problem(tables[i], "0.3", NULL, "3000: 2500/3000 5000/12");
    }
    assert_problem("memory;runtime\n1,250;3,0\n", "2", NULL, "20000: 12500/3");
    assert_problem("memory,runtime\n1.250,3\n", "2", NULL, "20000: 12500/3");
    g_autoptr(instance) named = parse_one("name,memory,runtime\n\"a,\"\"\n中\",1,1\ncaf\xE9,1,2\n");
    assert_string_equal(named->names[0], "a,\"\n中");
    assert_string_equal(named->names[1], "caf\uFFFD");
}

static void public_layouts_allow_titles_and_reals(void **state G_GNUC_UNUSED) {
    assert_problem("My own test\n# n c\n2\t10\n 30  5\n12 4", NULL, NULL, "10: 5/30 4/12");
    assert_problem("2 7.5\n30 0.125\n12 4\n", NULL, NULL, "75000: 1250/30 40000/12");
    assert_problem("2 7.5\n30 5\n12 4\n", NULL, NULL, "7: 5/30 4/12");
    assert_problem("2\n1 30 5\n2 12 4\n10\n", "7", NULL, "7: 5/30 4/12");
    assert_problem("x;;;\nn 1;;;\nc 9;;;\nz 30;;;\ntime 0,00;;;\n1;30;5;1\n-----;;;\n;;;\n", NULL,
                   NULL, "9: 5/30");
}

static void names_are_unique_in_a_file(void **state G_GNUC_UNUSED) {
    g_autoptr(GString) bytes = g_string_new("{\"memory\": [], \"runtime\": []}\n"
                                            "[{\"memory\": [], \"runtimes\": [], \"name\": "
                                            "\"x-2\"}, {\"memory\": [], \"runtime\": []}]");
    g_autofree char *text = describe(bytes, "x.json", "0", NULL);
    assert_string_equal(text, "x 0:\nx-2 0:\nx-3 0:");
}

#define RECORD "V0101 12:00:00.0 1 x.py:1] {\"artifact\": {\"name\": "

static void faults_are_named_with_their_line(void **state G_GNUC_UNUSED) {
    static const char *const cases[][2] = {
        {" \n", "file: the file is empty"},
        {"{\"memory\": [1],\n\"runtime\": [NaN]}", "line 2: bad JSON at column 15"},
        {"{\"memory\": [1],\n\"memory\": [1]}", "line 2: bad JSON at column 8: duplicate"},
        {"{\"memory\": [1], \"runtime\": [1", "cut short"},
        {"{\"memory\": [1], \"runtime\": [1]}\n\noops", "line 3: bad JSON"},
        {"{\"memory\": [1], \"runtime\": [\"1\"]}", "item 0 of \"runtime\" (\"1\") is text"},
        {"{\"memory\": [1, null], \"runtime\": [1, 1]}", "item 1 of \"memory\" (null) is not a"},
        {"{\"memory\": [1], \"runtime\": [1], \"bytes\": [0.5]}", "not a whole number of bytes"},
        {"{\"memory\": [1], \"runtime\": [1], \"names\": []}", "lengths must match"},
        {"{\"memory\": [1], \"runtime\": [1], \"max_memory\": -1}", "(-1) is negative"},
        {"{\"memory\": [1]}", "no \"runtime\" key"},
        {"{\"memory\": [1], \"runtime\": [1], \"random\": [1]}", "from 0 and below 1"},
        {"[]", "no \"memory\" key"},
        {"memory,speed\n1,2\n", "line 1: the header has no column named runtime"},
        {"weight,value,profit\n1,2,3\n", "line 1: two columns could be the runtime"},
        {"memory,runtime\n\n0,25,3\n", "line 3: '3' is in column 3"},
        {"memory,runtime,\n0,25,3\n", "line 2: '3' is in column 3"},
        {"memory,runtime\n1,2\n3\n", "line 3: the runtime is missing"},
        {"name,memory,runtime\n\"a\nb\",1,2\nc,-1,2\n", "line 4: the memory '-1' is negative"},
        {"memory,runtime\n#N/A,#N/A\n", "line 2: the memory '#N/A' is not a number"},
        {"memory,runtime\n1,\033[2J\n", "the runtime '?[2J' is not a number"},
        {"memory,runtime\n1,9223372036854775808\n", "is not a number"},
        {"memory;runtime\n1.024;3\n", "line 2: the memory '1.024' may have a decimal mark"},
        {"memory\truntime\n1,024\t3\n", "line 2: the memory '1,024' may have a decimal mark"},
        {"memory;runtime\n0,5;3\n0.5;3\n", "line 3: the memory '0.5' has '.' as its decimal mark"},
        {"name,memory,runtime\n\"a,1,2\nb,1,2\n", "line 2: a quote is never closed"},
        {"name,memory,runtime\n\"a,1,2\n\"b,1,2\n", "line 2: a stray quote"},
        {"name,memory,runtime\na,1,2\nTotal,4,7\n", "line 3: this looks like a row of totals"},
        {"name,memory,runtime\na,1,2\nb,1,1\nTotal,2,3\nMean,5,2\n",
         "line 5: this looks like a row of"},
        {"left\tright\n1\t10\n2\t3\n", "line 1: 'left?right' starts no known layout"},
        {"weight\n1\n10\n", "line 1: the header has no column named runtime"},
        {"memory,runtime\n1,2\n3,5\n2,2\n6,9\n", "line 5: this looks like a row of totals"},
        {"// note\n{\"memory\": []}", "JSON allows no comments"},
        {"x\nn 0\nc 9\n-----\nTotal\n", "line 5: Pisinger's layout expects a name"},
        {"1,10\n2,3\n", "starts no known layout"},
        {"3 10\n30 5\n12 4\n", "the file ends where the plain layout"},
        {"1 10\n30 5\n12 4\n",
         "line 3: the plain layout ('n capacity', then rows) expects no more"},
        {"1\n10\n30 -5\n", "line 3: the kplib layout"},
        {"2\n30 5 1 1\n10\n", "line 2: a file that starts with one number expects the capacity"},
        {"2\n0 30 5\n7 12 4\n10\n", "line 3: Jooken's layout"},
        {"1\n0 30 5\n", "expects a capacity"},
        {"x\nn 2\nc 9\n1,30,5,1\n2,12,4", "line 5: Pisinger's layout expects row 2 of 2"},
        {"x\nn 1\nc 9\n1,30,5,1\n2,12,4,0\n-----\n", "line 5: Pisinger's layout expects a name"},
        {RECORD "\"other\"}, \"frame_id\": 0}\n", "AOT_PARTITIONER_DEBUG=1"},
        {"\n" RECORD "\"min_cut_information\"}, \"frame_id\": 0}\n\t{\"Knap", "line 3: bad JSON"},
        {"2000001 10\n", "line 1: more items than the limit of 2000000"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_refused(cases[i][0], cases[i][1]);
    }
}

static void input_past_a_limit_is_refused(void **state G_GNUC_UNUSED) {
    static const struct {
        const char *start, *repeated;
        int times;
        const char *message;
    } cases[] = {
        {"{\"memory\":", "[", MAX_JSON_DEPTH, "more levels of nesting than the limit of 64"},
        {"{\"memory\":[", "0,", MAX_ITEMS, "more items than the limit"},
        {"{\"memory\":[", "{},", MAX_JSON_CONTAINERS, "more arrays and objects than the limit"},
        {"memory,runtime\n", ",", MAX_ROW_BYTES + 1, "line 2: the row is longer than the limit"},
        {"", "x\nn 0\nc 0\n", MAX_INSTANCES + 1, "more instances than the limit"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GString) text = g_string_new(cases[i].start);
        for (int time = 0; time < cases[i].times; time++) {
            g_string_append(text, cases[i].repeated);
        }
        g_autoptr(GError) error = NULL;
        assert_null(instances_parse("file", text, read_any, &error));
        assert_says(error, cases[i].message);
    }
}

static void files_that_are_not_text_are_refused(void **state G_GNUC_UNUSED) {
    g_autofree char *path = NULL;
    int descriptor = g_file_open_tmp(NULL, &path, NULL);
    const struct {
        const char *path;
        off_t size;
        const char *message;
    } cases[] = {{path, 10, "not text"},
                 {path, MAX_FILE_BYTES + 1, "larger than the limit of 256 MB"},
                 {DATA, 0, "Is a directory"},
                 {DATA "absent", 0, "absent: No such file"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_int_equal(ftruncate(descriptor, cases[i].size), 0);
        g_autoptr(GError) error = NULL;
        assert_null(instances_read(cases[i].path, &error));
        assert_says(error, cases[i].message);
    }
    close(descriptor);
    g_unlink(path);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_layout_reads_however_it_was_saved),
        cmocka_unit_test(dumps_give_names_and_bytes),
        cmocka_unit_test(tables_read_as_people_save_them),
        cmocka_unit_test(public_layouts_allow_titles_and_reals),
        cmocka_unit_test(names_are_unique_in_a_file),
        cmocka_unit_test(faults_are_named_with_their_line),
        cmocka_unit_test(input_past_a_limit_is_refused),
        cmocka_unit_test(files_that_are_not_text_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
