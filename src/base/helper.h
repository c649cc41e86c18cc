/* The programs that cgctl keeps for its own use. Failures carry STATUS_OWN_FAILURE. */
#pragma once

#include "base/clock.h"
#include "base/vec.h"

/* Looks next to the running program (a build tree), then in ../libexec/cgctl from there (an
 * installation that was moved), then where configure put it. The caller frees the result. */
char *helper_path(const char *name, struct error *error);

/* Runs words[0], a path, to its end and appends the lines of its standard output. It gets no
 * input, its standard error is dropped, and it is killed at the deadline. */
bool helper_lines(char *const *words, nanos deadline, strings *lines, struct error *error);
