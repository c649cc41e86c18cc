/* Private to src/profile. */
#pragma once

#include "profile/write.h"

/* From the first line to `events:`, which names the first `width` events. */
void write_headers(const struct profile *profile, size_t width, const struct write_options *options,
                   FILE *stream);
