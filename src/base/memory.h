/* Allocation that never returns NULL, and clean-up at the end of a scope.
 * Running out of memory is the one failure that ends the process from here. */
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define NEVER_NULL __attribute__((returns_nonnull))

void *xmalloc(size_t size) NEVER_NULL;
void *xcalloc(size_t count, size_t size) NEVER_NULL;
void *xreallocarray(void *old, size_t count, size_t size) NEVER_NULL;
char *xstrdup(const char *text) NEVER_NULL;
char *xstrndup(const char *text, size_t length) NEVER_NULL;
char *xformat(const char *format, ...) PRINTF_LIKE(1, 2) NEVER_NULL;

static inline void free_indirect(void *pointer)
{
    free(*(void **)pointer);
}

#define autofree __attribute__((cleanup(free_indirect)))

/* Takes a value out of an auto-cleaned variable, to hand it on. */
#define steal(variable)                                                                            \
    ({                                                                                             \
        __typeof__(variable) stolen_ = (variable);                                                 \
        (variable) = NULL;                                                                         \
        stolen_;                                                                                   \
    })
