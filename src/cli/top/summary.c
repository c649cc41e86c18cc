#include "cli/top/summary.h"

#include "base/progress.h"
#include "cli/control/targets.h"
#include "cli/message.h"

#include <sys/param.h>

#define SLICE MILLISECONDS(100)

enum {
    SIDE_ROWS = 10
};

static void sample_for(struct sampler *sampler, nanos duration)
{
    struct progress progress;
    progress_start(&progress, "sampling", (uint64_t)(duration / MILLISECONDS(1)));
    nanos end = deadline_in(duration);
    while (!*sampler->interrupted && !deadline_passed(end) &&
           sampler_run(sampler, MIN(end, deadline_in(SLICE)), -1))
        progress.done = (uint64_t)((clock_now() - sampler->began) / MILLISECONDS(1));
    sampler_finish(sampler);
    progress_stop(&progress);
}

static json_t *describe_subject(const struct subject *subject)
{
    json_t *process = describe_target(&subject->target);
    bool known = subject->instrumentation != INSTRUMENTATION_UNKNOWN;
    json_object_update_new(
        process, json_pack("{s:I, s:I, s:o, s:b}", "ticks", (json_int_t)subject->ticks,
                           "blocked_ticks", (json_int_t)subject->blocked, "instrumentation",
                           known ? json_boolean(subject->instrumentation == INSTRUMENTATION_ON)
                                 : json_null(),
                           "ended", subject->ended));
    return process;
}

static void print_json(const struct view *view, size_t rows)
{
    const struct sampler *sampler = view->sampler;
    autotable struct table functions = {0}, waits = {0};
    view_functions(view, (struct excerpt){.count = rows}, &functions);
    view_waits(view, (struct excerpt){.count = SIZE_MAX}, &waits);
    json_t *processes = json_array(), *document = document_new();
    vec_each(subject, &view->processes)
        json_array_append_new(processes, describe_subject(*subject));
    json_object_update_new(
        document,
        json_pack("{s:I, s:I, s:f, s:I, s:b, s:o, s:o, s:o}", "ticks", (json_int_t)view->ticks,
                  "blocked_ticks", (json_int_t)view->blocked, "interval_ms",
                  (double)sampler->interval / MILLISECONDS(1), "duration_ms",
                  (json_int_t)((sampler->sampled_until - sampler->began) / MILLISECONDS(1)),
                  "entries_are_bounds", view->entries_are_bounds, "functions",
                  table_json(&functions), "blocked", table_json(&waits), "processes", processes));
    document_print(document);
}

static void print_section(const struct table *table, size_t all)
{
    if (!all)
        return;
    putchar('\n');
    table_print(table, TABLE_TEXT, stdout);
    if (all > table_rows(table))
        printf("... and %s more\n", format_integer(all - table_rows(table), COLUMN_COUNT).text);
}

static void print_text(const struct view *view, const struct summary_options *options)
{
    autotable struct table processes = {0}, functions = {0}, waits = {0};
    struct excerpt side = {.count = options->rows == SIZE_MAX ? SIZE_MAX : SIDE_ROWS};
    view_processes(view, side, &processes);
    view_functions(view,
                   (struct excerpt){.count = options->rows, .with_now = options->order == BY_NOW},
                   &functions);
    view_waits(view, side, &waits);
    autofree char *headline = view_headline(view);
    puts(headline);
    print_section(&processes, view->processes.count);
    print_section(&functions, view->functions.count);
    print_section(&waits, view->waits.count);
}

static bool explain_silence(const struct sampler *sampler, struct error *error)
{
    vec_each(subject, &sampler->present) {
        pid_t pid = target_pid(&subject->target);
        if (subject->target.process.state == 'T')
            return fail(error, STATUS_FAILED,
                        "process %d is stopped; continue it with 'kill -CONT %d'", pid, pid);
        if (!subject->ended)
            return fail(error, STATUS_FAILED,
                        "process %d gave no sample: it is still starting, or a debugger or another "
                        "command holds it; try a longer --for",
                        pid);
    }
    return fail(error, STATUS_NO_TARGET, "the program ended before the first tick");
}

bool summary_print(struct sampler *sampler, const struct summary_options *options,
                   struct error *error)
{
    sample_for(sampler, options->duration);
    autoview struct view view = view_take(sampler, options->order);
    bool has_samples = view.ticks + view.blocked;
    if (has_samples && options->json)
        print_json(&view, options->rows);
    else if (has_samples)
        print_text(&view, options);
    fflush(stdout);
    if (sampler->census_failure.status)
        say("entries may be missing: %s", sampler->census_failure.message);
    if (!sampler->refusal.status)
        return has_samples || explain_silence(sampler, error);
    *error = sampler->refusal;
    return false;
}
