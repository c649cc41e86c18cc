/* Independent jobs on all cores. */
#pragma once

#include <stddef.h>

/* Calls job(context, i) once for each i below count, lowest first, and returns when all are done.
 */
void parallel_each(size_t count, void (*job)(void *context, size_t index), void *context);
