/* Any bytes as the records of a Parrot trace. docs/profiles.md says how to run it. */
#include "reading.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    autobuffer struct buffer trace = {0};
    buffer_add_text(&trace, "VERSION:2\n");
    buffer_add(&trace, bytes, length);
    buffer_add_text(&trace, "\nEND_OF_RUNLOOP:1\n");
    check_reading(trace.data, trace.length);
    return 0;
}
