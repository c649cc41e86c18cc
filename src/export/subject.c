#include "export/subject.h"

#include "analysis/name.h"
#include "base/text.h"

#include <ctype.h>

void caption_free(struct caption *caption)
{
    free(caption->title);
    strings_free(&caption->facts);
    strings_free(&caption->warnings);
}

void dumps_free(struct dumps *dumps)
{
    vec_each(dump, &dumps->list) {
        free(dump->reason);
        free(dump->process);
    }
    vec_free(&dumps->list);
}

static int by_name(const void *a, const void *b)
{
    return node_compare(*(const struct node *const *)a, *(const struct node *const *)b);
}

void subject_number(struct subject *subject)
{
    const struct graph *graph = subject->graph;
    vec_each(node, &graph->nodes)
        vec_push(&subject->functions, node);
    vec_sort(&subject->functions, by_name);
    subject->numbers = xcalloc(graph->nodes.count, sizeof *subject->numbers);
    vec_each(function, &subject->functions) {
        subject->numbers[*function - graph->nodes.items] = (uint32_t)subject->names.count;
        strings_take(&subject->names,
                     text_printable(*(*function)->name ? (*function)->name : "???"));
    }
}

void subject_free(struct subject *subject)
{
    vec_free(&subject->events);
    caption_free(&subject->caption);
    dumps_free(&subject->dumps);
    vec_free(&subject->functions);
    strings_free(&subject->names);
    free(subject->numbers);
}

void subject_stacks(const struct subject *subject, struct frames *frames, struct stack_plan plan)
{
    plan.events = subject->events.items;
    stacks_of_graph(frames, subject->graph, subject->numbers, &plan);
}

char *label_of(const char *name, size_t width)
{
    /* Cut short, all addresses would look alike for their zeros. */
    const char *digits = name_is_unknown(name) ? text_after(name, "0x") : NULL;
    while (digits && *digits == '0' && isxdigit((unsigned char)digits[1]))
        digits++;
    autofree char *address = digits ? xformat("0x%s", digits) : NULL;
    return name_shorten(address ? address : name, width);
}
