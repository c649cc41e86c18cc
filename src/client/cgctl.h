/* Callgrind's client requests as plain functions, for any language with a C interface.
 * None can fail, and outside Valgrind they do nothing. See libcgctl(3). */
#ifndef CGCTL_H
#define CGCTL_H

#ifdef __cplusplus
extern "C" {
#endif

/* Writes what was counted since the last dump, and counts on from zero. */
void cgctl_dump_stats(void);
/* The same, with a reason that names the dump. Line breaks become blanks, and only the first
 * 4,095 bytes count. NULL is no reason. */
void cgctl_dump_stats_at(const char *reason);
/* Discards what was counted since the last dump. */
void cgctl_zero_stats(void);
/* Flips collection for the calling thread. Instrumentation stays as it is. */
void cgctl_toggle_collect(void);
void cgctl_start_instrumentation(void);
void cgctl_stop_instrumentation(void);

#ifdef __cplusplus
}
#endif

#endif
