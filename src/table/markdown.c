#include "base/buffer.h"
#include "base/text.h"
#include "table/formats.h"

#include <ctype.h>

char *markdown_text(const char *raw)
{
    autofree char *text = text_printable(raw);
    struct buffer out = {0};
    for (const char *at = text; *at; at++) {
        bool inside_word = *at == '_' && at > text && isalnum((unsigned char)at[-1]) &&
                           isalnum((unsigned char)at[1]);
        /* Entities, because not every dialect lets a backslash escape these. */
        if (strchr("<>&|@$~", *at) || text_after(at, "://"))
            buffer_format(&out, "&#%d;", *at);
        else if (strchr("\\`*_[]#!", *at) && !inside_word)
            buffer_format(&out, "\\%c", *at);
        else
            buffer_add_byte(&out, *at);
    }
    return buffer_take(&out);
}

static void print_cell(const char *raw, FILE *stream)
{
    autofree char *text = markdown_text(raw);
    fprintf(stream, "| %s ", text);
}

void print_markdown_table(const struct table *table, FILE *stream)
{
    vec_each(column, &table->columns)
        if (column->title)
            print_cell(column->title, stream);
    fputs("|\n", stream);
    vec_each(column, &table->columns)
        if (column->title)
            fputs(column->type == COLUMN_TEXT ? "|:---" : "|---:", stream);
    fputs("|\n", stream);
    for (size_t row = 0; row < table_rows(table); row++) {
        for (size_t i = 0; i < table->columns.count; i++) {
            const struct column *column = &table->columns.items[i];
            autofree char *text = cell_display(table_cell(table, row, i), column->type);
            if (column->title)
                print_cell(text, stream);
        }
        fputs("|\n", stream);
    }
}
