/* top for scripts and pipes: samples for a while, and prints once. */
#pragma once

#include "cli/top/view.h"

struct summary_options {
    nanos duration;
    enum order order;
    size_t rows;
    bool json;
};

/* An interrupt ends the sampling early, and then the process, once the result is out. */
bool summary_print(struct sampler *sampler, const struct summary_options *options,
                   struct error *error);
