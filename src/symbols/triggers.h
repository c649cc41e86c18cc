/* Callgrind's options that name a function, such as --dump-before, in a form that works.
 *
 * Callgrind silently loses a pattern that begins as an earlier one does, or that is given to two
 * options. So collect every such option of a command line here, and pass on only what
 * triggers_arrange gives, in its order. */
#pragma once

#include "base/vec.h"

struct trigger {
    const char *option;
    char *pattern;
};

typedef VEC(struct trigger) triggers;

/* `option`, such as "--dump-before", must outlive the list. The pattern is copied. A '?' that can
 * fall just past the end of a name may crash Callgrind; symbols_patterns gives no such pattern. */
void triggers_add(triggers *list, const char *option, const char *pattern);
/* Appends "OPTION=PATTERN" words. Where no order will do, a pattern's first letters become '?'.
 * Fails, with STATUS_OWN_FAILURE, when too little of the pattern would be left. */
bool triggers_arrange(const triggers *list, strings *words, struct error *error);
void triggers_free(triggers *list);

#define autotriggers __attribute__((cleanup(triggers_free)))

/* As Callgrind matches: '*' and '?' are wildcards, and nothing escapes them. */
bool pattern_matches(const char *pattern, const char *name);
