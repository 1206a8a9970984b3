#include "generators/quantity.h"
#include "samples.h"

#define HEAD "name,memory (MiB),runtime\n"
#define LAYERS "a,448.5,3.2\nb,1200.3,1.1\nc,96.2,1.3\nd,300.1,2.4\n"

static void assert_count(const char *file, size_t count) {
    g_autoptr(instance) source = parse_one(file);
    assert_int_equal(source->count, count);
}

static void sizes_are_exact_decimals(void **state G_GNUC_UNUSED) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int trial = 0; trial < 2000; trial++) {
        int64_t whole = g_rand_int_range(random, 0, 9000000), bytes = 0;
        int part = g_rand_int_range(random, 0, 1000);
        g_autofree char *text =
            g_strdup_printf("%d.%03d%s", (int)whole, part, trial % 2 ? "TB" : " gib");
        assert_true(bytes_parse(text, &bytes, NULL));
        int64_t thousandths = 1000 * whole + part;
        assert_int_equal(bytes, trial % 2 ? thousandths * 1000000000
                                          : (int64_t)(((__int128)thousandths << 30) / 1000));
    }
    assert_problem("memory (MB),runtime\n4100,30\n", "4.1GB", NULL, "4100000000: 4100000000/30");
    assert_problem("memory (GB),runtime\n4.1,30\n", "41e-1GB", "exact",
                   "4100000000: 4100000000/30");
    assert_problem("bytes,runtime\n2,1\n", "9007199254740993B", NULL, "9007199254740993: 2/1");
    assert_problem("bytes,runtime\n2,1\n", "9.007199254740993e15", NULL, "9007199254740993: 2/1");
    assert_problem(HEAD "a,0.1,30\nb,0.2,5\n", "0.3", "exact", "3: 1/30 2/5");
    assert_problem(HEAD "a,0.1,30\nb,0.2,5\n", "0.3MiB", "exact", "3: 1/30 2/5");
    assert_problem(HEAD "a,0.1,30\nb,0.2,5\n", "314572B", "exact", "2: 1/30 2/5");
    assert_problem("memory (KiB),runtime\n0.1,30\n", "0.3KiB", NULL, "3000: 1000/30");
    static const char *const wrong[] = {"",    "GB",    "-1GB",      "0x10",
                                        "1ms", "1e400", "9300000TB", "1,5GB"};
    for (size_t i = 0; i < G_N_ELEMENTS(wrong); i++) {
        assert_false(bytes_parse(wrong[i], &(int64_t){0}, NULL));
    }
}

static void titles_and_units_take_many_forms(void **state G_GNUC_UNUSED) {
    static const char *const tables[] = {
        "name,memory,runtime\na,12 MB,3 ms\nb,4.1 GB,1.2 s\n",
        "memory (MB);time [ms]\n12;3000 \u00B5s\n4,1GB;1200\n",
        "layer,size (MB),time (ms)\na,12,3\nb,4100,1200\n",
        "batch size,Activations in MB,recompute_ms\n8,12,3\n8,4100,1200\n",
        "size,bytes,Run time\n2x3,12000000,3\n4x5,4100000000,1200\n",
        "sizeMB\tGFLOPs\n12\t3\n4 100\t1200\n",
        "memory (MB),runtime\n12,3\n\"4,100\",\"1,200\"\n",
        "bytes\truntime\n12.000.000\t3\n4.100.000.000\t1.200\n",
        "A, B\n\n| **Memory** (MB) | Time |\n|:--|-:|\n| 12 | 3 |\n| 4100 | 1200 |\n",
        "```csv\nMemory (M B),time/ms\n12,3\n4100,1200\n```\n",
        "+---+---+\n| mem_mb | time |\n+===+===+\n| 12 | 3 |\n+---+---+\n| 4100 | 1200 |\n",
        "memory (MB),runtime,calls\n12,3,1\n4100,1200,\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        assert_problem(tables[i], "5GB", NULL, "5000000000: 12000000/3 4100000000/1200");
    }
    assert_refused("memory,runtime\n12 MB,3\n15,4\n", "line 3: the memory '15' has no unit");
    assert_refused("memory,runtime\n12 ms,3\n", "line 2: the memory '12 ms' has a unit that");
    assert_refused("memory,runtime\n1,3 ms\n1,3 GFLOP\n",
                   "line 3: the runtime '3 GFLOP' has a unit");
    assert_refused("a (MB),b (MB),time\n1,2,3\n", "two columns could be the memory");
    assert_refused("weights,values,capacity\n[7 12 5],[20 31 11],21\n", "'[7 12 5]' is a list");
    assert_refused("weights,values\n[7, 12],[20, 31]\n", "'[7' is a list");
}

