#include "symbols/query.h"

#include "base/memory.h"
#include "base/text.h"
#include "symbols/name.h"

#include <fnmatch.h>

/* Mangled names have a letter or two for each of these. */
#define ABBREVIATED "std allocator basic_string basic_istream basic_ostream basic_iostream"

enum {
    /* Bounds the backtracking of a glob with many stars. */
    STEPS_MAX = 100000
};

struct attempt {
    const char *typed, *name;
    /* Where the name's parameter list starts, or its end. */
    const char *parameters;
    unsigned steps;
};

/* The stars of "f(char *)" and "operator*" are part of the name. */
static bool is_wild_star(const char *typed, const char *at)
{
    if (*at != '*')
        return false;
    const char *step = typed;
    while (name_step(step) <= at)
        step = name_step(step);
    if (step == at)
        return at[1] != ' ';
    while (at[-1] == ' ')
        at--;
    return strchr("(<,", at[-1]);
}

/* Past a glob's "[a-c]" that starts here, or NULL. */
static const char *class_end(const char *at)
{
    const char *end = *at == '[' && !text_after(at, "[abi:") ? strchr(at, ']') : NULL;
    return end && end > at + 1 ? end + 1 : NULL;
}

static char *last_identifier(const char *text)
{
    const char *start = text, *end = text;
    for (const char *at = text; *at && !text_after(at, "operator"); at = name_step(at)) {
        if (*at == '(' && end > start)
            break;
        if (name_is_letter(*at)) {
            start = at == end ? start : at;
            end = at + 1;
        }
    }
    char *identifier = xstrndup(start, (size_t)(end - start));
    /* Whatever stands before an operator may be a return type. */
    if (strstr(ABBREVIATED, identifier) || (strstr(text, "operator") && *end != ':'))
        *identifier = '\0';
    return identifier;
}

void query_init(struct query *query, const char *typed)
{
    const char *version = strrchr(typed, '@');
    *query = (struct query){
        .typed = typed,
        .text = xstrndup(typed, strcspn(typed, "@")),
        .version = version ? version + 1 : NULL,
    };
    query->identifier = last_identifier(query->text);
    for (const char *at = query->text; *at; at++)
        query->is_glob |= *at == '?' || is_wild_star(query->text, at) || class_end(at);
}

void query_free(struct query *query)
{
    free(query->text);
    free(query->identifier);
}

/* Past the template arguments or the tag that start here, or NULL. */
static const char *skip_optional(const struct attempt *attempt, const char *name)
{
    if (text_after(name, "::<"))
        return name_step(name + 2);
    bool arguments = *name == '<' && name > attempt->name && name[-1] != ':' && name[-1] != '<' &&
                     !(name - attempt->name >= 8 && text_after(name - 8, "operator"));
    return arguments || text_after(name, "[abi:") ? name_step(name) : NULL;
}

static bool class_matches(const char *class, char byte)
{
    autofree char *pattern = xstrndup(class, (size_t)(class_end(class) - class));
    return fnmatch(pattern, (char[]){byte, '\0'}, 0) == 0;
}

static bool match_from(struct attempt *attempt, const char *typed, const char *name)
{
    if (++attempt->steps > STEPS_MAX)
        return false;
    typed += strspn(typed, " ");
    if (is_wild_star(attempt->typed, typed)) {
        /* A star takes groups whole, so it never finds a name among template arguments. */
        for (; !match_from(attempt, typed + 1, name); name = name_step(name))
            if (!*name || strchr(">)", *name))
                return false;
        return true;
    }
    name += strspn(name, " ");
    const char *optional = skip_optional(attempt, name);
    if (optional && match_from(attempt, typed, optional))
        return true;
    const char *string_type = text_after(name, "std::__cxx11::basic_string");
    if (string_type && text_after(string_type, "<char,") && text_after(typed, "std::string"))
        return match_from(attempt, typed + strlen("std::string"), name_step(string_type));
    if (!*typed)
        return !*name || name == attempt->parameters ||
               (*attempt->parameters && name > attempt->parameters &&
                name >= name_step(attempt->parameters));
    if ((*typed == *name || (*typed == '?' && name_is_letter(*name))) &&
        match_from(attempt, typed + 1, name + 1))
        return true;
    return name_is_letter(*name) && class_end(typed) && class_matches(typed, *name) &&
           match_from(attempt, class_end(typed), name + 1);
}

/* A glob that fits a function would fit everything that is declared inside it too. */
static bool is_local(const char *name, const char *end)
{
    for (const char *at = name; at < end; at = name_step(at))
        if (*at == '{' || (*at == '(' && !text_after(at, "(anonymous namespace)")))
            return true;
    return false;
}

static bool match_name(const struct query *query, const char *name, size_t path_length)
{
    const char *typed = text_after(query->text, "::");
    struct attempt attempt = {typed ? typed : query->text, name, name + path_length, 0};
    if (query->is_glob && !strchr(query->text, '{') && is_local(name, attempt.parameters))
        return false;
    if (match_from(&attempt, attempt.typed, name))
        return true;
    for (const char *at = name; !typed && at < attempt.parameters; at = name_step(at))
        if (text_after(at, "::") && match_from(&attempt, attempt.typed, at + 2))
            return true;
    return false;
}

static bool match_method(const struct query *query, const char *owner, const char *owner_end,
                         const char *method)
{
    autofree char *name = xformat("%.*s%s", (int)(owner_end - owner), owner, method);
    return match_name(query, name, strlen(name));
}

/* <Type>::method, <Type as Trait>::method and module::<impl Trait for Type>::method */
static bool match_rust_method(const struct query *query, const char *path)
{
    const char *impl = strstr(path, "::<impl ");
    const char *group = *path == '<' ? path : impl ? impl + 2 : NULL;
    if (!group)
        return false;
    const char *method = name_step(group);
    const char *first = group + strlen(group == path ? "<" : "<impl ");
    for (const char *at = first; at < method; at = name_step(at)) {
        const char *second = text_after(at, group == path ? " as " : " for ");
        if (second)
            return match_method(query, first, at, method) ||
                   match_method(query, second, method - 1, method);
    }
    return method > first && match_method(query, first, method - 1, method);
}

static bool match_stem(const struct query *query, const char *stem)
{
    autofree char *path = name_demangle(stem, FORM_PATH);
    autofree char *call = name_demangle(stem, FORM_CALL);
    if (match_name(query, call, text_after(call, path) ? strlen(path) : strlen(call)) ||
        match_rust_method(query, path))
        return true;
    if (strstr(query->text, "::h") || strchr(query->text, '[')) {
        autofree char *hashed = name_demangle(stem, FORM_HASHED);
        if (!query->is_glob ? match_name(query, hashed, strlen(hashed))
                            : text_equal(query->text, hashed))
            return true;
    }
    if (!strchr(query->text, ' '))
        return false;
    autofree char *full = name_demangle(stem, FORM_FULL);
    const char *start = strstr(full, path);
    return start && start > full && match_name(query, full, (size_t)(start - full) + strlen(path));
}

bool query_matches(const struct query *query, const char *symbol)
{
    const char *version = strrchr(symbol, '@');
    if (query->version && version && !text_equal(query->version, version + 1))
        return false;
    if (strstr(query->text, " [clone ")) {
        autofree char *full = name_demangle(symbol, FORM_FULL);
        return text_equal(full, query->text);
    }
    if (!strstr(symbol, query->identifier))
        return false;
    enum symbol_role role;
    autofree char *stem = xstrndup(symbol, name_stem(symbol, &role));
    return text_equal(symbol, query->typed) || text_equal(stem, query->text) ||
           match_stem(query, stem);
}
