/* What a comparison needs of a profile: the call graph, under names that survive a rebuild.
 * It holds no pid, directory, line or compiler suffix, so equal runs give equal snapshots. */
#pragma once

#include "base/arena.h"

#include <stdint.h>

/* Holds any count, and any difference of two. */
typedef __int128 amount;

struct snapshot_function {
    /* The object is a base name. The file is one too, with as many folders as tell it from a
     * namesake. Either is "" when unknown. */
    const char *name, *object, *file;
    /* Belongs to the system or a standard library, which a commit does not change. */
    bool library;
    amount calls;
    /* One for each event. `spread` is that of the inclusive cost over the samples, or NULL. */
    amount *self, *inclusive, *spread;
};

struct snapshot_call {
    uint32_t caller, callee;
    amount count;
    amount *cost;
};

/* All zeroes is an empty one. */
struct snapshot {
    strings events;
    amount *totals;
    /* Sorted by object, file and name. */
    VEC(struct snapshot_function) functions;
    /* Sorted by caller and callee. */
    VEC(struct snapshot_call) calls;
    struct arena names;
};
