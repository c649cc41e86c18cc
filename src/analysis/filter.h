/* --focus and --ignore: keeping or dropping the cost of the call stacks that hold a function. */
#pragma once

#include "base/vec.h"
#include "profile/profile.h"

/* Keeps the stacks with a function that one of the patterns means (graph_match), or with `drop` the
 * others. A profile has no whole stacks, so a function that is called both from inside and from
 * outside has its costs divided as the costs of those calls are, which marks the profile as
 * `estimated`. The totals of parts stay as they were. Call it before deriving events. */
bool profile_filter(struct profile *profile, const strings *patterns, bool drop,
                    struct error *error);
