/* cgctl in the role of callgrind_control. Both functions take the words that main was given. */
#pragma once

#include "base/error.h"

/* True through a link of that name, and when the first argument is, or looks like, such a flag. */
bool compat_is_meant(char *const *words);
/* Returns the exit status. A message left in error is still to be printed. */
int compat_run(char *const *words, struct error *error);
