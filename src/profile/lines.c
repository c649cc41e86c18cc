#include "profile/lines.h"

#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

enum {
    /* Small enough to stay in the processor's cache between the kernel's copy and the parser. */
    CHUNK = 128 * 1024,
    LINE_MAX_MIB = 16,
    PLAIN_MAX_GIB = 64,
    /* Real profiles shrink 5 to 50 times, and gzip's best is about 1,000. */
    RATIO_MAX = 250,
    RATIO_FREE_MIB = 64,
};

static void grow(struct lines *lines, size_t capacity)
{
    lines->buffer = xreallocarray(lines->buffer, capacity + 1 + LINES_PADDING * 2UL, 1);
    lines->capacity = capacity;
    memset(lines->buffer, 0, LINES_PADDING);
}

bool lines_open(struct lines *lines, const char *path, atomic_ullong *progress, struct error *error)
{
    bool standard = text_equal(path, "-");
    *lines = (struct lines){.name = standard ? "standard input" : path, .progress = progress};
    int fd = standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0 || !(lines->file = gzdopen(fd, "r")))
        return fail_errno(error, STATUS_BAD_INPUT, "cannot read %s", lines->name);
    grow(lines, CHUNK);
    lines->at = lines->end = lines->buffer + LINES_PADDING;
    return true;
}

void lines_close(struct lines *lines)
{
    if (lines->file)
        gzclose(lines->file);
    free(lines->buffer);
}

static bool check_size(struct lines *lines, size_t fresh, struct error *error)
{
    lines->plain_bytes += fresh;
    bool plain = gzdirect(lines->file);
    /* A pipe has no offset, so only the absolute limit holds for it. */
    int64_t offset = plain ? (int64_t)lines->plain_bytes : gzoffset(lines->file);
    if (offset > 0 && lines->progress)
        *lines->progress += (uint64_t)offset - lines->file_bytes;
    if (offset > 0)
        lines->file_bytes = (uint64_t)offset;
    if (!plain && lines->plain_bytes >> 30 >= PLAIN_MAX_GIB)
        return fail(error, STATUS_BAD_INPUT, "%s: decompresses to more than the limit of %d GiB",
                    lines->name, PLAIN_MAX_GIB);
    if (offset > 0 && lines->plain_bytes >> 20 >= RATIO_FREE_MIB &&
        lines->plain_bytes / RATIO_MAX > lines->file_bytes)
        return fail(error, STATUS_BAD_INPUT,
                    "%s: decompresses to more than the limit of %d times its size; if it is a "
                    "real profile, gunzip it first",
                    lines->name, RATIO_MAX);
    return true;
}

static bool check_text(const struct lines *lines, const char *text, size_t fresh,
                       struct error *error)
{
    const char *nul = memchr(text + lines->filled, '\0', fresh);
    if (!nul)
        return true;
    uint64_t number = lines->number + 1;
    for (const char *at = text; at < nul; at++)
        number += *at == '\n';
    bool wide = number == 1 && (text_after(text, "\xff\xfe") || text_after(text, "\xfe\xff"));
    return fail(error, STATUS_BAD_INPUT, "%s:%" PRIu64 ": %s", lines->name, number,
                wide ? "this is UTF-16; convert it with 'iconv -f UTF-16 -t UTF-8'"
                     : "binary data (a NUL byte), not a profile");
}

/* Appends to what is buffered; *fresh is 0 at the end of the file. */
static bool read_more(struct lines *lines, size_t *fresh, struct error *error)
{
    if (lines->filled >> 20 >= LINE_MAX_MIB)
        return fail(error, STATUS_BAD_INPUT,
                    "%s:%" PRIu64 ": the line is longer than the limit of %d MiB", lines->name,
                    lines->number + 1, LINE_MAX_MIB);
    if (lines->filled > lines->capacity / 2 && lines->capacity >> 20 < LINE_MAX_MIB)
        grow(lines, lines->capacity * 2);
    char *text = lines->buffer + LINES_PADDING;
    int got =
        gzread(lines->file, text + lines->filled, (unsigned)(lines->capacity - lines->filled));
    int code;
    gzerror(lines->file, &code);
    lines->cut |= code == Z_BUF_ERROR;
    if (code == Z_ERRNO)
        return fail_errno(error, STATUS_BAD_INPUT, "cannot read %s", lines->name);
    if (got < 0)
        return fail(error, STATUS_BAD_INPUT, "%s:%" PRIu64 ": the gzip data is damaged",
                    lines->name, lines->number + 1);
    *fresh = (size_t)got;
    memset(text + lines->filled + *fresh, 0, LINES_PADDING + 1);
    return check_text(lines, text, *fresh, error) && check_size(lines, *fresh, error);
}

bool lines_fill(struct lines *lines, struct error *error)
{
    if (lines->at < lines->end)
        return true;
    if (lines->unterminated || lines->failed)
        return false;
    bool first = !lines->plain_bytes;
    char *text = lines->buffer + LINES_PADDING;
    lines->filled -= (size_t)(lines->end - text);
    memmove(text, lines->end, lines->filled);
    const char *last = NULL;
    for (size_t fresh; !last; lines->filled += fresh) {
        if (!read_more(lines, &fresh, error))
            return lines->failed = true, false;
        text = lines->buffer + LINES_PADDING;
        lines->at = lines->end = text;
        if (!fresh && !lines->filled)
            return false;
        if (!fresh && first && memchr(text, '\r', lines->filled - 1)) {
            lines->failed = true;
            return fail(error, STATUS_BAD_INPUT,
                        "%s:1: lines end in a bare CR; convert them with mac2unix", lines->name);
        }
        if (!fresh) {
            text[lines->filled] = '\n';
            lines->unterminated = true;
            fresh = 1;
        }
        last = memrchr(text + lines->filled, '\n', fresh);
    }
    lines->end = last + 1;
    if (first && text_after(text, "\xef\xbb\xbf"))
        lines->at += 3;
    return true;
}

static bool is_hex(char byte)
{
    return ((unsigned)(byte - '0') < 10) + ((unsigned)((byte | ' ') - 'a') < 6);
}

const char *scan_number(const char *at, uint64_t *number)
{
    uint64_t value = 0;
    if (at[0] == '0' && (at[1] | ' ') == 'x') {
        if (!is_hex(at[2]))
            return NULL;
        for (at += 2; is_hex(*at); at++) {
            if (value >> 60)
                return NULL;
            value = value << 4 | (uint64_t)((*at & 0xf) + (*at >> 6) * 9);
        }
    }
    for (; is_digit(*at); at++)
        if (__builtin_mul_overflow(value, 10, &value) ||
            __builtin_add_overflow(value, (uint64_t)(*at - '0'), &value))
            return NULL;
    *number = value;
    return at;
}
