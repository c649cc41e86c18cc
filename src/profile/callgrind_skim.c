/* Nine lines in ten are a position and a few short costs, or a jump. Where positions are not kept,
 * this adds such lines up without a branch for each character. It accepts only what the general
 * reader would, and leaves every other line to it. */
#include "profile/callgrind.h"

#if defined(__x86_64__)

#include <immintrin.h>
#include <limits.h>

#define WITH_AVX2 __attribute__((target("avx2,bmi,bmi2,popcnt")))

enum {
    WINDOW = 16,
    LANES = 8,
    LANE_DIGITS = 4,
    SHAPE_BITS = 10,
    /* So that sums of four-digit numbers stay inside 32 bits. */
    RUN_BYTES_MAX = 512 * 1024,
    NOTHING = 0x80,
};

/* Where the digits of up to eight costs lie in a window: their last four, and the four before. */
struct shape {
    uint8_t low[LANES * LANE_DIGITS], high[LANES * LANE_DIGITS];
    /* The window's digits as bits, plus one so that 0 is unused. */
    uint32_t key;
    /* More than any file has, when a cost is too long for a lane. */
    uint32_t costs;
};

static void learn_shape(struct shape *shape, uint32_t digits)
{
    memset(shape, NOTHING, sizeof *shape);
    shape->key = digits + 1;
    for (shape->costs = 0; digits; shape->costs++) {
        int start = __builtin_ctz(digits), length = __builtin_ctz(~(digits >> start));
        if (length > 2 * LANE_DIGITS) {
            shape->costs = EVENTS_MAX + 1;
            return;
        }
        for (int i = 0; i < length; i++) {
            uint8_t *lanes = i < LANE_DIGITS ? shape->low : shape->high;
            lanes[(shape->costs + 1) * LANE_DIGITS - 1 - i % LANE_DIGITS] =
                (uint8_t)(start + length - 1 - i);
        }
        digits &= ~0U << (start + length);
    }
}

WITH_AVX2 static inline uint32_t bits_equal(__m256i text, char byte)
{
    return (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(text, _mm256_set1_epi8(byte)));
}

WITH_AVX2 static inline uint32_t bits_between(__m256i text, char first, char last)
{
    __m256i moved = _mm256_add_epi8(text, _mm256_set1_epi8((char)(SCHAR_MAX - last)));
    return (uint32_t)_mm256_movemask_epi8(
        _mm256_cmpgt_epi8(moved, _mm256_set1_epi8((char)(SCHAR_MAX - (last - first) - 1))));
}

/* A line of under 32 bytes, as one bit for each byte. */
struct outline {
    uint32_t length, digits;
    /* The first byte of each word, and the bytes that are neither digits nor blanks. */
    uint32_t starts, others;
    /* Of the others, those that are in order in a position: "+1", "-1", "*" and "0x1f". */
    uint32_t positional;
};

WITH_AVX2 static inline struct outline outline_of(const char *at)
{
    __m256i text = _mm256_loadu_si256((const __m256i *)at);
    uint32_t length = _tzcnt_u32(bits_equal(text, '\n'));
    uint32_t words = _bzhi_u32(~(bits_equal(text, ' ') | bits_equal(text, '\r')), length);
    uint32_t digits = bits_between(text, '0', '9') & words, starts = words & ~(words << 1);
    uint32_t signs = (bits_equal(text, '+') | bits_equal(text, '-')) & digits >> 1;
    uint32_t stars = bits_equal(text, '*') & ~(words >> 1);
    return (struct outline){length, digits, starts, words & ~digits, (signs | stars) & starts};
}

/* Addresses in full are rarer than steps, and are looked for only when a line has something else.
 */
WITH_AVX2 static inline uint32_t hex_numbers(const char *at, const struct outline *line)
{
    __m256i text = _mm256_loadu_si256((const __m256i *)at);
    uint32_t hex = line->digits | (bits_between(text, 'a', 'f') & line->others);
    uint32_t marks = bits_equal(text, 'x') & (bits_equal(text, '0') & line->starts) << 1 & hex >> 1;
    uint32_t numbers = hex & ~(hex + (marks << 1));
    return __builtin_popcount(numbers) <= 16 ? marks | numbers : 0;
}

/* The words after the first `count`, or UINT32_MAX if there are not that many. */
static inline uint32_t words_after(uint32_t starts, size_t count)
{
    for (; count > 1; count--)
        starts &= starts - 1;
    return starts ? starts & (starts - 1) : UINT32_MAX;
}

