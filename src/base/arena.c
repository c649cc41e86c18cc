#include "base/arena.h"

enum {
    BLOCK_SIZE = 64 * 1024
};

const char *arena_text(struct arena *arena, const char *text, size_t length)
{
    if (length >= arena->left) {
        arena->left = length < BLOCK_SIZE ? BLOCK_SIZE : length + 1;
        arena->next = xmalloc(arena->left);
        strings_take(&arena->blocks, arena->next);
    }
    char *copy = memcpy(arena->next, text, length);
    copy[length] = '\0';
    arena->next += length + 1;
    arena->left -= length + 1;
    return copy;
}

void arena_free(struct arena *arena)
{
    strings_free(&arena->blocks);
    *arena = (struct arena){0};
}
