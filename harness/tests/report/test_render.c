#include "harness/base/escape.h"
#include "harness/base/files.h"
#include "harness/render/format.h"
#include "harness/render/table.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static void numbers_get_three_digits_and_a_unit(void **state G_GNUC_UNUSED) {
    const struct {
        formatted actual;
        const char *expected;
    } cases[] = {
        {format_count(-1234567), "-1,234,567"},
        {format_count(INT64_MAX), "9,223,372,036,854,775,807"},
        {format_number(2.92e9), "2.92e9"},
        {format_number(1e-5), "1e-5"},
        {format_number(999.7), "1,000"},
        {format_number(-0.0), "0"},
        {format_seconds(0.0123456), "12.3 ms"},
        {format_seconds(0.9999), "1 s"},
        {format_seconds(4000), "4,000 s"},
        {format_seconds(NAN), "-"},
        {format_bytes(58.4e9), "58.4 GB"},
        {format_binary(0x1p36), "64 GiB"},
        {format_percent(0.074), "7.4%"},
        {format_percent(-1.41), "-141%"},
        {format_percent(3e-9), "3e-7%"},
        {format_change(0.05), "+5.0%"},
        {format_unrounded(0.1 + 0.2), "0.30000000000000004"},
        {format_unrounded(0.0002), "0.0002"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_string_equal(cases[i].actual.text, cases[i].expected);
    }
}

static void text_stays_text(void **state G_GNUC_UNUSED) {
    const struct {
        void (*escape)(GString *out, const char *text);
        const char *text, *expected;
    } cases[] = {
        {escape_terminal, "a\nb\033[2J\302\233", "a b\\x1b[2J\\x9b"},
        {escape_terminal, "模型\xff", "模型\uFFFD"},
        {escape_html, "<script>\"&", "&lt;script&gt;&quot;&amp;"},
        {escape_markdown, "`a`|_b_\n<i>[c](d)", "\\`a\\`\\|\\_b\\_ &lt;i\\>\\[c\\](d)"},
        {escape_latex, "5%_\\input{x}--", "5\\%\\_\\textbackslash{}input\\{x\\}-{}-"},
        {escape_csv, "=1+1", "\"'=1+1\""},
        {escape_csv, "\t@a", "\"'\t@a\""},
        {escape_csv, "a,\"b\"\n模", "\"a,\"\"b\"\"\n模\""},
        {escape_csv, "", "\"\""},
        {escape_gnuplot, "`a`\"\\ 1#2", "\"\\140a\\140\\042\\134 1\\043\\062\""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GString) out = g_string_new(NULL);
        cases[i].escape(out, cases[i].text);
        assert_string_equal(out->str, cases[i].expected);
    }
}

static void file_names_cannot_leave_their_folder(void **state G_GNUC_UNUSED) {
    g_autofree char *stem = file_stem(2, "../Torch:dp/模型");
    assert_string_equal(stem, "2-torch-dp");
}

static void assert_written(table_format format, const char *expected) {
    g_autoptr(table) sheet = TABLE_NEW("sample", "Title", {"Name", UNIT_TEXT},
                                       {"Time", UNIT_SECONDS}, {"Value", UNIT_COUNT});
    table_text(sheet, "模型");
    table_interval(sheet, 0.00123456, 0.001, 0.002);
    table_mark(sheet, TONE_BAD, "wrong");
    table_count(sheet, 9007199254740993);
    table_text(sheet, "=b");
    table_text(sheet, "skipped");
    table_number(sheet, NAN);
    table_note(sheet, "Once.");
    table_note(sheet, "Once.");
    g_autofree char *text = table_write(sheet, format);
    if (!strstr(text, expected)) {
        fail_msg("no\n%s\nin\n%s", expected, text);
    }
}

static void the_terminal_lines_up_wide_characters(void **state G_GNUC_UNUSED) {
    assert_written(TABLE_TERMINAL, "Title\n"
                                   "Name                    Time                  Value\n"
                                   "模型  1.23 ms [1, 2] (wrong)  9,007,199,254,740,993\n"
                                   "=b                   skipped                      -\n"
                                   "Once.\n");
    assert_written(TABLE_TERMINAL_COLOUR, "\033[31m1.23 ms [1, 2] (wrong)\033[0m");
}

static void csv_keeps_numbers_unrounded_and_apart_from_words(void **state G_GNUC_UNUSED) {
    assert_written(TABLE_CSV,
                   "\"Name\",\"Time (s)\",\"Time low\",\"Time high\",\"Time note\",\"Value\"\n"
                   "\"模型\",0.00123456,0.001,0.002,\"wrong\",9007199254740993\n"
                   "\"'=b\",,,,\"skipped\",\n");
}

static void every_format_keeps_a_mark(void **state G_GNUC_UNUSED) {
    assert_written(TABLE_MARKDOWN, "| 模型 | 1.23 ms \\[1, 2\\] (wrong) |");
    assert_written(TABLE_LATEX, "1.23~ms\\\\ {[}1, 2{]}\\\\ (wrong)\\strut} &");
    assert_written(
        TABLE_HTML,
        "bad\" data-heading=\"Time\">1.23 ms <small>[1, 2]</small> <small>(wrong)</small></td>");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_get_three_digits_and_a_unit),
        cmocka_unit_test(text_stays_text),
        cmocka_unit_test(file_names_cannot_leave_their_folder),
        cmocka_unit_test(the_terminal_lines_up_wide_characters),
        cmocka_unit_test(csv_keeps_numbers_unrounded_and_apart_from_words),
        cmocka_unit_test(every_format_keeps_a_mark),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
