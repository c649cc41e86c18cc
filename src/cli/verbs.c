#include "cli/verb.h"

#define EACH_VERB(X)                                                                               \
    X(run)                                                                                         \
    X(list) X(status) X(start) X(stop) X(toggle) X(pause) X(resume) X(zero) X(dump) X(measure)     \
        X(top) X(wait) X(kill) X(gather) X(report) X(annotate) X(merge) X(diff) X(baseline)        \
            X(check) X(export)

#define DECLARE(name) extern const struct verb name##_verb __attribute__((weak));
EACH_VERB(DECLARE)

const struct verb *verbs_present[32];

__attribute__((constructor)) static void list_verbs(void)
{
    size_t count = 0;
#define LIST(name)                                                                                 \
    if (&name##_verb)                                                                              \
        verbs_present[count++] = &name##_verb;
    EACH_VERB(LIST)
}

const struct verb *const *const verbs = verbs_present;
