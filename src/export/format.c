#include "export/format.h"

#include "base/text.h"

#include <strings.h>
#include <sys/stat.h>
#include <zlib.h>

static const struct export_format *const formats[] = {
    &html_format,       &svg_format, &folded_format, &pprof_format,
    &speedscope_format, &dot_format, &csv_format,
};

const struct export_format *format_by_name(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (strcasecmp(formats[i]->name, name) == 0)
            return formats[i];
    return NULL;
}

const struct export_format *format_by_ending(const char *path)
{
    size_t length = strlen(path);
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        for (const char *const *ending = formats[i]->endings; *ending; ending++)
            if (length >= strlen(*ending) &&
                strcasecmp(path + length - strlen(*ending), *ending) == 0)
                return formats[i];
    return NULL;
}

static void read_start(const char *path, struct buffer *start)
{
    char bytes[1 << 16];
    gzFile file = gzopen(path, "rbe");
    if (!file)
        return;
    int length = gzread(file, bytes, sizeof bytes);
    gzclose(file);
    buffer_add(start, bytes, length < 0 ? 0 : (size_t)length);
}

bool format_may_replace(const struct export_format *format, const char *path, struct error *error)
{
    struct stat facts;
    if (text_equal(path, "-") || stat(path, &facts) != 0 || !S_ISREG(facts.st_mode) ||
        !facts.st_size)
        return true;
    autobuffer struct buffer start = {0};
    read_start(path, &start);
    if (start.length && format->recognise(&start))
        return true;
    return fail(error, STATUS_BAD_INPUT, "%s exists and is no %s export; --force replaces it", path,
                format->name);
}
