#include "symbols/search.h"

#include "base/text.h"
#include "symbols/name.h"

static int by_value(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

long offsets_find(const offsets *sorted, uint64_t offset)
{
    const uint64_t *found =
        sorted->count ? bsearch(&offset, sorted->items, sorted->count, sizeof offset, by_value)
                      : NULL;
    return found ? found - sorted->items : -1;
}

/* glibc calls the implementations of strlen __strlen_sse2, __strlen_avx2 and so on. */
static void add_implementations(const struct object *object, const char *name, offsets *found)
{
    static const char *const variants[] = {"sse",     "ssse",  "avx", "evex",  "erms", "fma",
                                           "generic", "asimd", "sve", "a64fx", "mops", "power"};
    autofree char *prefix = xformat("__%.*s_", (int)strcspn(name, "@"), name);
    vec_each(symbol, &object->symbols) {
        const char *variant = text_after(symbol->name, prefix);
        for (size_t i = 0; variant && !strchr(variant, '.') && i < COUNT_OF(variants); i++)
            if (text_after(variant, variants[i]))
                vec_push(found, symbol->offset);
    }
}

static bool is_entry(const struct query *query, const char *symbol, bool with_parts)
{
    enum symbol_role role;
    name_stem(symbol, &role);
    return role == ROLE_ENTRY ||
           (role == ROLE_PART && (with_parts || strstr(query->text, ".part.")));
}

offsets search_entries(const struct object *object, const struct query *query, bool with_parts)
{
    offsets found = {0};
    vec_each(symbol, &object->symbols) {
        if (!query_matches(query, symbol->name) || !is_entry(query, symbol->name, with_parts))
            continue;
        if (symbol->indirect)
            add_implementations(object, symbol->name, &found);
        else
            vec_push(&found, symbol->offset);
    }
    vec_sort(&found, by_value);
    size_t kept = 0;
    vec_each(offset, &found)
        if (kept == 0 || found.items[kept - 1] != *offset)
            found.items[kept++] = *offset;
    found.count = kept;
    return found;
}