static void grouped_numbers_are_never_too_small(void **state G_GNUC_UNUSED) {
    static const char *const unclear[] = {
        "memory (MiB);runtime\n1,200;30\n448;12\n", "memory (MiB);runtime\n1,200;3,5\n448;12\n",
        "memory (MiB)\truntime\n1.200\t30\n", "memory (MiB),runtime\n1.200,30\n448,12\n",
        "memory|runtime\n1|1.200\n"};
    for (size_t i = 0; i < G_N_ELEMENTS(unclear); i++) {
        assert_refused(unclear[i], "and so be 1.2 or 1200");
    }
    assert_refused("bytes\truntime\n1.000\t30\n448\t12\n", "and so be 1 or 1000");
    assert_refused("bytes,runtime\n1.000,3.5\n", "and so be 1 or 1000");
    assert_problem("bytes\truntime\n1.000\t30\n2.048\t12\n", "9", NULL, "9: 1000/30 2048/12");
    assert_problem("memory,runtime\n1.125,30\n448,12\n", "9", "exact", "9000: 1125/30 448000/12");
    static const char *const split[] = {"a,1,200,30\nb,448,12,\n", "a,1,200,30\nc,2,048,50\n",
                                        "a,1,200,30,\n", "a,5,1,200\nb,4,12,ok\n"};
    for (size_t i = 0; i < G_N_ELEMENTS(split); i++) {
        g_autofree char *file = g_strconcat("name,memory,runtime,note\n", split[i], NULL);
        assert_refused(file, "line 2: a thousands separator seems to split");
    }
    assert_count("name,memory,runtime,calls\na,1,200,30\nb,448,12,7\nc,3,4,\n", 3);
}

static void summaries_never_become_items(void **state G_GNUC_UNUSED) {
    assert_count(HEAD LAYERS "Sum,2045.1,8.1\n", 4);
    assert_count(HEAD LAYERS "Total (4 layers),2045.2,8.0\n", 4);
    assert_count(HEAD LAYERS "Sum,2045.1,8.0\nAverage,511.275,2.0\n", 4);
    assert_count(HEAD LAYERS "Mittelwert,511,2\n", 4);
    assert_count(HEAD LAYERS "Subtotal,2045.1,8\ne,1,2\nf,3,5\nSubtotal,4,7\nGrand total,2049,15\n",
                 6);
    assert_count(HEAD "a,1,2\nb,3,5\nSubtotal,4,7\nc,9,9\nSubtotal,9,9\nTotal,13,16\n", 3);
    assert_count("group," HEAD "x,a,1,2\nx,b,3,5\nTotal,2 layers,4,7\n", 2);
    assert_count("name,dtype,memory,runtime\na,f32,1,2\nb,f32,3,5\n,f32,4,7\n", 2);
    assert_count("group," HEAD ",a,1,2\n,b,3,5\nTOTAL:,,4,7\n", 2);
    static const char *const summaries[] = {"sum,2045,8\n",
                                            "All layers,2045,8\n",
                                            "Layer average,511.3,2.0\n",
                                            "Mean value,511.3,2.0\n",
                                            "GRAND_TOTAL,2045,8\n",
                                            "-,2045,8\n",
                                            "Total,2045,2.0\n",
                                            "Total GPU use,2045,8\n",
                                            "mean,511.3,2.0\n",
                                            ",511.3,2.0\n",
                                            ",2045.1,8.0\nAverage per layer,511.3,2.0\n"};
    for (size_t i = 0; i < G_N_ELEMENTS(summaries); i++) {
        g_autofree char *file = g_strconcat(HEAD LAYERS, summaries[i], NULL);
        assert_count(file, 4);
    }
    assert_refused(HEAD LAYERS "Total,9,9\n", "line 6: this looks like a row of totals");
    assert_refused("weight,value\n1,2\n3,5\n9,1\n13,8\n",
                   "line 5: this looks like a row of totals");
    assert_refused(HEAD LAYERS "Sum,2100,9.5\n", "line 6: this looks like a row of totals");
    assert_refused(HEAD "a,1,2\nTotal,1,2\n", "line 3: this looks like a row of totals");
    assert_refused(HEAD "Total,2045.1,8.0\n" LAYERS, "line 2: this looks like a row of totals");
    assert_refused(HEAD "Sum,2045.1,8.0\n" LAYERS, "comes before the items");
}

