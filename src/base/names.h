/* Interned strings: equal texts get one number, counted from 0. All zeroes is an empty set. */
#pragma once

#include "base/arena.h"
#include "base/rows.h"

struct names {
    /* By number. A text stays where it is until names_free. */
    VEC(const char *) texts;
    struct arena arena;
    struct index index;
};

/* The text must hold no NUL. */
uint32_t names_put(struct names *names, const char *text, size_t length);
void names_free(struct names *names);

static inline uint32_t names_put_text(struct names *names, const char *text)
{
    return names_put(names, text, strlen(text));
}
