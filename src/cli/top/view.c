#include "cli/top/view.h"

#include "analysis/name.h"
#include "base/file.h"
#include "base/text.h"

#include <sys/param.h>

const char *const order_names[ORDERS] = {"ticks", "now", "entries", "name"};

static int larger_first(uint64_t a, uint64_t b)
{
    return (a < b) - (a > b);
}

static int compare_findings(const void *left, const void *right, void *context)
{
    const struct finding *a = left, *b = right;
    enum order order = *(enum order *)context;
    int result = order == BY_NOW       ? larger_first(a->recent, b->recent)
                 : order == BY_ENTRIES ? larger_first(a->entries, b->entries)
                 : order == BY_NAME    ? strcmp(a->name, b->name)
                                       : 0;
    result = result ? result : larger_first(a->ticks, b->ticks);
    result = result ? result : larger_first(a->entries, b->entries);
    result = result ? result : strcmp(a->name, b->name);
    return result ? result : strcmp(a->object, b->object);
}

static void sort_findings(findings *list, enum order order)
{
    if (list->count)
        qsort_r(list->items, list->count, sizeof *list->items, compare_findings, &order);
}

static int busiest_first(const void *left, const void *right)
{
    const struct subject *const *a = left, *const *b = right;
    int result = larger_first((*a)->ticks, (*b)->ticks);
    return result ? result : target_pid(&(*a)->target) - target_pid(&(*b)->target);
}

static void take_process(struct view *view, const struct subject *subject, struct rows *entered)
{
    vec_push(&view->processes, subject);
    view->ticks += subject->ticks;
    view->blocked += subject->blocked;
    view->has_entries |= subject->counted;
    view->entries_are_bounds |= subject->instrumentation == INSTRUMENTATION_ON && subject->ticks &&
                                (!subject->counted || !subject->target.spool);
    const struct rows *calls = &subject->entries.calls;
    for (size_t row = 0; subject->counted && row < calls->count; row++) {
        const struct entry_key *key = rows_key(calls, row);
        *rows_values(entered, rows_put(entered, &key->callee)) += *rows_values(calls, row);
    }
}

/* Each count goes to one row, even where two functions share a name. */
static uint64_t claim_entries(struct rows *entered, struct spot spot)
{
    uint32_t row = rows_find(entered, &spot);
    if (row == NO_ROW)
        return 0;
    uint64_t count = *rows_values(entered, row);
    *rows_values(entered, row) = 0;
    return count;
}

static struct finding finding_at(const struct sampler *sampler, struct spot spot, uint64_t ticks)
{
    const struct locator *locator = &sampler->locator;
    return (struct finding){locator_text(locator, spot.name),
                            spot.object == NO_ROW ? "???" : locator_text(locator, spot.object),
                            ticks, 0, 0};
}

struct view view_take(const struct sampler *sampler, enum order order)
{
    struct view view = {.sampler = sampler};
    autorows struct rows entered = ROWS(struct spot, 1);
    vec_each(subject, &sampler->present)
        take_process(&view, subject, &entered);
    vec_each(subject, &sampler->departed)
        take_process(&view, subject, &entered);

    for (size_t row = 0; row < sampler->tally.count; row++) {
        struct spot spot = *(const struct spot *)rows_key(&sampler->tally, row);
        const uint64_t *counters = rows_values(&sampler->tally, row);
        if (counters[TALLY_BLOCKED])
            vec_push(&view.waits, finding_at(sampler, spot, counters[TALLY_BLOCKED]));
        if (!counters[TALLY_TICKS])
            continue;
        struct finding function = finding_at(sampler, spot, counters[TALLY_TICKS]);
        function.recent = counters[TALLY_RECENT];
        function.entries = claim_entries(&entered, spot) +
                           claim_entries(&entered, (struct spot){spot.name, NO_ROW});
        view.recent += function.recent;
        vec_push(&view.functions, function);
    }
    for (size_t row = 0; order == BY_ENTRIES && row < entered.count; row++) {
        struct finding function =
            finding_at(sampler, *(const struct spot *)rows_key(&entered, row), 0);
        function.entries = *rows_values(&entered, row);
        if (function.entries)
            vec_push(&view.functions, function);
    }
    sort_findings(&view.functions, order);
    sort_findings(&view.waits, BY_TICKS);
    vec_sort(&view.processes, busiest_first);
    return view;
}

void view_free(struct view *view)
{
    vec_free(&view->functions);
    vec_free(&view->waits);
    vec_free(&view->processes);
}

static size_t end_of(struct excerpt excerpt, size_t count)
{
    return excerpt.count < count ? MIN(excerpt.first + excerpt.count, count) : count;
}

static void add_share(struct table *table, uint64_t part, uint64_t whole)
{
    table_real(table, 100.0 * (double)part / (double)whole);
}

