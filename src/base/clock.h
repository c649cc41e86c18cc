/* Durations and deadlines, in nanoseconds of the monotonic clock, which all processes share. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef int64_t nanos;

#define MICROSECONDS(count) ((nanos)(count)*1000)
#define MILLISECONDS(count) ((nanos)(count)*1000000)
#define SECONDS(count) ((nanos)(count)*1000000000)
#define NEVER INT64_MAX

nanos clock_now(void);
/* NEVER stays NEVER. */
nanos deadline_in(nanos duration);
bool deadline_passed(nanos deadline);
void clock_sleep(nanos duration);

struct pollfd;
/* poll(2) until a deadline, taken up again after a signal. */
int poll_until(struct pollfd *fds, unsigned count, nanos deadline);

/* "500ms", "2s", "1.5m", "1h" or a bare number of seconds. */
bool duration_parse(const char *text, nanos *duration);
