#include "table/table.h"

#include <setjmp.h>
#include <stdarg.h>

/* cmocka has a macro of this name too. */
#undef fail
#include <cmocka.h>

static struct table sample(void)
{
    struct table table = {0};
    table_column(&table, (struct column){"Ir", "Ir", "self", .type = COLUMN_COUNT});
    table_column(&table, (struct column){"Change", "delta", .type = COLUMN_DELTA});
    table_column(&table, (struct column){"Name", "name", .shorten = text_cut_end});
    table_column(&table, (struct column){"Share", .type = COLUMN_PERCENT, .minor = true});
    table_integer(&table, UINT64_MAX);
    table_integer(&table, 1200);
    table_text(&table, "漢字");
    table_real(&table, 12.5);
    table_blank(&table);
    table_integer(&table, -3);
    table_text(&table, "=a|\"b\"\033, and more");
    table_real(&table, 100);
    return table;
}

static void assert_printed(enum table_format format, const char *columns, const char *wanted)
{
    autotable struct table table = sample();
    autofree char *text = NULL;
    size_t length;
    FILE *stream = open_memstream(&text, &length);
    setenv("COLUMNS", columns, 1);
    table_print(&table, format, stream);
    fclose(stream);
    assert_string_equal(text, wanted);
}

static void text_is_aligned_by_cells(void **state)
{
    (void)state;
    assert_printed(TABLE_TEXT, "",
                   "                        Ir  Change  Name                    Share\n"
                   "18,446,744,073,709,551,615  +1,200  漢字                   12.50%\n"
                   "                                -3  =a|\"b\"\\x1b, and more  100.00%\n");
}

static void text_gives_way_on_a_narrow_terminal(void **state)
{
    (void)state;
    assert_printed(TABLE_TEXT, "50",
                   "                        Ir  Change  Name\n"
                   "18,446,744,073,709,551,615  +1,200  漢字\n"
                   "                                -3  =a|\"b\"\\x1b,...\n");
}

static void csv_and_markdown_keep_names_as_text(void **state)
{
    (void)state;
    assert_printed(TABLE_CSV, "",
                   "self.Ir,delta,name\n18446744073709551615,1200,漢字\n"
                   ",-3,\"'=a|\"\"b\"\"\\x1b, and more\"\n");
    autofree char *text = markdown_text("__a_b <i>|[x](http://y) @z");
    assert_string_equal(text, "\\_\\_a_b &#60;i&#62;&#124;\\[x\\](http&#58;//y) &#64;z");
}

static void json_is_exact(void **state)
{
    (void)state;
    assert_printed(TABLE_JSON, "",
                   "[\n    {\"self\": {\"Ir\": 18446744073709551615}, \"delta\": 1200, "
                   "\"name\": \"\\u6F22\\u5B57\"},\n    {\"self\": {\"Ir\": null}, \"delta\": -3, "
                   "\"name\": \"=a|\\\"b\\\"\\u001B, and more\"}\n  ]");
    autotable struct table table = sample();
    autojson json_t *rows = table_json(&table);
    assert_string_equal(json_get_text(json_object_get(json_array_get(rows, 0), "self"), "Ir"),
                        "18446744073709551615");
    assert_int_equal(json_get_integer(json_array_get(rows, 1), "delta"), -3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_is_aligned_by_cells),
        cmocka_unit_test(text_gives_way_on_a_narrow_terminal),
        cmocka_unit_test(csv_and_markdown_keep_names_as_text),
        cmocka_unit_test(json_is_exact),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
