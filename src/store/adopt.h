/* Copies loose dumps and other runs into a run directory. The sources stay as they are, and one
 * that is there already is passed over, so adopting can be repeated. */
#pragma once

#include "base/vec.h"

/* `directory` is empty, or was filled by an earlier call. Adds the number of new dumps to *added.
 * A source is a run directory, a profile, or a folder with callgrind.out.* files. */
bool adopt(const char *directory, const strings *sources, size_t *added, struct error *error);

/* For a run whose spool is lost: lists the dumps that it has, and marks it incomplete. */
bool adopt_orphan(const char *directory, struct error *error);