static void items_that_resemble_summaries_stay(void **state G_GNUC_UNUSED) {
    assert_count(HEAD LAYERS "sum,4,1\nAvg pool,9,2\ntotal_loss,1,1\nMax pool 2,3,3\nmean,8,1\n",
                 9);
    assert_count(HEAD "Add,16,2\nTotal Variation,5,1\nMatMul,32,9\nSum,4,1\n", 4);
    assert_count(HEAD "Add,16,2\nSum,16,2\nMatMul,32,9\n", 3);
    assert_count(HEAD "Add,16,2\nMul,16,2\nMean,16,2\nsum,1,1\n", 4);
    assert_count(HEAD "Conv,16,20\nMax,4,2\nMin,4,2\nCount,1,1\nMedian,3,3\n", 5);
    assert_count(HEAD "q_proj,16,4\nk_proj,4,1\nv_proj,4,1\nqkv_fused,24,6\n", 4);
    assert_count(HEAD "a,1,2\nb,3,5\ntotal_loss,4,7\nmodel.total,8,14\n", 4);
    assert_count(HEAD "mean,4,1\nmean_1,4,1\nmean_2,4,1\nmean_3,4,1\n", 4);
    assert_count(HEAD "q,1024,9\nk,1024,9\nv,1024,9\no,1024,9\nup,4096,36\ndown,1024,36\n", 6);
    assert_count("weight,value\n1,1\n2,2\n4,4\n8,8\n16,16\n32,32\n64,64\n", 7);
    assert_count("weight,value\n10,20\n30,40\n50,60\n20,30\n40,50\n30,41\n", 6);
}

/* The figures are summed before they are rounded, as a spreadsheet does. */
static void rounded_totals_are_found(void **state G_GNUC_UNUSED) {
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int trial = 0; trial < 500; trial++) {
        int count = g_rand_int_range(random, 3, 30), places = trial % 3;
        g_autoptr(GString) file = g_string_new(HEAD);
        double sums[2] = {0};
        for (int i = 0; i < count; i++) {
            double memory = g_rand_double_range(random, 1, 900),
                   runtime = g_rand_double_range(random, 10, 90);
            g_string_append_printf(file, "l%d,%.*f,%.*f\n", i, places, memory, places, runtime);
            sums[0] += memory;
            sums[1] += runtime;
        }
        assert_count(file->str, (size_t)count);
        double share = trial % 2 ? 1 : count;
        g_string_append_printf(file, "%s,%.*f,%.*f\n", trial % 2 ? "Total" : "Average", places,
                               sums[0] / share, places, sums[1] / share);
        assert_count(file->str, (size_t)count);
    }
}

