/* Private to src/profile. */
#pragma once

#include "profile/write.h"

/* From the first line to `events:`, for which the options must list them. */
void write_headers(const struct profile *profile, const struct write_options *options,
                   FILE *stream);
