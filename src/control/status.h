/* The "status" operation. Its reply has
 *
 *   instrumentation, collecting   flags
 *   totals      what the next dump would hold; empty where Callgrind cannot tell
 *   counters    Callgrind's statistics, such as "executed-bbs", while it is on
 *   threads     [{"id", "totals", "stack": [{"name", "calls", "inclusive"}]}], innermost frame
 *               first. Frames have costs only where Callgrind saw the call begin. */
#pragma once

#include "control/request.h"

bool status_perform(struct exchange *exchange, struct error *error);

/* From the output of "v.info scheduler": [{"id", "blocked", "stack": [{"name"}]}]. */
json_t *scheduler_threads(char *output);
