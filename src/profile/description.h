/* The `desc:` lines that cgctl gives a meaning. */
#pragma once

/* Those of a measurement. The dumps of its processes share one request. */
#define PER_DESCRIPTION "Per: "
#define REQUEST_DESCRIPTION "Request: "
#define LOAD_FAILED_DESCRIPTION "Load: failed"
/* That of a file that was written from an incomplete profile, and so is one itself. */
#define PARTIAL_DESCRIPTION "Incomplete: made from a profile that lacks costs"
