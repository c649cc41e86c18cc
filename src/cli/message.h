/* What the cli says to people and to scripts. */
#pragma once

#include "base/json.h"

/* One line on standard error, after "cgctl: ", with users' text made harmless. */
void say(const char *format, ...) PRINTF_LIKE(1, 2);

/* A new object that holds "format": 1. */
json_t *document_new(void);
/* To standard output. Takes the reference. */
void document_print(json_t *document);
