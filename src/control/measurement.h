/* One dump of what a selection does between two moments.
 *
 * A detached process opens and closes the measurement, so the targets get their state back even
 * when the caller is killed in between. */
#pragma once

#include "base/json.h"
#include "control/selection.h"

struct measurement {
    const struct selection *selection;
    const char *reason;
    uint64_t per;
    /* For each of the two requests. */
    nanos timeout;
    FILE *keeper;
};

bool measurement_open(struct measurement *measurement, struct error *error);
/* Appends {"pid", "file"} for each dump, the path as json_bytes. */
bool measurement_close(struct measurement *measurement, bool succeeded, json_t *dumps,
                       struct error *error);
