#include "cli/gate/destination.h"

#include "base/file.h"
#include "base/text.h"

#include <sys/stat.h>
#include <unistd.h>

const struct option_spec destination_options[] = {
    {"output", 'o', "FILE", "also write FILE, in the format of its extension; may be repeated"},
    {"force", 0, NULL, "replace a FILE that holds something else"},
    {"no-source", 0, NULL, "leave source code out of an HTML page"},
    {"include", 'I', "DIR", "look for the page's source files under DIR too"},
    {0},
};

static const struct {
    const char *name, *extension;
    /* What an earlier result in this format has near its start. */
    const char *marks[5];
} formats[] = {
    [FORMAT_TEXT] = {"text", ".txt", {"  Change  ", "incomparable: ", "Problem: ", " samples"}},
    [FORMAT_JSON] = {"json", ".json", {"\"verdict\": ", "\"kind\": \"cgctl diff"}},
    [FORMAT_MARKDOWN] = {"markdown", ".md", {"### cgctl "}},
    [FORMAT_HTML] = {"html", ".html", {"content=\"cgctl"}},
    [FORMAT_JUNIT] = {"junit", ".xml", {"name=\"cgctl check\""}},
};

bool may_replace(const struct arguments *arguments, const char *path, const char *const *marks,
                 struct error *error)
{
    struct stat facts;
    if (option_given(arguments, "force") || text_equal(path, "-") || stat(path, &facts) != 0 ||
        !S_ISREG(facts.st_mode) || !facts.st_size)
        return true;
    char start[512] = "";
    FILE *file = fopen(path, "re");
    if (file) {
        start[fread(start, 1, sizeof start - 1, file)] = '\0';
        fclose(file);
    }
    for (; *marks; marks++)
        if (strstr(start, *marks))
            return true;
    return fail(error, STATUS_BAD_INPUT, "%s exists and holds something else; --force replaces it",
                path);
}

static enum result_format format_of(const char *path, enum result_format fallback)
{
    for (enum result_format format = FORMAT_TEXT; format < COUNT_OF(formats); format++)
        if (text_ends_with(path, formats[format].extension))
            return format;
    return fallback;
}

bool destinations_choose(const struct arguments *arguments, enum result_format last,
                         destinations *list, struct error *error)
{
    const char *name = option_text(arguments, "format");
    enum result_format named = FORMAT_TEXT;
    enum result_format plain = option_given(arguments, "json") ? FORMAT_JSON : FORMAT_TEXT;
    while (name && named <= last && !text_equal(name, formats[named].name) &&
           !text_equal(name, formats[named].extension + 1))
        named++;
    if (named > last)
        return fail(error, STATUS_BAD_INPUT, "--format takes text, json, markdown%s%s, not '%s'",
                    last >= FORMAT_HTML ? ", html" : "", last >= FORMAT_JUNIT ? ", junit" : "",
                    name);
    bool printed = false;
    vec_each(option, &arguments->options) {
        if (!text_equal(option->spec->name, "output"))
            continue;
        enum result_format format = name ? named : format_of(option->value, plain);
        if (format > last)
            return fail(error, STATUS_BAD_INPUT, "%s: this result has no %s form", option->value,
                        formats[format].name);
        if (!may_replace(arguments, option->value, formats[format].marks, error))
            return false;
        vec_push(list, (struct destination){option->value, format});
        printed |= text_equal(option->value, "-");
    }
    if (!list->count && name && plain == FORMAT_JSON && named != FORMAT_JSON)
        return fail(error, STATUS_BAD_INPUT,
                    "--json and --format=%s both want standard output; "
                    "give the second a file with -o",
                    name);
    if (!list->count && named == FORMAT_HTML && isatty(STDOUT_FILENO))
        return fail(error, STATUS_BAD_INPUT, "html is not for a terminal; add -o FILE");
    if (!printed)
        vec_push(list, (struct destination){"-", name && !list->count ? named : plain});
    return true;
}

bool destinations_write(const destinations *list, result_writer *write, const void *result,
                        struct error *error)
{
    vec_each(destination, list) {
        autooutput struct output output = {0};
        if (!output_open(&output, destination->path, error))
            return false;
        write(result, destination->format, output.stream);
        if (!output_commit(&output, error))
            return false;
    }
    return true;
}

void json_put(json_t *document, FILE *stream)
{
    json_dumpf(document, stream, JSON_INDENT(2) | JSON_REAL_PRECISION(12));
    fputc('\n', stream);
    json_decref(document);
}
