#include "cli/control/outcome.h"

#include "base/file.h"
#include "base/helper.h"
#include "base/text.h"
#include "cli/message.h"
#include "store/journal.h"
#include "store/piece.h"
#include "symbols/lookup.h"

#include <signal.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/wait.h>

enum {
    LOG_LINES_SHOWN = 25
};

/* From where Valgrind begins to complain, or else the end. */
static void show_excerpt(const char *directory, const char *name)
{
    autofree char *path = path_join(directory, name);
    autobuffer struct buffer contents = {0};
    autostrings strings lines = {0};
    file_read(path, &contents);
    for (char *rest = contents.data, *line; (line = strsep(&rest, "\n"));)
        if (*line)
            strings_take(&lines, text_printable(line));
    size_t first = 0;
    while (first + LOG_LINES_SHOWN < lines.count && !journal_tells_failure(lines.items[first]))
        first++;
    for (size_t i = first; i < MIN(lines.count, first + LOG_LINES_SHOWN); i++)
        fprintf(stderr, "%s\n", lines.items[i]);
}

static const char *named_function(const struct run *run, const char *option)
{
    return json_string_value(
        json_array_get(json_object_get(json_object_get(run->manifest, "functions"), option), 0));
}

bool run_counted_anything(const struct run *run)
{
    vec_each(dump, &run->dumps) {
        autopiece struct piece piece = piece_read(dump->path);
        if (!piece_is_empty(&piece))
            return true;
    }
    return false;
}

/* Sets the error, and returns whether the function exists at all. */
static bool explain_unreached(const struct run *run, const char *option, const char *function,
                              struct error *error)
{
    autostrings strings objects = {0}, names = {0};
    json_get_texts(run->manifest, "objects", &objects);
    autofree char *tool = helper_path(SYMBOLS_TOOL, error);
    if (tool && objects.count)
        symbols_nearest(tool, function, &objects, deadline_in(SECONDS(30)), &names, error);
    bool exists = names.count && text_equal(names.items[0], function);
    autobuffer struct buffer nearest = {0};
    for (size_t i = exists; i < names.count; i++)
        buffer_format(&nearest, "%s%.120s",
                      nearest.length ? ", " : "; nearest names: ", names.items[i]);
    error_set(error, STATUS_OWN_FAILURE, "--%s=%s was never reached: %s%s", option, function,
              exists ? "the function exists, but was not called, or only where it is inlined"
                     : "no function has that name, unless it is inlined or stripped",
              buffer_text(&nearest));
    return exists;
}

/* False only when every file that the run loaded was searched in vain. */
static bool may_exist(const struct run *run, const char *function)
{
    autostrings strings objects = {0};
    json_get_texts(run->manifest, "objects", &objects);
    bool unsure = !objects.count || objects.count >= RUN_OBJECTS_MAX;
    vec_each(object, &objects)
        unsure |= !path_exists(*object);
    struct error error;
    autofree char *tool = helper_path(SYMBOLS_TOOL, &error);
    symbol_places places = {0};
    unsure = unsure || !tool ||
             !symbols_find(tool, function, &objects, deadline_in(SECONDS(30)), &places, &error);
    bool found = places.count > 0;
    vec_free(&places);
    return unsure || found;
}

/* Callgrind takes a mistyped name without a word. */
static bool check_triggers(const struct run *run, struct error *error)
{
    static const char *const options[] = {"only", "dump-before", "dump-after", "zero-before"};
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        autostrings strings functions = {0};
        json_get_texts(json_object_get(run->manifest, "functions"), options[i], &functions);
        vec_each(function, &functions)
            if (!may_exist(run, *function) && !explain_unreached(run, options[i], *function, error))
                return false;
    }
    *error = (struct error){0};
    return true;
}

static bool check_functions(const struct run *run, struct error *error)
{
    const char *start = named_function(run, "from") ? "from" : "region";
    bool ended = json_get_flag(run->manifest, "end_reached");
    if (named_function(run, start) && !json_get_flag(run->manifest, "start_reached")) {
        explain_unreached(run, start, named_function(run, start), error);
        return false;
    }
    if (named_function(run, "only") && !run_counted_anything(run)) {
        explain_unreached(run, "only", named_function(run, "only"), error);
        return false;
    }
    if (named_function(run, "until") && !ended) {
        if (!explain_unreached(run, "until", named_function(run, "until"), error))
            return false;
        say("%s; counting went on to the end", error->message);
        *error = (struct error){0};
    }
    if (named_function(run, "region") && !ended)
        say("%s did not return, so the region runs to the end of its process",
            named_function(run, "region"));
    return check_triggers(run, error);
}

bool check_outcome(const struct run *run, struct error *error)
{
    if (json_get_flag(run->manifest, "valgrind_failed")) {
        show_excerpt(run->directory, RUN_STDERR);
        show_excerpt(run->directory, RUN_LOG);
    }
    if (run->problems.count > 1)
        return fail(error, STATUS_FAILED,
                    "%s is incomplete: %s (and more; see 'cgctl report --partial')", run->directory,
                    run->problems.items[0]);
    if (run->problems.count)
        return fail(error, STATUS_FAILED, "%s is incomplete: %s", run->directory,
                    run->problems.items[0]);
    return run->live || check_functions(run, error);
}

int run_wait_status(const struct run *run)
{
    return W_EXITCODE(run->exit_status, run->exit_signal);
}

int end_like(int wait_status)
{
    if (!WIFSIGNALED(wait_status))
        return WEXITSTATUS(wait_status);
    int number = WTERMSIG(wait_status);
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    fflush(NULL);
    /* The core that matters is the program's. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    signal(number, SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    raise(number);
    return 128 + number;
}
