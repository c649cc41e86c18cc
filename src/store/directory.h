/* Makes run directories. Other runs may be doing the same at the same time, on other hosts too. */
#pragma once

#include "base/json.h"

/* A new numbered folder in cgctl.out, which cgctl.out/latest then points to. */
char *directory_claim_numbered(struct error *error);
/* After a run that could not start, so that a script does not take the one before for it. */
void directory_forget_latest(void);
/* Creates the folder, or takes an empty one. With `force` it removes an earlier run's files. */
bool directory_claim(const char *path, bool force, struct error *error);
/* The folder of one rank inside a run that all ranks share. `ranks` is 0 when unknown. */
char *directory_claim_rank(const char *path, unsigned rank, unsigned ranks, bool force,
                           struct error *error);
/* Makes the folder a run whose parts are of a kind: "ranks", "samples" or "shards". */
bool directory_make_whole(const char *path, const char *kind, struct error *error);
/* Removes cgctl's files from a run directory, and the folder itself if that empties it. */
void directory_abandon(const char *path);
