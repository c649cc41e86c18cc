#include "base/text.h"
#include "table/formats.h"

static void print_field(const char *raw, FILE *stream)
{
    autofree char *text = text_printable(raw);
    /* A spreadsheet would run these as formulas. It also splits on semicolons in some locales. */
    char first = text[strspn(text, " ")];
    bool formula = first && strchr("=+-@", first);
    if (!formula && !strpbrk(text, "\",;")) {
        fputs(text, stream);
        return;
    }
    fputs(formula ? "\"'" : "\"", stream);
    for (const char *at = text; *at; at++) {
        if (*at == '"')
            putc('"', stream);
        putc(*at, stream);
    }
    putc('"', stream);
}

static void print_heading(const struct column *column, FILE *stream)
{
    autofree char *name =
        column->group ? xformat("%s.%s", column->group, column->key) : xstrdup(column->key);
    print_field(name, stream);
}

void print_csv_table(const struct table *table, FILE *stream)
{
    for (size_t number = 0; number <= table_rows(table); number++) {
        const char *comma = "";
        for (size_t i = 0; i < table->columns.count; i++) {
            if (!table->columns.items[i].key)
                continue;
            fputs(comma, stream);
            comma = ",";
            if (!number)
                print_heading(&table->columns.items[i], stream);
            else if (table_cell(table, number - 1, i)->kind == CELL_TEXT)
                print_field(table_cell(table, number - 1, i)->text, stream);
            else
                fputs(cell_plain(table_cell(table, number - 1, i)).text, stream);
        }
        putc('\n', stream);
    }
}
