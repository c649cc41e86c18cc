#include "cli/control/reached.h"

#include "analysis/match.h"
#include "base/file.h"
#include "base/helper.h"
#include "base/text.h"
#include "cli/message.h"
#include "cli/read/input.h"
#include "store/piece.h"
#include "symbols/lookup.h"
#include "symbols/triggers.h"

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

static bool has_own_cost(const struct graph *graph, const struct run *run, const char *function)
{
    autofree bool *marks = xcalloc(graph->nodes.count + 1, sizeof *marks);
    autostrings strings spellings = {0};
    struct error ignored;
    /* Callgrind may show it demangled, or under an alias. */
    if (!graph_match(graph, function, marks, &ignored) && run->command.count) {
        autofree char *tool = helper_path(SYMBOLS_TOOL, &ignored);
        if (!tool || !symbols_patterns(tool, function, run->command.items[0],
                                       deadline_in(SECONDS(30)), &spellings, &ignored))
            return true;
    }
    vec_each(node, &graph->nodes) {
        bool meant = marks[node - graph->nodes.items];
        vec_each(spelling, &spellings)
            meant |= pattern_matches(*spelling, node->name);
        if (meant && node->self[0])
            return true;
    }
    return false;
}

/* Where --only names several functions, the counts of one must not vouch for another. */
static bool check_each_counted(const struct run *run, struct error *error)
{
    autostrings strings functions = {0};
    json_get_texts(json_object_get(run->manifest, "functions"), "only", &functions);
    if (functions.count < 2)
        return true;
    autoinput struct input input = {0};
    autoprofile struct profile profile = profile_new(DETAIL_FUNCTIONS, false);
    autograph struct graph graph = {0};
    if (!input_open(&input, &run->directory, 1, true, error) ||
        !input_load(&input, NULL, &profile, error) ||
        !graph_build(&graph, &profile, FOLD_FUNCTIONS, error))
        return false;
    vec_each(function, &functions)
        if (!has_own_cost(&graph, run, *function))
            return fail(error, STATUS_OWN_FAILURE,
                        "--only=%s counted nothing: it was not called, or is inlined, or ran "
                        "inside another function of --only, where Callgrind stops counting; "
                        "name only the outer one",
                        *function);
    return true;
}

bool check_functions(const struct run *run, struct error *error)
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
    return check_triggers(run, error) && check_each_counted(run, error);
}
