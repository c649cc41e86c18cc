/* Names, their ids, and Callgrind's suffixes. */
#include "profile/callgrind.h"

#include <inttypes.h>

enum {
    /* An id within this reach of the number of names is dense enough for a plain array. */
    NEAR_SPREAD = 8,
    NEAR_SLACK = 1 << 19,
};

/* Steps over "'2" when a recursion level stands there. */
static bool skip_level(struct span *suffix)
{
    const char *at = suffix->at + 1;
    while (at < suffix->end && is_digit(*at))
        at++;
    if (at == suffix->at + 1 || (at < suffix->end && *at != '\''))
        return false;
    suffix->at = at;
    return true;
}

/* Rust's lifetimes, as in `<&'a T>`, and LLVM's `f::'lambda'(int)` are part of a name. */
static bool quotes_within_name(struct span name, const char *quote)
{
    if (quote == name.at || quote + 1 == name.end)
        return true;
    bool qualifier = quote - name.at > 2 && (quote[-2] == '&' || memcmp(quote - 3, ") ", 2) == 0 ||
                                             memcmp(quote - 3, "t ", 2) == 0);
    return quote[-1] == '&' ? !qualifier : strchr("< ,(:", quote[-1]) != NULL;
}

static const char *find_suffix(struct span name, enum suffixes suffixes)
{
    for (const char *at = name.at;
         suffixes != SUFFIXES_NONE && (at = memchr(at, '\'', (size_t)(name.end - at))); at++) {
        if (at > name.at && skip_level(&(struct span){at, name.end}))
            return at;
        if (suffixes != SUFFIXES_ALL)
            continue;
        if (!quotes_within_name(name, at))
            return at;
        const char *closing = memchr(at + 1, '\'', (size_t)(name.end - at - 1));
        if (at > name.at && at[-1] == ':' && closing)
            at = closing;
    }
    return name.end;
}

static struct symbol make_symbol(struct parser *parser, enum name_kind kind, struct span text)
{
    struct profile *profile = parser->profile;
    struct symbol symbol = {.defined = true};
    if (!span_length(text))
        return symbol;
    struct span suffix = {kind == FUNCTION_NAME ? find_suffix(text, parser->suffixes) : text.end,
                          text.end};
    size_t base_length = (size_t)(suffix.at - text.at);
    symbol.key.name = symbol.key.base = names_put(&profile->names, text.at, base_length);
    if (!span_length(suffix))
        return symbol;
    symbol.key.nested = skip_level(&suffix);
    profile->has_levels |= symbol.key.nested;
    if (profile->contexts) {
        symbol.key.name = names_put(&profile->names, text.at, span_length(text));
    } else if (symbol.key.nested) {
        autofree char *name = xmalloc(base_length + 2);
        memcpy(mempcpy(name, text.at, base_length), (char[]){'\'', '2'}, 2);
        symbol.key.name = names_put(&profile->names, name, base_length + 2);
    }
    return symbol;
}

static struct symbol *find_symbol(struct symbols *symbols, uint64_t id, bool create)
{
    if (id < symbols->near.count && symbols->near.items[id].defined)
        return &symbols->near.items[id];
    uint32_t row = rows_find(&symbols->far_ids, &id);
    if (row != NO_ROW)
        return &symbols->far.items[row];
    if (!create)
        return NULL;
    if (id >= ++symbols->count * NEAR_SPREAD + NEAR_SLACK) {
        symbols->far_ids.key_size = sizeof id;
        rows_put(&symbols->far_ids, &id);
        vec_push(&symbols->far, (struct symbol){0});
        return &symbols->far.items[symbols->far.count - 1];
    }
    if (id >= symbols->near.count) {
        vec_reserve(&symbols->near, id + 1);
        memset(symbols->near.items + symbols->near.count, 0,
               (id + 1 - symbols->near.count) * sizeof(struct symbol));
        symbols->near.count = id + 1;
    }
    return &symbols->near.items[id];
}

struct mention read_name(struct parser *parser, enum name_kind kind, struct span text)
{
    struct symbols *symbols = &parser->symbols[kind];
    skip_blanks(&text);
    struct span rest = text;
    uint64_t id;
    if (!span_skip(&rest, "(") || !span_number(&rest, &id) || !span_skip(&rest, ")"))
        return (struct mention){make_symbol(parser, kind, text), NO_ROW};
    skip_blanks(&rest);
    struct symbol *symbol = find_symbol(symbols, id, false);
    if (!symbol || span_length(rest)) {
        /* Callgrind writes "(1) " for an empty name, which has its blank to tell it apart. */
        if (!span_length(rest) && *rest.end != ' ')
            profile_warn(parser->profile,
                         "%s:%" PRIu64 ": name (%" PRIu64
                         ") is never defined; its cost is under ???",
                         parser->reading->lines.name, parser->reading->lines.number, id);
        symbol = find_symbol(symbols, id, true);
        *symbol = make_symbol(parser, kind, rest);
    }
    bool near = id < symbols->near.count && symbol == &symbols->near.items[id];
    return (struct mention){*symbol, near ? (uint32_t)id : NO_ROW};
}

uint32_t function_row(struct parser *parser, const struct mention *function, uint32_t object,
                      uint32_t file)
{
    struct function key = function->symbol.key;
    if (function->symbol.row && key.object == object && key.file == file)
        return function->symbol.row - 1;
    key.object = object;
    key.file = file;
    uint32_t row = rows_put(&parser->profile->functions, &key);
    struct symbol *near = parser->symbols[FUNCTION_NAME].near.items;
    if (function->id != NO_ROW && near[function->id].key.name == key.name)
        near[function->id] = (struct symbol){key, row + 1, true};
    return row;
}

void symbols_free(struct symbols *symbols)
{
    vec_free(&symbols->near);
    vec_free(&symbols->far);
    rows_free(&symbols->far_ids);
}
