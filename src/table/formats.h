/* Private to src/table: what the formats share. */
#pragma once

#include "table/table.h"

static inline const struct cell *table_cell(const struct table *table, size_t row, size_t column)
{
    return &table->cells.items[row * table->columns.count + column];
}

static inline __int128 cell_integer(const struct cell *cell)
{
    return cell->kind == CELL_NEGATIVE ? -(__int128)cell->magnitude : (__int128)cell->magnitude;
}

/* A new string for people, still raw. */
char *cell_display(const struct cell *cell, enum column_type type);
/* A cell that is no text, for programs. */
struct number_text cell_plain(const struct cell *cell);

void print_text_table(const struct table *table, FILE *stream);
void print_json_table(const struct table *table, FILE *stream);
void print_csv_table(const struct table *table, FILE *stream);
void print_markdown_table(const struct table *table, FILE *stream);
