/* What a person may have meant by a function's name. */
#pragma once

#include "base/vec.h"
#include "symbols/query.h"

/* Appends up to five names, best first. The query itself leads when it matches. When nothing is
 * close, the names come from the first file alone. */
void nearest_names(const struct query *query, const strings *files, strings *names);
