#include "base/rows.h"

#include "base/memory.h"

#include <string.h>

static uint64_t mix(uint64_t state, uint64_t word)
{
    state = (state ^ word) * 0x9e3779b97f4a7c15;
    return state ^ state >> 29;
}

uint32_t hash_bytes(const void *bytes, size_t length)
{
    const unsigned char *at = bytes;
    uint64_t state = length, word;
    for (; length >= sizeof word; length -= sizeof word, at += sizeof word) {
        memcpy(&word, at, sizeof word);
        state = mix(state, word);
    }
    for (word = 0; length; length--)
        word = word << 8 | *at++;
    return (uint32_t)(mix(state, word) * 0xd6e8feb86659fd93 >> 32);
}

void index_reserve(struct index *index, size_t count)
{
    if (count * 3 < index->size * 2)
        return;
    size_t size = index->size ? index->size * 2 : 64;
    uint64_t *slots = xcalloc(size, sizeof *slots);
    for (size_t i = 0; i < index->size; i++) {
        if (!index->slots[i])
            continue;
        size_t at = index->slots[i] >> 32 & (size - 1);
        while (slots[at])
            at = (at + 1) & (size - 1);
        slots[at] = index->slots[i];
    }
    free(index->slots);
    *index = (struct index){slots, size};
}

static uint64_t *find_slot(const struct rows *rows, const void *key, uint32_t hash)
{
    for (size_t at = hash;; at++) {
        uint64_t *slot = &rows->index.slots[at & (rows->index.size - 1)];
        if (!*slot || (*slot >> 32 == hash &&
                       memcmp(rows_key(rows, (uint32_t)*slot - 1), key, rows->key_size) == 0))
            return slot;
    }
}

uint32_t rows_find(const struct rows *rows, const void *key)
{
    if (!rows->count)
        return NO_ROW;
    return (uint32_t)*find_slot(rows, key, hash_bytes(key, rows->key_size)) - 1;
}

static uint64_t *resize_values(uint64_t *values, size_t rows, size_t width)
{
    return xreallocarray(values, rows * width + 1, sizeof *values);
}

uint32_t rows_put(struct rows *rows, const void *key)
{
    index_reserve(&rows->index, rows->count);
    uint32_t hash = hash_bytes(key, rows->key_size);
    uint64_t *slot = find_slot(rows, key, hash);
    if (*slot)
        return (uint32_t)*slot - 1;
    if (rows->count == rows->capacity) {
        rows->capacity = rows->capacity ? rows->capacity * 2 : 32;
        rows->keys = xreallocarray(rows->keys, rows->capacity, rows->key_size);
        rows->values = resize_values(rows->values, rows->capacity, rows->width);
    }
    memcpy(rows->keys + rows->count * rows->key_size, key, rows->key_size);
    memset(rows_values(rows, rows->count), 0, rows->width * sizeof *rows->values);
    *slot = (uint64_t)hash << 32 | ++rows->count;
    return (uint32_t)rows->count - 1;
}

void rows_reshape(struct rows *rows, const uint32_t *from, size_t width)
{
    uint64_t *values = resize_values(NULL, rows->capacity, width);
    for (size_t row = 0; row < rows->count; row++)
        for (size_t i = 0; i < width; i++)
            values[row * width + i] = from[i] == NO_ROW ? 0 : rows_values(rows, row)[from[i]];
    free(rows->values);
    rows->values = values;
    rows->width = width;
}

void rows_free(struct rows *rows)
{
    free(rows->keys);
    free(rows->values);
    free(rows->index.slots);
    *rows = (struct rows){.key_size = rows->key_size, .width = rows->width};
}
