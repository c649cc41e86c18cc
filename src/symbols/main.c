/* cgctl-symbols: one result a line, for symbols/lookup.h. */
#include "base/text.h"
#include "symbols/nearest.h"
#include "symbols/patterns.h"
#include "symbols/search.h"

#include <inttypes.h>
#include <stdio.h>

static void print_places(const struct query *query, char **files)
{
    for (size_t i = 0; files[i]; i++) {
        autoobject struct object object;
        object_open(&object, files[i]);
        offsets entries = search_entries(&object, query, true);
        vec_each(offset, &entries)
            printf("%zu %" PRIx64 "\n", i, *offset);
        vec_free(&entries);
    }
}

static void print_names(const struct query *query, char **programs,
                        void (*collect)(const struct query *, const strings *, strings *))
{
    autostrings strings files = {0};
    autostrings strings names = {0};
    for (; *programs; programs++)
        object_add_with_libraries(*programs, &files);
    collect(query, &files, &names);
    vec_each(name, &names)
        puts(*name);
}

static int usage(void)
{
    fputs("Usage: cgctl-symbols find FUNC FILE...\n"
          "       cgctl-symbols patterns FUNC PROGRAM\n"
          "       cgctl-symbols nearest FUNC FILE...\n",
          stderr);
    return STATUS_BAD_INPUT;
}

int main(int count, char **words)
{
    if (count < 3 || !*words[2] || strchr(words[2], '\n'))
        return usage();
    autoquery struct query query;
    query_init(&query, words[2]);
    if (text_equal(words[1], "find"))
        print_places(&query, words + 3);
    else if (text_equal(words[1], "patterns") && count == 4)
        print_names(&query, words + 3, patterns_for);
    else if (text_equal(words[1], "nearest"))
        print_names(&query, words + 3, nearest_names);
    else
        return usage();
    return fflush(stdout) == 0 ? STATUS_OK : STATUS_FAILED;
}
