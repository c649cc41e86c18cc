/* The lines that have costs, and the source around them. No other source enters the page. */
#include "analysis/source.h"
#include "base/terminal.h"
#include "base/text.h"
#include "export/emit.h"
#include "export/page.h"

#include <sys/param.h>

enum {
    /* page/source.js shows as many. */
    CONTEXT_LINES = 4,
    LINE_WIDTH_MAX = 240,
};

enum {
    NOT_LOOKED_FOR,
    FOUND,
    MISSING
};

static bool has_source(struct page *page, uint32_t file)
{
    while (page->has_source.count <= file)
        vec_push(&page->has_source, NOT_LOOKED_FOR);
    if (page->has_source.items[file] == NOT_LOOKED_FOR) {
        autosource struct source source = {0};
        bool found = source_read(&source, page->files.texts.items[file], page->source.directories);
        page->has_source.items[file] = found ? FOUND : MISSING;
    }
    return page->has_source.items[file] == FOUND;
}

bool page_finds_source(struct page *page)
{
    for (uint32_t file = 0; page->source.wanted && file < page->files.texts.count; file++)
        if (has_source(page, file))
            return true;
    return false;
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* Files get their numbers in sorted order, so that equal profiles give equal pages. */
static void number_files(struct page *page, const struct line_costs *costs)
{
    VEC(const char *) files = {0};
    vec_each(line, &costs->lines)
        if (line->line && (!files.count || files.items[files.count - 1] != line->file))
            vec_push(&files, line->file);
    vec_sort(&files, by_text);
    vec_each(file, &files)
        names_put_text(&page->files, *file);
    vec_free(&files);
}

void page_add_lines(struct page *page, struct page_view *view, const struct graph *graph,
                    const uint32_t *ids, const uint32_t *events)
{
    if (!page->source.wanted || graph->profile->detail < DETAIL_LINES)
        return;
    struct line_costs costs;
    line_costs_build(&costs, graph, false);
    number_files(page, &costs);
    vec_each(line, &costs.lines) {
        if (!line->line || ids[line->node] == NO_ROW)
            continue;
        uint32_t id = ids[line->node], file = names_put_text(&page->files, line->file);
        if (!has_source(page, file))
            continue;
        uint64_t keys[] = {id, file, line->line, 0, 0};
        page_copy_cost(page, page_list_add(&view->lines, keys), line->self, events);
        for (size_t i = 0; i < line->call_count; i++) {
            const struct line_call *call = &line->calls[i];
            keys[3] = ids[call->callee];
            keys[4] = call->calls;
            if (keys[3] != NO_ROW)
                page_copy_cost(page, page_list_add(&view->sites, keys), call->cost, events);
        }
    }
    line_costs_free(&costs);
}

struct costly_line {
    uint64_t file, line;
};

static int by_file_and_line(const void *left, const void *right)
{
    const struct costly_line *a = left, *b = right;
    if (a->file != b->file)
        return a->file < b->file ? -1 : 1;
    return (a->line > b->line) - (a->line < b->line);
}

static void write_line(FILE *stream, const struct source *source, uint64_t number)
{
    autofree char *text = source_printable(source->lines.items[number - 1]);
    autofree char *cut = text_cut_end(text, LINE_WIDTH_MAX);
    fprintf(stream, "\"%llu\":", (unsigned long long)number);
    emit_json_text(stream, cut);
}

/* `lines` are sorted, and of one file. */
static void write_source(const struct page *page, const struct costly_line *lines, size_t count)
{
    autosource struct source source = {0};
    source_read(&source, page->files.texts.items[lines->file], page->source.directories);
    bool newer = page->source.profiled && source.modified > page->source.profiled;
    fprintf(page->stream, "\n\"%u\":{\"newer\":%s,\"lines\":{", (unsigned)lines->file,
            newer ? "true" : "false");
    uint64_t next = 1;
    for (size_t i = 0, written = 0; i < count && lines[i].line <= source.lines.count; i++) {
        uint64_t line = lines[i].line, last = MIN(source.lines.count, line + CONTEXT_LINES);
        for (next = MAX(next, line - MIN(line, CONTEXT_LINES)); next <= last; next++) {
            emit_comma(page->stream, written++);
            write_line(page->stream, &source, next);
        }
    }
    fputs("}}", page->stream);
}

void page_write_sources(const struct page *page)
{
    if (!page->source.wanted) {
        fputs("null", page->stream);
        return;
    }
    size_t count = page->costly_lines.count;
    autofree struct costly_line *lines = xcalloc(count + 1, sizeof *lines);
    for (size_t i = 0; i < count; i++)
        memcpy(&lines[i], rows_key(&page->costly_lines, i), sizeof *lines);
    qsort(lines, count, sizeof *lines, by_file_and_line);
    fputs("{", page->stream);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && lines[end].file == lines[first].file)
            end++;
        emit_comma(page->stream, first);
        write_source(page, lines + first, end - first);
    }
    fputs("}", page->stream);
}
