/* The HTML page of diff and check. */
#pragma once

#include "cli/verb.h"
#include "compare/judgement.h"

#include <stdio.h>

/* `judgement` is NULL for diff. */
bool page_write(const struct arguments *arguments, const struct study *study,
                const struct judgement *judgement, FILE *stream, struct error *error);
