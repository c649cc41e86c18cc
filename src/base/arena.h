/* Many small strings that never move and are freed together. All zeroes is an empty arena. */
#pragma once

#include "base/vec.h"

struct arena {
    strings blocks;
    char *next;
    size_t left;
};

/* A copy that ends in a NUL. */
const char *arena_text(struct arena *arena, const char *text, size_t length);
void arena_free(struct arena *arena);
