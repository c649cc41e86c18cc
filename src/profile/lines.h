/* Private to src/profile: a file, plain or gzip, as a stream of whole lines. */
#pragma once

#include "profile/read.h"

#include <endian.h>
#include <zlib.h>

/* That many bytes may be read before the first line and after the last. */
#define LINES_PADDING 64

struct lines {
    /* For messages. */
    const char *name;
    /* The lines at hand. Each ends in a newline. */
    const char *at, *end;
    /* Of the line that was taken last. A reader that moves `at` itself keeps this up to date. */
    uint64_t number;
    /* The line at hand is the last, and had no newline. */
    bool unterminated;
    /* The gzip stream stops short. */
    bool cut;
    bool failed;

    gzFile file;
    char *buffer;
    size_t capacity, filled;
    uint64_t plain_bytes, file_bytes;
    atomic_ullong *progress;
};

struct span {
    const char *at, *end;
};

bool lines_open(struct lines *lines, const char *path, atomic_ullong *progress,
                struct error *error);
/* Makes sure that a line is at hand. False at the end of the file, and on failure, which sets
 * `failed`. */
bool lines_fill(struct lines *lines, struct error *error);
void lines_close(struct lines *lines);

static inline bool is_blank(char byte)
{
    return byte == ' ' || byte == '\t' || byte == '\r';
}

static inline bool is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

static inline size_t span_length(struct span span)
{
    return (size_t)(span.end - span.at);
}

static inline void skip_blanks(struct span *span)
{
    while (span->at < span->end && is_blank(*span->at))
        span->at++;
}

/* Steps over the prefix if it is there. */
static inline bool span_skip(struct span *span, const char *prefix)
{
    size_t length = strlen(prefix);
    if (span_length(*span) < length || memcmp(span->at, prefix, length) != 0)
        return false;
    span->at += length;
    return true;
}

/* The line at hand, without the blanks around it. What follows it is a blank or a newline. */
static inline struct span lines_take(struct lines *lines)
{
    struct span line = {lines->at, rawmemchr(lines->at, '\n')};
    lines->at = line.end + 1;
    lines->number++;
    while (line.end > line.at && is_blank(line.end[-1]))
        line.end--;
    skip_blanks(&line);
    return line;
}

/* The end of the decimal or 0x number at `at`, which is a digit; or NULL above 64 bits. */
const char *scan_number(const char *at, uint64_t *number);

/* Takes a number from the front of a span that lies in a line, with its padding. False without a
 * digit, or above 64 bits. One of under eight digits is read as a word, with no branch on its
 * length. */
static inline bool span_number(struct span *span, uint64_t *number)
{
    const uint64_t each = 0x0101010101010101;
    uint64_t word;
    memcpy(&word, span->at, sizeof word);
    word = le64toh(word) ^ each * '0';
    uint64_t others = (word | (word + each * (0x80 - 10))) & each * 0x80;
    if (others & 0x80)
        return false;
    if (!others || (uint16_t)(word | ' ' << 8) == ('X' ^ '0') << 8) {
        const char *end = scan_number(span->at, number);
        span->at = end ? end : span->at;
        return end != NULL;
    }
    int digits = __builtin_ctzll(others) / 8;
    word <<= 64 - 8 * digits;
    word = (word * 10 + (word >> 8)) & 0x00ff00ff00ff00ff;
    word = (word * 100 + (word >> 16)) & 0x0000ffff0000ffff;
    *number = (uint32_t)(word * 10000 + (word >> 32));
    span->at += digits;
    return true;
}

/* For "%.*s": the start of a span, to quote in a message. */
#define QUOTED(span) (span_length(span) < 40 ? (int)span_length(span) : 40), (span).at
