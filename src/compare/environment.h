/* Whether two runs counted under conditions that are alike enough to compare. */
#pragma once

#include "base/json.h"

/* Appends a sentence for each difference that affects one of the (measured) events. What either
 * side did not record is no difference. */
void environment_differences(const json_t *before, const json_t *after, const strings *events,
                             strings *differences);
/* A new object with only the keys that environment_differences reads, in a fixed order. */
json_t *environment_copy(const json_t *environment);
