/* The text of -s, -e and -b. Scripts parse it, so every blank is where callgrind_control has it. */
#pragma once

#include "base/buffer.h"
#include "base/json.h"
#include "cli/compat/flags.h"

/* Appends what the action asks for, from a reply to "status". Fails for an event that the process
 * does not collect. */
bool layout_status(const struct action *action, const json_t *status, struct buffer *out,
                   struct error *error);
