/* Starts a run in a directory that has been claimed for it. Failures carry STATUS_OWN_FAILURE. */
#pragma once

#include "supervisor/plan.h"

#include <sys/types.h>

struct launch {
    pid_t pid;
    /* As from waitpid. */
    int status;
    /* The first process has ended and the run is gathered; otherwise others of it go on. */
    bool finished;
};

/* Whether Valgrind, vgdb and the program can be found. Call it before claiming a directory. */
bool launch_check(const struct plan *plan, bool detached, struct error *error);
/* Returns when the first process has ended. Sets launch->pid once there is one. */
bool launch_and_wait(const struct plan *plan, const char *directory, struct launch *launch,
                     struct error *error);
/* Returns when the program takes commands, or has ended. Its output goes to the directory. */
bool launch_detached(const struct plan *plan, const char *directory, struct launch *launch,
                     struct error *error);
