/* The supervisor: a detached process that lives as long as a run.
 *
 * It gathers dumps as they appear, fires the timers, finds an agent for each process that waits
 * for breakpoints, and finishes the run. It sleeps on inotify in between. No command goes through
 * it, and it keeps nothing that is not in the spool, so another can take its place. */
#pragma once

/* Returns a descriptor that becomes readable when the supervisor has ended, or -1. */
int supervisor_start(const char *spool);
