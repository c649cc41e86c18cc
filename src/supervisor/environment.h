/* The program's environment. Both functions change that of the calling process. */
#pragma once

#include "supervisor/plan.h"

/* Sets the plan's variables, after dropping all others with --repeatable. */
void environment_prepare(const struct plan *plan);
/* Puts a variable first that brings the size of the command and the environment to a multiple of a
 * page, so that the stack begins at the same alignment whatever they hold. */
void environment_pad(const strings *command);