/* Such as "jcnd=3/8 +5 *" or "jump=5 0x1f0 12". Returns its length with the newline, or 0. */
WITH_AVX2 static inline uint32_t jump_length(const char *at, size_t positions)
{
    const size_t key = strlen("jump=");
    bool conditional = memcmp(at, "jcnd=", key) == 0;
    if (!conditional && memcmp(at, "jump=", key) != 0)
        return 0;
    at += key;
    struct outline line = outline_of(at);
    uint32_t targets = words_after(line.starts, 1), counts = (targets & -targets) - 1;
    uint32_t slash = bits_equal(_mm256_loadu_si256((const __m256i *)at), '/') & counts &
                     line.digits << 1 & line.digits >> 1;
    uint32_t allowed = slash | ((line.positional | hex_numbers(at, &line)) & ~counts);
    bool usual = line.length < 32 && (size_t)__builtin_popcount(line.starts) == positions + 1 &&
                 __builtin_popcount(slash) == conditional && !(line.others & ~allowed) &&
                 __builtin_popcount(line.digits) < 20;
    return usual ? (uint32_t)key + line.length + 1 : 0;
}

WITH_AVX2 static inline __m256i lane_values(__m256i digits, const uint8_t *order)
{
    __m256i lanes = _mm256_shuffle_epi8(digits, _mm256_loadu_si256((const __m256i *)order));
    return _mm256_madd_epi16(_mm256_maddubs_epi16(lanes, _mm256_set1_epi16(1 << 8 | 10)),
                             _mm256_set1_epi32(1 << 16 | 100));
}

/* The shape of a cost line's costs, which begin at *offset; or NULL. */
WITH_AVX2 static inline const struct shape *shape_of(struct shape *shapes, const char *at,
                                                     const struct outline *line, size_t positions,
                                                     uint32_t *offset)
{
    uint32_t costs = words_after(line->starts, positions);
    if (line->length == 32 || costs == UINT32_MAX)
        return NULL;
    *offset = _tzcnt_u32(costs | 1U << line->length);
    if (line->others & ~_bzhi_u32(line->positional, *offset) &&
        line->others & ~_bzhi_u32(line->positional | hex_numbers(at, line), *offset))
        return NULL;
    uint32_t digits = line->digits >> *offset;
    if (digits >> WINDOW || *offset >= 20)
        return NULL;
    struct shape *shape = &shapes[digits * 0x9e3779b1 >> (32 - SHAPE_BITS)];
    if (shape->key != digits + 1)
        learn_shape(shape, digits);
    return shape;
}

WITH_AVX2 static void skim(struct parser *parser, struct shape *shapes)
{
    struct lines *lines = &parser->reading->lines;
    const char *at = lines->at;
    const char *end = lines->end - at > RUN_BYTES_MAX ? at + RUN_BYTES_MAX : lines->end;
    size_t positions = parser->positions, columns = parser->columns, count = 0;
    __m256i low = _mm256_setzero_si256(), high = low;
    bool costs = false;
    for (uint32_t length, offset; at < end; at += length, count++) {
        if (*at >= 'a') {
            if (!(length = jump_length(at, positions)))
                break;
            parser->jump_target = NO_TARGET;
            continue;
        }
        struct outline line = outline_of(at);
        length = line.length + 1;
        const struct shape *shape = shape_of(shapes, at, &line, positions, &offset);
        if (!shape && length == 1)
            continue;
        if (!shape || shape->costs > columns)
            break;
        __m256i window =
            _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)(at + offset)));
        __m256i digits = _mm256_sub_epi8(window, _mm256_set1_epi8('0'));
        low = _mm256_add_epi32(low, lane_values(digits, shape->low));
        high = _mm256_add_epi32(high, lane_values(digits, shape->high));
        costs = true;
    }
    lines->at = at;
    lines->number += count;
    parser->has_pending |= costs;
    for (size_t i = 0; costs && i < LANES; i++)
        parser->pending[i] += (uint32_t)((__v8si)low)[i] + 10000ULL * (uint32_t)((__v8si)high)[i];
}

void skim_lines(struct parser *parser)
{
    uint64_t any = 0;
    for (size_t i = 0; i < LANES; i++)
        any |= parser->pending[i];
    /* Sums that near the top are left to the reader that checks each addition. */
    if (any > INT64_MAX || !__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi2"))
        return;
    if (!parser->shapes)
        parser->shapes = xcalloc(1 << SHAPE_BITS, sizeof *parser->shapes);
    skim(parser, parser->shapes);
}

#else

void skim_lines(struct parser *parser)
{
    (void)parser;
}

#endif
