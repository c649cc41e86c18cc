/* The patterns that make Callgrind's own triggers match one function. */
#pragma once

#include "base/vec.h"
#include "symbols/query.h"

/* Appends each once. When the files lack the function, or a glob fits too many to list, the
 * patterns are general ones made from the query. */
void patterns_for(const struct query *query, const strings *files, strings *patterns);
