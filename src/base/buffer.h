/* Growing text or bytes. All zeroes is an empty buffer; once added to, data ends in a NUL. */
#pragma once

#include "base/error.h"

#include <stddef.h>

struct buffer {
    char *data;
    size_t length, capacity;
};

void buffer_add(struct buffer *buffer, const void *bytes, size_t length);
void buffer_add_text(struct buffer *buffer, const char *text);
void buffer_add_byte(struct buffer *buffer, char byte);
void buffer_format(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);
/* Removes bytes from the front. */
void buffer_consume(struct buffer *buffer, size_t length);
void buffer_clear(struct buffer *buffer);
/* Never NULL. */
const char *buffer_text(const struct buffer *buffer);
/* Hands the text to the caller and leaves the buffer empty. Never NULL. */
char *buffer_take(struct buffer *buffer);
void buffer_free(struct buffer *buffer);

#define autobuffer __attribute__((cleanup(buffer_free)))
