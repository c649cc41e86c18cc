/* Job control. Valgrind ignores the signals that stop a job, so cgctl stops the job itself. */
#pragma once

/* Stops the run's processes in the caller's process group, and then the caller, with this signal.
 * Returns when the job is continued. */
void job_suspend(const char *spool, int signal_number);
