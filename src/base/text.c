#include "base/text.h"

#include "base/buffer.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <locale.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <wchar.h>

bool text_ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text), wanted = strlen(suffix);
    return length >= wanted && text_equal(text + length - wanted, suffix);
}

static locale_t utf8_locale;

static void open_utf8_locale(void)
{
    utf8_locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
}

/* Decodes the character at text and appends it as UTF-8; returns how many bytes it took. */
static size_t add_character(struct buffer *out, const char *text, wchar_t *character)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    unsigned char byte = (unsigned char)*text;
    *character = byte;
    if (byte < 0x80) {
        buffer_add_byte(out, *text);
        return 1;
    }
    pthread_once(&once, open_utf8_locale);
    locale_t previous = uselocale(utf8_locale);
    size_t length = mbrtowc(character, text, strnlen(text, 4), &(mbstate_t){0});
    uselocale(previous);
    if (length <= 4 && *character <= 0x10ffff) {
        buffer_add(out, text, length);
        return length;
    }
    *character = byte;
    buffer_add(out, (char[]){(char)(0xc0 | byte >> 6), (char)(0x80 | (byte & 0x3f))}, 2);
    return 1;
}

static bool drives_terminal(wchar_t character)
{
    return character < 0x20 || (character >= 0x7f && character < 0xa0) ||
           (character >= 0x202a && character <= 0x202e) ||
           (character >= 0x2066 && character <= 0x2069);
}

static char *clean(const char *text, bool escape_controls)
{
    struct buffer out = {0};
    while (*text) {
        size_t plain = 0;
        while (text[plain] >= ' ' && text[plain] < 0x7f)
            plain++;
        buffer_add(&out, text, plain);
        text += plain;
        if (!*text)
            break;
        size_t before = out.length;
        wchar_t character;
        text += add_character(&out, text, &character);
        if (escape_controls && drives_terminal(character)) {
            out.length = before;
            buffer_format(&out, character < 0x100 ? "\\x%02x" : "\\u%04x", (unsigned)character);
        }
    }
    return buffer_take(&out);
}

char *text_utf8(const char *text)
{
    return clean(text, false);
}

char *text_printable(const char *text)
{
    return clean(text, true);
}

char *text_command_line(char *const *words, size_t count)
{
    struct buffer line = {0};
    for (size_t i = 0; i < count; i++) {
        if (i)
            buffer_add_byte(&line, ' ');
        if (*words[i] && !strpbrk(words[i], " \t\n'\"\\$`&|;<>()*?[]{}#~!")) {
            buffer_add_text(&line, words[i]);
            continue;
        }
        buffer_add_byte(&line, '\'');
        for (const char *at = words[i]; *at; at++)
            buffer_add(&line, *at == '\'' ? "'\\''" : at, *at == '\'' ? 4 : 1);
        buffer_add_byte(&line, '\'');
    }
    return buffer_take(&line);
}

bool text_to_u64(const char *text, uint64_t *value)
{
    if (!isdigit((unsigned char)*text))
        return false;
    char *end;
    errno = 0;
    *value = strtoull(text, &end, 10);
    return !errno && !*end;
}

struct grouped grouped(uint64_t value)
{
    char digits[24];
    int count = snprintf(digits, sizeof digits, "%" PRIu64, value);
    struct grouped result;
    char *out = result.text;
    for (int i = 0; i < count; i++) {
        if (i && (count - i) % 3 == 0)
            *out++ = ',';
        *out++ = digits[i];
    }
    *out = '\0';
    return result;
}

static bool same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

unsigned text_distance(const char *a, const char *b)
{
    size_t a_length = strnlen(a, 255), b_length = strnlen(b, 255);
    unsigned rows[3][256];
    for (size_t j = 0; j <= b_length; j++)
        rows[0][j] = (unsigned)j;
    for (size_t i = 1; i <= a_length; i++) {
        unsigned *row = rows[i % 3], *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        row[0] = (unsigned)i;
        for (size_t j = 1; j <= b_length; j++) {
            unsigned replace = above[j - 1] + !same_letter(a[i - 1], b[j - 1]);
            row[j] = MIN(replace, MIN(above[j], row[j - 1]) + 1);
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                same_letter(a[i - 2], b[j - 1]))
                row[j] = MIN(row[j], two_above[j - 2] + 1);
        }
    }
    return rows[a_length % 3][b_length];
}
