/* What the stacks of a stopped target tell about where it stands. */
#pragma once

#include "gdbserver/session.h"

/* Whether the stop is inside a block of code, rather than between two. When in doubt, false. */
bool session_at_breakpoint(struct session *session);
/* Whether any thread is inside a signal handler. A switch of instrumentation makes Callgrind forget
 * the handler, and abort the program when it returns. */
bool session_in_signal_handler(struct session *session);
