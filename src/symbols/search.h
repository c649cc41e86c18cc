/* Where an object's code enters the function that a query names. */
#pragma once

#include "symbols/object.h"
#include "symbols/query.h"

typedef VEC(uint64_t) offsets;

/* Sorted, each once; the caller frees the vector. An IFUNC stands for its implementations, where
 * their symbols show them, and never for its resolver. */
offsets search_entries(const struct object *object, const struct query *query, bool with_parts);

/* The index of an offset in a result of search_entries, or -1. */
long offsets_find(const offsets *sorted, uint64_t offset);
