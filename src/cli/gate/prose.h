/* Sentences and tables for people, as plain text or as Markdown. All text is made harmless here. */
#pragma once

#include "compare/blame.h"
#include "table/table.h"

struct prose {
    FILE *stream;
    /* TABLE_TEXT or TABLE_MARKDOWN. */
    enum table_format format;
    bool begun;
};

/* Each begins a block, which an empty line sets off from the one before. */
void prose_heading(struct prose *prose, enum style style, const char *format, ...)
    PRINTF_LIKE(3, 4);
void prose_paragraph(struct prose *prose, enum style style, const char *format, ...)
    PRINTF_LIKE(3, 4);
void prose_table(struct prose *prose, const struct table *table);
/* The first `most` culprits, numbered, each with its reason and its call path. */
void prose_culprits(struct prose *prose, const struct comparison *comparison, size_t event,
                    const culprits *list, size_t most);

/* A count as people read it: for one request where the comparison has requests. */
struct number_text format_count(const struct comparison *comparison, enum side side, amount count,
                                enum column_type type);
void table_count(struct table *table, const struct comparison *comparison, enum side side,
                 amount count);
/* Four columns, and their cells: before, after, the change, and that in percent. */
void table_change_columns(struct table *table);
void table_change(struct table *table, const struct comparison *comparison, struct change change);
/* "codec.c, server", or less where something is unknown. A new string. */
char *function_place(const char *file, const char *object);
