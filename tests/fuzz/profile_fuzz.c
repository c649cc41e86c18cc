/* Any bytes as a profile. docs/profiles.md says how to run it. */
#include "reading.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    check_reading(bytes, length);
    return 0;
}
