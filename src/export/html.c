/* The page for one profile: the whole of it, and each of its dumps. */
#include "export/format.h"
#include "export/page.h"

static json_t *add_graph(struct page *page, const struct graph *graph, const uint32_t *events,
                         size_t sharers)
{
    autofree uint32_t *ids = xcalloc(graph->nodes.count, sizeof *ids);
    struct page_view view = page_view_new(page);
    page_copy_cost(page, page_list_add(&view.totals, NULL), graph->totals, events);
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const struct node *node = &graph->nodes.items[i];
        ids[i] = page_function(page, node->name, node->file, node->object);
        if (node_is_idle(graph, node))
            continue;
        uint64_t *cells = page_list_add(&view.functions, (uint64_t[]){ids[i], node->calls});
        page_copy_cost(page, cells, node->inclusive, events);
        page_copy_cost(page, cells + page->events.count, node->self, events);
    }
    vec_each(arc, &graph->arcs) {
        uint64_t keys[] = {ids[arc->caller], ids[arc->callee], arc->calls};
        if (arc->calls || !cost_is_zero(arc->cost, graph->events->count))
            page_copy_cost(page, page_list_add(&view.calls, keys), arc->cost, events);
    }
    page_add_lines(page, &view, graph, ids, events);
    struct stack_plan plan = {events, page->events.count, page_frame_budget(sharers), false};
    stacks_of_graph(&view.frames, graph, ids, &plan);
    return page_add_view(page, &view, sharers);
}

static bool add_dump(struct page *page, const struct subject *subject, size_t index,
                     struct error *error)
{
    const struct dump *dump = &subject->dumps.list.items[index];
    autoprofile struct profile profile = profile_new(subject->graph->profile->detail, true);
    autograph struct graph graph = {0};
    if (!subject->dumps.load(subject->dumps.context, dump, &profile, error) ||
        !graph_build(&graph, &profile, FOLD_FUNCTIONS, error))
        return false;
    uint32_t events[EVENTS_MAX];
    if (!page_find_events(page, graph.events, events))
        return fail(error, STATUS_BAD_INPUT, "a dump changed while it was being read");
    json_t *scope = add_graph(page, &graph, events, subject->dumps.list.count);
    json_object_set_new(scope, "reason", page_text(dump->reason));
    json_object_set_new(scope, "process", page_text(dump->process));
    json_array_append_new(page->dumps, scope);
    return true;
}

static bool write_html(const struct subject *subject, FILE *stream, strings *remarks,
                       struct error *error)
{
    (void)remarks;
    autopage struct page page;
    page_open(&page, stream, &subject->source);
    page.canonical = subject->canonical;
    for (size_t i = 0; i < subject->events.count; i++)
        page_add_event(&page, subject_event(subject, i)->name,
                       &subject->graph->profile->definitions);
    vec_each(function, &subject->functions)
        page_function(&page, (*function)->name, (*function)->file, (*function)->object);
    page.whole = add_graph(&page, subject->graph, subject->events.items, 1);
    for (size_t i = 0; i < subject->dumps.list.count; i++)
        if (!add_dump(&page, subject, i, error))
            return false;
    page_close(&page, &subject->caption, "");
    return true;
}

static bool is_page(const struct buffer *start)
{
    return strstr(start->data, "<meta name=\"generator\" content=\"cgctl\">");
}

const struct export_format html_format = {
    .name = "html",
    .endings = {".html", ".htm"},
    .opaque = true,
    .recognise = is_page,
    .write = write_html,
};
