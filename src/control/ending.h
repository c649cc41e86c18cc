/* The end of a run: bringing it about, waiting for it, and gathering what is left. */
#pragma once

#include "control/selection.h"

/* Finishes the run if none of its processes is left, and says so in *finished. */
bool ending_try(const char *spool, bool *finished, struct error *error);

struct ending {
    /* Sent to each process first, unless it is 0. */
    int signal;
    nanos deadline;
    /* Results. */
    bool timed_out;
    /* The directories of the runs that have ended whole, and foreign processes' last dumps. */
    strings runs, files;
    VEC(pid_t) pids;
};

/* Returns once the processes have ended and their dumps are gathered. */
bool ending_await(const struct selection *selection, struct ending *ending, struct error *error);
void ending_free(struct ending *ending);
#define autoending __attribute__((cleanup(ending_free)))
