/* A function's name as a person typed it: a symbol; a demangled name, with or without leading
 * namespaces, template arguments, parameters, return type, tags, hash and version; or a glob. */
#pragma once

#include <stdbool.h>

struct query {
    /* Borrowed. */
    const char *typed;
    /* Without its version. */
    char *text;
    /* NULL when none was typed. */
    const char *version;
    /* Every symbol that matches holds this, mangled or not. May be empty. */
    char *identifier;
    bool is_glob;
};

void query_init(struct query *query, const char *typed);
void query_free(struct query *query);

#define autoquery __attribute__((cleanup(query_free)))

/* Clones match as the function that they came from: name_stem tells what they are. */
bool query_matches(const struct query *query, const char *symbol);
