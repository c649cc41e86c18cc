/* Small jobs on text. Functions that return `char *` give the caller a new string. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

static inline bool text_equal(const char *a, const char *b)
{
    return strcmp(a, b) == 0;
}

/* What follows the prefix, or NULL when text does not begin with it. */
static inline const char *text_after(const char *text, const char *prefix)
{
    size_t length = strlen(prefix);
    return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

bool text_ends_with(const char *text, const char *suffix);

/* Valid UTF-8: a byte that is not part of it is read as Latin-1. */
char *text_utf8(const char *text);
/* As text_utf8, and control and bidirectional-override characters become \xNN or \uNNNN. */
char *text_printable(const char *text);
/* The words as a person would type them into a shell. For display only. */
char *text_command_line(char *const *words, size_t count);

/* Decimal digits alone, with no sign or blank; false on overflow. */
bool text_to_u64(const char *text, uint64_t *value);

struct grouped {
    char text[28];
};
/* 1234567 as "1,234,567": `printf("%s", grouped(n).text)`. */
struct grouped grouped(uint64_t value);

static inline const char *plural(uint64_t count, const char *one, const char *many)
{
    return count == 1 ? one : many;
}

/* Edits between two words, ignoring case, with a swap of neighbours as one. For suggestions:
 * only the first 255 bytes of each count. */
unsigned text_distance(const char *a, const char *b);
