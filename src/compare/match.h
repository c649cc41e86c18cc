/* Which function of one snapshot is which of another. */
#pragma once

#include "compare/snapshot.h"

#define UNMATCHED UINT32_MAX

/* A new array that gives each function of `before` its index in `after`, or UNMATCHED. */
uint32_t *match_functions(const struct snapshot *before, const struct snapshot *after);
