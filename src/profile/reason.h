/* Choosing dumps by their reason. */
#pragma once

#include "base/vec.h"

/* Compares them as text, since a manifest holds a Latin-1 reason as UTF-8. */
bool reason_equal(const char *a, const char *b);

/* Adds a reason to those that an error will name. Keeps each once, and only a screenful. */
void reasons_note(strings *known, const char *reason);
/* Says that `where` has no dump with the reason, and which it has. False. */
bool fail_unknown_reason(struct error *error, const char *where, const char *reason,
                         const strings *known);
