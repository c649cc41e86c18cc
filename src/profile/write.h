/* Writing the Callgrind format: one part, with a `summary:` and `totals:` that are its true sum.
 * Functions come in the order of their names, so equal profiles give equal bytes. The caller
 * checks the stream for errors. */
#pragma once

#include "profile/read.h"

#include <stdio.h>

struct write_options {
    /* Each is written after "desc: ", such as "Reason: phase2". A newline becomes a blank.
     * When there are any, they replace the inputs' Trigger, Timerange and Reason lines. Other
     * descriptions, such as those of the caches, are kept where all the inputs agree on them. */
    const char *const *descriptions;
    size_t description_count;
    /* The `part:` number. With 0, or a NULL command, what the inputs agree on is written. */
    uint64_t number;
    const char *command;
    /* Leave out the pid, thread, part number and time range. */
    bool canonical;
    /* The events to write, in order. With none: all that were measured. */
    const uint32_t *events;
    size_t event_count;
    /* The number of requests that the whole was measured over, or 0. */
    uint64_t per;
};

/* The profile must have DETAIL_LINES at least. To lose nothing, it has DETAIL_ALL and contexts. */
void profile_write(const struct profile *profile, const struct write_options *options,
                   FILE *stream);

/* Adds up whole dump files and writes them as one, with every line, address, call and jump.
 * Nothing is written unless all were read. Their `summary:` lines are ignored; a cut file is an
 * error. If `first_total` is set, it receives the sum of the first event. */
bool profile_combine(const char *const *paths, size_t count, const struct write_options *options,
                     FILE *stream, uint64_t *first_total, struct error *error);
