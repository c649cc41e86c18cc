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
    /* One for each event. `spread` is that of the inclusive cost over the samples. */
    amount *self, *inclusive, *spread;
};

struct snapshot_call {
    uint32_t caller, callee;
    amount count;
    amount *cost;
};

struct snapshot {
    strings events;
    /* `spread` is the highest total of any sample less the lowest. */
    amount *totals, *spread;
    /* Sorted by object, name and file. */
    VEC(struct snapshot_function) functions;
    /* Sorted by caller and callee. */
    VEC(struct snapshot_call) calls;
    struct arena names;
    /* Hold all the costs. The last has room for `unused` more. */
    VEC(amount *) blocks;
    size_t unused;
};

struct profile;

struct snapshot snapshot_new(const strings *events);
/* Adds some names to the profile. Fails only on overflow; free the snapshot either way. */
bool snapshot_take(struct snapshot *snapshot, struct profile *profile, struct error *error);
void snapshot_free(struct snapshot *snapshot);

/* Each appends an entry whose counts are zero. The pointer holds until the next. */
struct snapshot_function *snapshot_add_function(struct snapshot *snapshot, const char *name,
                                                const char *object, const char *file);
struct snapshot_call *snapshot_add_call(struct snapshot *snapshot, uint32_t caller,
                                        uint32_t callee);
/* Ends the adding: sorts, and adds up the entries that have the same names. */
void snapshot_settle(struct snapshot *snapshot);

/* Adds another with the same events. */
void snapshot_add(struct snapshot *sum, const struct snapshot *other);
/* Appends an event that is a weighted sum of the others. Its spread is an upper bound.
 * False when a cost passes 64 bits. */
bool snapshot_derive(struct snapshot *snapshot, const char *name, const int64_t *weights);
bool snapshot_is_empty(const struct snapshot *snapshot);

/* The orders of `functions` and `calls`. */
int snapshot_function_order(const void *left, const void *right);
int snapshot_call_order(const struct snapshot_call *a, const struct snapshot_call *b);
/* Callers and callees must be below `functions`. */
void snapshot_sort_calls(struct snapshot_call *calls, size_t count, size_t functions);

/* The index of an event, or the number of events if it is none of them. */
size_t event_place(const strings *events, const char *name);
