/* The verb is described once, and linked into two programs. */
#pragma once

#include "cli/verb.h"

extern const struct verb top_verb;

/* In cgctl it hands over to cgctl-top, where it does the work. */
int top_run(const struct arguments *arguments, struct error *error);
