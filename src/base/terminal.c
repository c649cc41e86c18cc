#include "base/terminal.h"

#include "base/memory.h"
#include "base/text.h"

#include <locale.h>
#include <pthread.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <wchar.h>

#define ELLIPSIS "..."

enum {
    ELLIPSIS_WIDTH = sizeof ELLIPSIS - 1,
    USUAL_WIDTH = 80
};

bool terminal_has_colour(FILE *stream)
{
    const char *refusal = getenv("NO_COLOR"), *kind = getenv("TERM");
    return isatty(fileno(stream)) && !(refusal && *refusal) && !(kind && text_equal(kind, "dumb"));
}

size_t terminal_width(FILE *stream)
{
    const char *columns = getenv("COLUMNS");
    uint64_t width;
    if (columns && text_to_u64(columns, &width) && width)
        return width;
    struct winsize size;
    if (ioctl(fileno(stream), TIOCGWINSZ, &size) != 0)
        return 0;
    return size.ws_col ? size.ws_col : USUAL_WIDTH;
}

const char *terminal_style(bool colour, enum style style)
{
    static const char *const sequences[] = {
        [STYLE_PLAIN] = "\033[0m", [STYLE_BOLD] = "\033[1m",   [STYLE_DIM] = "\033[2m",
        [STYLE_RED] = "\033[31m",  [STYLE_GREEN] = "\033[32m", [STYLE_YELLOW] = "\033[33m",
        [STYLE_CYAN] = "\033[36m",
    };
    return colour ? sequences[style] : "";
}

static locale_t utf8_locale;

static void open_utf8_locale(void)
{
    utf8_locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
}

/* Steps over one character, and returns its cells. */
static size_t step(const char **text)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if ((unsigned char)**text < 0x80)
        return ++*text, 1;
    pthread_once(&once, open_utf8_locale);
    locale_t previous = uselocale(utf8_locale);
    wchar_t character = 0;
    size_t length = mbrtowc(&character, *text, strnlen(*text, 4), &(mbstate_t){0});
    int cells = wcwidth(character);
    uselocale(previous);
    *text += length <= 4 ? length : 1;
    return cells < 0 ? 1 : (size_t)cells;
}

size_t text_width(const char *text)
{
    size_t width = 0;
    while (*text)
        width += step(&text);
    return width;
}

size_t text_fitting_length(const char *text, size_t width)
{
    const char *end = text, *next = text;
    for (size_t used = 0; *next && (used += step(&next)) <= width;)
        end = next;
    return (size_t)(end - text);
}

char *text_cut_end(const char *text, size_t width)
{
    if (!text[text_fitting_length(text, width)])
        return xstrdup(text);
    if (width <= ELLIPSIS_WIDTH)
        return xstrndup(ELLIPSIS, width);
    return xformat("%.*s" ELLIPSIS, (int)text_fitting_length(text, width - ELLIPSIS_WIDTH), text);
}

char *text_cut_start(const char *text, size_t width)
{
    size_t left = text_width(text);
    if (left <= width || width <= ELLIPSIS_WIDTH)
        return text_cut_end(text, width);
    while (left > width - ELLIPSIS_WIDTH)
        left -= step(&text);
    return xformat(ELLIPSIS "%s", text);
}
