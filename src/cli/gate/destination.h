/* Where a result goes and in which format: standard output, and each file of -o. */
#pragma once

#include "base/json.h"
#include "cli/verb.h"

#include <stdio.h>

enum result_format {
    FORMAT_TEXT,
    FORMAT_JSON,
    FORMAT_MARKDOWN,
    FORMAT_HTML,
    FORMAT_JUNIT,
};

struct destination {
    /* "-" is standard output. */
    const char *path;
    enum result_format format;
};

typedef VEC(struct destination) destinations;

/* -o, --force, and the options of the HTML page. Each verb has a --format of its own. */
extern const struct option_spec destination_options[];

/* Accepts the formats up to `last`. Fails, before any work is done, on a file that must not be
 * replaced. The caller frees the vector either way. */
bool destinations_choose(const struct arguments *arguments, enum result_format last,
                         destinations *list, struct error *error);

typedef void result_writer(const void *result, enum result_format format, FILE *stream);
bool destinations_write(const destinations *list, result_writer *write, const void *result,
                        struct error *error);

/* True with --force, and for a file that is absent, empty or has one of the marks near its start.
 * They end with NULL. */
bool may_replace(const struct arguments *arguments, const char *path, const char *const *marks,
                 struct error *error);
/* Takes the document. */
void json_put(json_t *document, FILE *stream);
