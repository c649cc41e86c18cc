/* An insert-only table from keys of one size to vectors of counters. Rows are numbered from 0 in
 * the order of their arrival. Adding a row moves the keys and values of the others. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define NO_ROW UINT32_MAX

/* Open addressing. A slot holds a hash above a row's number plus one, or 0 when it is free. */
struct index {
    uint64_t *slots;
    size_t size;
};

uint32_t hash_bytes(const void *bytes, size_t length);
/* Makes room for one more than `count` entries. */
void index_reserve(struct index *index, size_t count);

struct rows {
    size_t key_size, width, count, capacity;
    char *keys;
    uint64_t *values;
    struct index index;
};

/* Keys are compared as bytes, so they must have no padding. */
#define ROWS(key_type, counters) ((struct rows){.key_size = sizeof(key_type), .width = (counters)})

/* The key's row, which is added with zeroes if it is new. */
uint32_t rows_put(struct rows *rows, const void *key);
/* NO_ROW when absent. */
uint32_t rows_find(const struct rows *rows, const void *key);
/* Gives every row `width` counters: number i is the old number from[i], or 0 if that is NO_ROW. */
void rows_reshape(struct rows *rows, const uint32_t *from, size_t width);
/* Leaves an empty table of the same shape. */
void rows_free(struct rows *rows);

static inline const void *rows_key(const struct rows *rows, size_t row)
{
    return rows->keys + row * rows->key_size;
}

static inline uint64_t *rows_values(const struct rows *rows, size_t row)
{
    return rows->values + row * rows->width;
}

#define autorows __attribute__((cleanup(rows_free)))
