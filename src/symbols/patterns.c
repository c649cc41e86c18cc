#include "symbols/patterns.h"

#include "base/text.h"
#include "symbols/name.h"
#include "symbols/search.h"
#include "symbols/triggers.h"

enum {
    GLOB_NAMES_MAX = 1000
};

static void add_once(strings *list, char *text)
{
    if (strings_contain(list, text))
        free(text);
    else
        strings_take(list, text);
}

/* Of the names for one address Valgrind shows the shortest, then one with a version, then the
 * first in the alphabet; but PMPI_Send rather than MPI_Send. */
static bool is_shown_before(const char *a, const char *b)
{
    if (text_after(a, "PMPI_") && text_equal(a + 1, b))
        return true;
    if (text_after(b, "PMPI_") && text_equal(b + 1, a))
        return false;
    size_t a_length = strcspn(a, "@"), b_length = strcspn(b, "@");
    if (a_length != b_length)
        return a_length < b_length;
    if (a[a_length] != b[b_length])
        return a[a_length] == '@';
    return strcmp(a, b) < 0;
}

/* `others` gets the names that mention the function without being it. */
static void read_names(const struct query *query, const char *path, strings *names, strings *others)
{
    autoobject struct object object;
    object_open(&object, path);
    offsets entries = search_entries(&object, query, false);
    autofree const char **shown = xcalloc(entries.count + 1, sizeof *shown);
    vec_each(symbol, &object.symbols) {
        long index = offsets_find(&entries, symbol->offset);
        if (index >= 0 && (!shown[index] || is_shown_before(symbol->name, shown[index])))
            shown[index] = symbol->name;
        else if (index < 0 && entries.count && strstr(symbol->name, query->identifier))
            strings_take(others, name_demangle(symbol->name, FORM_FULL));
    }
    for (size_t i = 0; i < entries.count && !(query->is_glob && names->count > GLOB_NAMES_MAX); i++)
        add_once(names, name_demangle(shown[i], FORM_FULL));
    vec_free(&entries);
}

static bool matches_any(const char *pattern, const strings *names)
{
    vec_each(name, names)
        if (pattern_matches(pattern, *name))
            return true;
    return false;
}

/* A pointer's star cannot be escaped, so it becomes '?'. Callgrind keeps apart only a few patterns
 * that agree up to a wildcard, so such overloads share one where that lets no other name in. */
static char *pattern_of(const char *name, const strings *names, const strings *others)
{
    int head = (int)strcspn(name, "*");
    bool has_twin = false;
    vec_each(twin, names)
        has_twin |= name[head] && *twin != name && strncmp(*twin, name, (size_t)head + 1) == 0;
    if (has_twin) {
        const char *close = strrchr(name, ')');
        autofree char *shared = xformat("%.*s*%s", head, name, close > name + head ? close : "");
        if (!matches_any(shared, others))
            return steal(shared);
    }
    char *pattern = xstrdup(name);
    for (char *star = pattern; (star = strchr(star, '*'));)
        *star = '?';
    return pattern;
}

static void add_general(const struct query *query, strings *patterns)
{
    char *name = name_demangle(query->text, FORM_FULL);
    /* Callgrind lets '?' step over the end of a name, and may then crash. */
    for (char *mark = name; (mark = strchr(mark, '?'));)
        *mark = '*';
    bool complete = strchr(name, '(') || text_ends_with(name, "*");
    strings_take(patterns, name);
    if (!complete)
        strings_take(patterns, xformat("%s(*)", name));
    else if (text_ends_with(name, ")"))
        strings_take(patterns, xformat("%s const", name));
}

void patterns_for(const struct query *query, const strings *files, strings *patterns)
{
    autostrings strings names = {0};
    autostrings strings others = {0};
    vec_each(file, files)
        read_names(query, *file, &names, &others);
    if (names.count == 0 || (query->is_glob && names.count > GLOB_NAMES_MAX)) {
        add_general(query, patterns);
        return;
    }
    vec_each(name, &names)
        add_once(patterns, pattern_of(*name, &names, &others));
}
