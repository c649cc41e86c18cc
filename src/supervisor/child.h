/* A child that stands in for cgctl, as that of timeout(1) does: it shares the terminal and the
 * process group, and gets each signal that was meant for it exactly once. */
#pragma once

#include "base/clock.h"
#include "base/error.h"

#include <signal.h>
#include <sys/types.h>

struct child {
    pid_t pid;
    /* As from waitpid, once it has ended. */
    int status;
    /* If set before the fork, child_wait also returns for a signal that stops a job. */
    bool reports_stops;
    int stop_signal;
    int signals, witness;
    sigset_t original_mask;
    struct sigaction original_sigchld;
};

/* Like fork: child->pid is 0 in the child, which has the signal settings of the caller's caller. */
bool child_fork(struct child *child, struct error *error);
/* Passes signals on until the child has ended (true), or until `fd` is readable or the deadline
 * has passed (false). */
bool child_wait(struct child *child, int fd, nanos deadline);
/* Lets signals reach the caller again. */
void child_release(struct child *child);

/* Whether execvp could start it: else STATUS_NOT_FOUND or STATUS_CANNOT_RUN. */
bool check_program(const char *name, struct error *error);
