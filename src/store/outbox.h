/* Dumps are named and entered in the ledger before they are written. So whoever takes over from
 * a gatherer that was killed writes the same files, and none twice. */
#pragma once

#include "store/cause.h"
#include "store/ledger.h"

/* One dump for each thread among the pieces. With no pieces, an empty one like `last`. */
void outbox_add_dump(json_t *ledger, pid_t pid, const struct cause *label, const json_t *pieces,
                     const char *last, bool damaged);
/* Replaces the pieces, in the array, by one for each thread. */
void outbox_add_join(json_t *ledger, json_t *pieces);

/* Writes the entries in order, and stops at one that fails. `home` is the run directory, or NULL
 * when that is gone. */
bool outbox_flush(json_t *ledger, const char *shared, const char *home, struct error *error);
bool outbox_needs(const json_t *ledger, const char *piece);

/* The key in the ledger's receipts, which hold "files" and "damaged". */
char *receipt_key(uint64_t request, pid_t pid);
