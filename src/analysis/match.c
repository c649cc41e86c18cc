#include "analysis/match.h"

#include "analysis/name.h"
#include "base/buffer.h"
#include "base/text.h"

#include <fnmatch.h>

enum reading {
    EXACT,
    BARE,
    PLAIN,
    UNSCOPED,
    GLOB,
    READINGS
};

enum {
    NEAREST_MAX = 3
};

static bool matches(enum reading reading, const char *pattern, const char *name)
{
    if (reading == EXACT)
        return text_equal(pattern, name);
    if (reading == GLOB && fnmatch(pattern, name, 0) == 0)
        return true;
    if (reading == GLOB ? !strchr(name, '(') : reading == BARE && !strstr(name, pattern))
        return false;
    autofree char *shorter =
        reading == BARE || reading == GLOB ? name_bare(name) : name_plain(name);
    if (reading == GLOB)
        return fnmatch(pattern, shorter, 0) == 0;
    if (reading != UNSCOPED)
        return text_equal(pattern, shorter);
    size_t length = strlen(shorter), wanted = strlen(pattern);
    return length > wanted && text_ends_with(shorter, pattern) &&
           strchr(":;", shorter[length - wanted - 1]);
}

static bool mark(const struct graph *graph, enum reading reading, const char *pattern, bool *marks)
{
    const struct profile *profile = graph->profile;
    /* Many contexts share a base: 1 for one that matches, -1 for one that does not. */
    autofree signed char *verdicts = xcalloc(profile->names.texts.count, 1);
    bool found = false;
    for (size_t i = 0; i < profile->functions.count; i++) {
        uint32_t base = profile_function(profile, i)->base, node = graph->node_of[i];
        if (!verdicts[base])
            verdicts[base] = matches(reading, pattern, profile_name(profile, base)) ? 1 : -1;
        if (verdicts[base] > 0 || ((reading == EXACT || reading == GLOB) && strchr(pattern, '\'') &&
                                   matches(reading, pattern, graph->nodes.items[node].name)))
            found = marks[node] = true;
    }
    return found;
}

static unsigned distance_to(const char *pattern, const char *plain)
{
    const char *scope = strrchr(plain, ':');
    unsigned whole = text_distance(pattern, plain);
    unsigned last = scope ? text_distance(pattern, scope + 1) + 1 : whole;
    unsigned least = last < whole ? last : whole;
    return least > 2 && strlen(pattern) > 2 && strcasestr(plain, pattern) ? 2 : least;
}

static char *nearest_names(const struct graph *graph, const char *pattern)
{
    autofree char *wanted = name_plain(pattern);
    autostrings strings names = {0};
    unsigned distances[NEAREST_MAX + 1] = {0};
    vec_each(node, &graph->nodes) {
        autofree char *plain = name_plain(node->name);
        if (name_is_unknown(plain) || strings_contain(&names, plain))
            continue;
        unsigned distance = distance_to(wanted, plain);
        size_t at = names.count;
        strings_add(&names, plain);
        for (char *added = names.items[at]; at && distances[at - 1] > distance; at--) {
            distances[at] = distances[at - 1];
            names.items[at] = names.items[at - 1];
            names.items[at - 1] = added;
        }
        distances[at] = distance;
        if (names.count > NEAREST_MAX)
            free(steal(names.items[NEAREST_MAX])), names.count--;
    }
    struct buffer list = {0};
    for (size_t i = 0; i < names.count && distances[i] <= distances[0] + 2; i++)
        buffer_format(&list, "%s%.200s", i ? ", " : "", names.items[i]);
    return buffer_take(&list);
}

bool graph_match(const struct graph *graph, const char *pattern, bool *marks, struct error *error)
{
    for (enum reading reading = EXACT; reading < READINGS; reading++)
        if (mark(graph, reading, pattern, marks))
            return true;
    autofree char *nearest = nearest_names(graph, pattern);
    return fail(error, STATUS_BAD_INPUT, "no function matches '%s'%s%s%s", pattern,
                *nearest ? "; the nearest: " : "", nearest,
                graph->profile->from_callgrind
                    ? " (one that was inlined or never ran is in no profile)"
                    : "");
}