static void a_column_of_counts_is_not_ignored(void **state G_GNUC_UNUSED) {
    static const char *const titles[] = {
        "count",       "Qty", "Quantity (pcs)", "num_layers",   "Number of copies",
        "layer count", "n",   "# layers",       "repeat_count", "Stück"};
    for (size_t i = 0; i < G_N_ELEMENTS(titles); i++) {
        g_autofree char *head = g_strdup_printf("name,%s,memory,runtime\na,1,2,3\n", titles[i]);
        g_autofree char *copies = g_strconcat(head, "b,4,5,6\n", NULL);
        g_autofree char *single = g_strconcat(head, "b,1,5,6\nTotal,2,7,9\n", NULL);
        g_autofree char *message = g_strdup_printf("line 3: the column '%s' says '4'", titles[i]);
        assert_refused(copies, message);
        assert_count(single, 2);
    }
    assert_refused("count,copies,memory,runtime\n4,1,2,3\n", "the column 'count'");
    assert_count("number,memory,runtime\n1,2,3\n2,5,6\n3,1,1\n", 3);
    assert_count("name,param_count,memory,runtime\na,900,2,3\n", 1);
}

static void a_row_that_is_wider_than_another_is_not_misread(void **state G_GNUC_UNUSED) {
    static const char *const pushed[] = {"a,448,900,1\nb,1,200,5,1\n", "a,448,9,1\nb,1,5,5,1\n",
                                         "a,448,9,gemm\nb,1,200,5,gemm\n",
                                         "a,448,90,1,\nb,1,200,5,1\n"};
    for (size_t i = 0; i < G_N_ELEMENTS(pushed); i++) {
        g_autofree char *file = g_strconcat("name,memory,runtime,kind,note\n", pushed[i], NULL);
        assert_refused(file, "line 3: ");
    }
    assert_count("name,memory,runtime,calls,note\na,448,90,1,slow\nb,300,80,1\n", 2);
    assert_count("name,memory,runtime,calls\na,448,90,1\nb,300,80,1\nTotal,748,170\n", 2);
}

static void a_capacity_may_come_last_and_a_solution_after_it(void **state G_GNUC_UNUSED) {
    static const char *const files[] = {"2\n9\n31 12\n18 7\n0 1\n", "2\n31 12\n18 7\n9\n",
                                        "2\n31 12\n18 7\n9\n0 1\n"};
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        assert_problem(files[i], NULL, NULL, "9: 12/31 7/18");
    }
    assert_refused("2\n31 12\n18 7\n", "the file ends where the layout with the capacity last");
    assert_refused("1\n\n 2 1 75\n 40 75\n 9 21\n 25\n", "OR-Library");
}

static void public_layouts_name_a_wrong_order(void **state G_GNUC_UNUSED) {
    static const char *const swapped[] = {"# columns: weight value\n1 11\n6 410\n",
                                          "Each row: size, then its profit\n1\n11\n6 410\n",
                                          "1 11\n# w_i v_i\n6 410\n"};
    for (size_t i = 0; i < G_N_ELEMENTS(swapped); i++) {
        assert_refused(swapped[i], "puts the weight before the profit");
    }
    assert_problem("# n W\n# value weight\n1 11\n410 6\n", NULL, NULL, "11: 6/410");
    assert_refused("40 3\n17 12\n29 25\n14 15\n", "line 1: the capacity seems to come before");
    assert_refused("4000000\n1\n17 12\n", "line 1: the capacity seems to come before");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sizes_are_exact_decimals),
        cmocka_unit_test(titles_and_units_take_many_forms),
        cmocka_unit_test(grouped_numbers_are_never_too_small),
        cmocka_unit_test(summaries_never_become_items),
        cmocka_unit_test(items_that_resemble_summaries_stay),
        cmocka_unit_test(rounded_totals_are_found),
        cmocka_unit_test(a_column_of_counts_is_not_ignored),
        cmocka_unit_test(a_row_that_is_wider_than_another_is_not_misread),
        cmocka_unit_test(a_capacity_may_come_last_and_a_solution_after_it),
        cmocka_unit_test(public_layouts_name_a_wrong_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
