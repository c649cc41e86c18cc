/* The processes that callgrind_control's operands mean: each on its own, without its children. */
#pragma once

#include "base/buffer.h"
#include "base/json.h"
#include "cli/compat/flags.h"
#include "control/target.h"

struct subject {
    struct target target;
    /* Named by its pid, so that its end is a failure even while others answer. */
    bool by_pid;
    /* What is printed below its heading, once all actions have run. */
    struct buffer output;
    /* Its status is set by the first action that fails, and the later ones are left out. */
    struct error failure;
};

typedef VEC(struct subject) subjects;

/* Oldest first. When an operand fits nothing, it fails and prints the line that scripts look for.
 */
bool subjects_find(const struct flags *flags, subjects *found, struct error *error);
void subjects_free(subjects *list);
#define autosubjects __attribute__((cleanup(subjects_free)))

/* Sends the request, whose reference it takes, to all that have not failed, at the same time.
 * Returns an array with each subject's reply, or null. */
json_t *subjects_ask(subjects *list, json_t *request);