static void add_name_columns(struct table *table, const char *title)
{
    table_column(table, (struct column){title, "name", .shorten = name_shorten});
    table_column(table, (struct column){"Object", .shorten = text_cut_end, .minor = true});
    table_column(table, (struct column){NULL, "object", .type = COLUMN_TEXT});
}

static void add_names(struct table *table, const struct finding *finding, size_t width)
{
    autofree char *printable = width ? text_printable(finding->name) : NULL;
    autofree char *shortened = width ? name_shorten(printable, width) : NULL;
    table_text(table, width ? shortened : finding->name);
    table_text(table, path_basename(finding->object));
    table_text(table, finding->object);
}

void view_functions(const struct view *view, struct excerpt excerpt, struct table *table)
{
    const char *entries = view->entries_are_bounds ? "Entries >=" : "Entries";
    table_column(table, (struct column){"Ticks", "ticks", .type = COLUMN_COUNT});
    table_column(table, (struct column){"Share", "share", .type = COLUMN_PERCENT});
    table_column(table, (struct column){excerpt.with_now ? "Now" : NULL, .type = COLUMN_PERCENT});
    table_column(table, (struct column){view->has_entries ? entries : NULL, "entries",
                                        .type = COLUMN_COUNT});
    add_name_columns(table, "Function");
    for (size_t i = excerpt.first; i < end_of(excerpt, view->functions.count); i++) {
        const struct finding *function = &view->functions.items[i];
        table_integer(table, function->ticks);
        add_share(table, function->ticks, view->ticks);
        add_share(table, function->recent, view->recent);
        if (function->entries ||
            (view->has_entries && !view->entries_are_bounds && !name_is_unknown(function->name)))
            table_integer(table, function->entries);
        else
            table_blank(table);
        add_names(table, function, excerpt.name_width);
    }
}

void view_waits(const struct view *view, struct excerpt excerpt, struct table *table)
{
    table_column(table, (struct column){"Ticks", "ticks", .type = COLUMN_COUNT});
    table_column(table, (struct column){"Threads", .type = COLUMN_DECIMAL});
    table_column(table, (struct column){NULL, "threads", .type = COLUMN_DECIMAL});
    add_name_columns(table, "Blocked in");
    for (size_t i = excerpt.first; i < end_of(excerpt, view->waits.count); i++) {
        const struct finding *wait = &view->waits.items[i];
        double threads = (double)wait->ticks / (double)MAX(view->sampler->rounds, 1);
        autofree char *rounded = xformat("%.2f", threads);
        table_integer(table, wait->ticks);
        table_text(table, rounded);
        table_real(table, threads);
        add_names(table, wait, excerpt.name_width);
    }
}

static const char *state_of(const struct subject *subject)
{
    if (subject->ended || subject->refused)
        return subject->ended ? "ended" : "not sampled";
    if (subject->instrumentation == INSTRUMENTATION_ON)
        return subject->paused ? "on, paused" : "on";
    return subject->instrumentation == INSTRUMENTATION_OFF ? "off" : "?";
}

void view_processes(const struct view *view, struct excerpt excerpt, struct table *table)
{
    table_column(table, (struct column){"PID", .type = COLUMN_ID});
    table_column(table, (struct column){.title = "Instrumentation"});
    table_column(table, (struct column){"Ticks", .type = COLUMN_COUNT});
    table_column(table, (struct column){"Running", .type = COLUMN_PERCENT});
    table_column(table, (struct column){"Blocked", .type = COLUMN_PERCENT});
    table_column(table, (struct column){"Command", .shorten = text_cut_end});
    for (size_t i = excerpt.first; i < end_of(excerpt, view->processes.count); i++) {
        const struct subject *subject = view->processes.items[i];
        const strings *words = &subject->target.command;
        autofree char *command = text_command_line(words->items, words->count);
        table_integer(table, target_pid(&subject->target));
        table_text(table, state_of(subject));
        table_integer(table, subject->ticks);
        add_share(table, subject->ticks, subject->ticks + subject->blocked);
        add_share(table, subject->blocked, subject->ticks + subject->blocked);
        table_text(table, command);
    }
}

char *view_headline(const struct view *view)
{
    const struct sampler *sampler = view->sampler;
    size_t count = view->processes.count;
    autofree char *processes = count > 1 ? xformat(", %s processes", grouped(count).text) : NULL;
    return xformat("%s %s running and %s blocked in %.1f s, one every %g ms%s",
                   grouped(view->ticks).text, plural(view->ticks, "tick", "ticks"),
                   grouped(view->blocked).text,
                   (double)(sampler->sampled_until - sampler->began) / SECONDS(1),
                   (double)sampler->interval / MILLISECONDS(1), processes ? processes : "");
}
