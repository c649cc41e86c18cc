/* Rows are written directly: jansson has no integer above 2^63, and a tree of them is slow. */
#include "base/buffer.h"
#include "base/text.h"
#include "table/formats.h"

json_t *json_exact(__int128 value)
{
    if (value >= INT64_MIN && value <= INT64_MAX)
        return json_integer((json_int_t)value);
    return json_string(format_integer(value, COLUMN_ID).text);
}

static void add_string(struct buffer *out, const char *text)
{
    const char *at = text;
    while (*at >= ' ' && *at < 0x7f && *at != '"' && *at != '\\')
        at++;
    if (*at) {
        /* As ASCII, since JSON is also read on terminals, which obey C1 controls. */
        autojson json_t *string = json_text(text);
        autofree char *quoted = json_dumps(string, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
        for (at = quoted; *at; at++)
            buffer_add(out, *at == 0x7f ? "\\u007f" : at, *at == 0x7f ? 6 : 1);
        return;
    }
    buffer_add_byte(out, '"');
    buffer_add(out, text, (size_t)(at - text));
    buffer_add_byte(out, '"');
}

static bool same_group(const char *a, const char *b)
{
    return a && b ? text_equal(a, b) : a == b;
}

/* What stands before each column's value; the last entry closes the object. */
static strings punctuation(const struct table *table)
{
    strings before = {0};
    const char *group = NULL, *comma = "";
    struct buffer text = {0};
    buffer_add_byte(&text, '{');
    vec_each(column, &table->columns) {
        if (!column->key) {
            strings_add(&before, "");
            continue;
        }
        bool changes = !same_group(group, column->group);
        buffer_format(&text, "%s%s", changes && group ? "}" : "", comma);
        if (changes && column->group) {
            add_string(&text, column->group);
            buffer_add_text(&text, ": {");
        }
        add_string(&text, column->key);
        buffer_add_text(&text, ": ");
        strings_take(&before, buffer_take(&text));
        group = column->group;
        comma = ", ";
    }
    buffer_add_text(&text, group ? "}}" : "}");
    strings_take(&before, buffer_take(&text));
    return before;
}

static void add_object(struct buffer *out, const struct table *table, size_t row,
                       const strings *before, bool for_jansson)
{
    for (size_t i = 0; i < table->columns.count; i++) {
        if (!table->columns.items[i].key)
            continue;
        const struct cell *cell = table_cell(table, row, i);
        bool integer = cell->kind == CELL_INTEGER || cell->kind == CELL_NEGATIVE;
        buffer_add_text(out, before->items[i]);
        if (cell->kind == CELL_TEXT)
            add_string(out, cell->text);
        else if (for_jansson && integer && cell->magnitude > INT64_MAX)
            add_string(out, cell_plain(cell).text);
        else
            buffer_add_text(out, cell->kind == CELL_BLANK ? "null" : cell_plain(cell).text);
    }
    buffer_add_text(out, before->items[table->columns.count]);
}

void table_print_object(const struct table *table, size_t row, FILE *stream)
{
    autostrings strings before = punctuation(table);
    autobuffer struct buffer text = {0};
    add_object(&text, table, row, &before, false);
    fputs(text.data, stream);
}

void print_json_table(const struct table *table, FILE *stream)
{
    autostrings strings before = punctuation(table);
    autobuffer struct buffer text = {0};
    for (size_t row = 0; row < table_rows(table); row++) {
        buffer_clear(&text);
        buffer_add_text(&text, row ? ",\n    " : "[\n    ");
        add_object(&text, table, row, &before, false);
        fputs(text.data, stream);
    }
    fputs(table_rows(table) ? "\n  ]" : "[]", stream);
}

json_t *table_json(const struct table *table)
{
    autostrings strings before = punctuation(table);
    autobuffer struct buffer text = {0};
    json_t *array = json_array();
    for (size_t row = 0; row < table_rows(table); row++) {
        buffer_clear(&text);
        add_object(&text, table, row, &before, true);
        json_array_append_new(array, json_loadb(text.data, text.length, 0, NULL));
    }
    return array;
}
