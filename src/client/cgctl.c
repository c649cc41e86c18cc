#include "client/cgctl.h"

#include <stddef.h>
#include <valgrind/callgrind.h>

enum {
    REASON_SIZE = 4096
};

void cgctl_dump_stats(void)
{
    CALLGRIND_DUMP_STATS;
}

void cgctl_dump_stats_at(const char *reason)
{
    if (!reason) {
        CALLGRIND_DUMP_STATS;
        return;
    }
    /* Callgrind copies the reason into the dump's header, where a line break would forge a field.
     * This calls nothing in libc, whose lazy binding would show in the counts. */
    char line[REASON_SIZE];
    size_t length = 0;
    for (; reason[length] && length < sizeof line - 1; length++)
        line[length] = reason[length] == '\n' || reason[length] == '\r' ? ' ' : reason[length];
    line[length] = '\0';
    CALLGRIND_DUMP_STATS_AT(line);
}

void cgctl_zero_stats(void)
{
    CALLGRIND_ZERO_STATS;
}

void cgctl_toggle_collect(void)
{
    CALLGRIND_TOGGLE_COLLECT;
}

void cgctl_start_instrumentation(void)
{
    CALLGRIND_START_INSTRUMENTATION;
}

void cgctl_stop_instrumentation(void)
{
    CALLGRIND_STOP_INSTRUMENTATION;
}
