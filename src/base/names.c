#include "base/names.h"

uint32_t names_put(struct names *names, const char *text, size_t length)
{
    index_reserve(&names->index, names->texts.count);
    uint32_t hash = hash_bytes(text, length);
    for (size_t at = hash;; at++) {
        uint64_t *slot = &names->index.slots[at & (names->index.size - 1)];
        if (!*slot) {
            vec_push(&names->texts, arena_text(&names->arena, text, length));
            *slot = (uint64_t)hash << 32 | names->texts.count;
            return (uint32_t)*slot - 1;
        }
        if (*slot >> 32 != hash)
            continue;
        const char *known = names->texts.items[(uint32_t)*slot - 1];
        if (strncmp(known, text, length) == 0 && !known[length])
            return (uint32_t)*slot - 1;
    }
}

void names_free(struct names *names)
{
    vec_free(&names->texts);
    arena_free(&names->arena);
    free(names->index.slots);
    *names = (struct names){0};
}
