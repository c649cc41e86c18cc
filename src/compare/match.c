#include "compare/match.h"

#include "analysis/name.h"
#include "base/buffer.h"
#include "base/file.h"
#include "base/text.h"
#include "compare/identity.h"

enum trait {
    NAME = 1,
    /* The name without parameters and return type. */
    STEM = 2,
    OBJECT = 4,
    FILE_NAME = 8,
    CALLS = 16,
    SELF_COST = 32,
    /* The round is for functions that have only an address, which moves with every edit. */
    UNNAMED = 64,
};

/* Each round pairs, of the functions that are left, those that agree in these traits. */
static const unsigned rounds[] = {
    NAME | OBJECT | FILE_NAME,
    NAME | FILE_NAME,
    NAME | OBJECT,
    NAME,
    STEM | FILE_NAME,
    UNNAMED | NAME | OBJECT | CALLS | SELF_COST,
    UNNAMED | OBJECT | CALLS | SELF_COST,
    UNNAMED | CALLS | SELF_COST,
    UNNAMED | NAME | OBJECT | CALLS,
    UNNAMED | OBJECT | CALLS,
    UNNAMED | CALLS,
    UNNAMED | NAME | OBJECT,
    UNNAMED | OBJECT,
};

struct candidate {
    char *key;
    bool after;
    uint32_t index;
};

typedef VEC(struct candidate) candidates;

static char *key_of(const struct snapshot_function *function, unsigned traits)
{
    struct buffer key = {0};
    if (traits & (NAME | STEM)) {
        autofree char *name = (traits & NAME ? brief_name : name_bare)(function->name);
        buffer_add_text(&key, name);
    }
    buffer_format(&key, "\n%s\n%s\n%llu\n%llu", traits & OBJECT ? function->object : "",
                  traits & FILE_NAME ? path_basename(function->file) : "",
                  (unsigned long long)(traits & CALLS ? function->calls : 0),
                  (unsigned long long)(traits & SELF_COST ? function->self[0] : 0));
    return buffer_take(&key);
}

static int by_key(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    int order = strcmp(a->key, b->key);
    if (order || a->after != b->after)
        return order ? order : a->after - b->after;
    return a->index < b->index ? -1 : 1;
}

static void add_candidates(candidates *list, const struct snapshot *snapshot, bool after,
                           const uint32_t *partners, unsigned traits)
{
    for (uint32_t i = 0; i < snapshot->functions.count; i++) {
        const struct snapshot_function *function = &snapshot->functions.items[i];
        if (partners[i] == UNMATCHED && name_is_unknown(function->name) == !!(traits & UNNAMED))
            vec_push(list, (struct candidate){key_of(function, traits), after, i});
    }
}

/* Several with one key are paired in order, but only if each side has as many. */
static void pair_candidates(const candidates *list, uint32_t *forward, uint32_t *backward)
{
    for (size_t start = 0, end; start < list->count; start = end) {
        const struct candidate *group = list->items + start;
        size_t before = 0;
        for (end = start; end < list->count && text_equal(list->items[end].key, group->key); end++)
            before += !list->items[end].after;
        for (size_t i = 0; 2 * before == end - start && i < before; i++) {
            forward[group[i].index] = group[before + i].index;
            backward[group[before + i].index] = group[i].index;
        }
    }
}

static uint32_t *all_unmatched(size_t count)
{
    uint32_t *partners = xcalloc(count + 1, sizeof *partners);
    for (size_t i = 0; i < count; i++)
        partners[i] = UNMATCHED;
    return partners;
}

uint32_t *match_functions(const struct snapshot *before, const struct snapshot *after)
{
    uint32_t *forward = all_unmatched(before->functions.count);
    autofree uint32_t *backward = all_unmatched(after->functions.count);
    /* Nearly all are identical, and both lists are sorted. */
    for (uint32_t i = 0, j = 0; i < before->functions.count && j < after->functions.count;) {
        int order =
            snapshot_function_order(&before->functions.items[i], &after->functions.items[j]);
        if (!order && !name_is_unknown(before->functions.items[i].name))
            forward[i] = j, backward[j] = i;
        i += order <= 0;
        j += order >= 0;
    }
    for (size_t round = 0; round < COUNT_OF(rounds); round++) {
        candidates list = {0};
        add_candidates(&list, before, false, forward, rounds[round]);
        add_candidates(&list, after, true, backward, rounds[round]);
        vec_sort(&list, by_key);
        pair_candidates(&list, forward, backward);
        vec_each(candidate, &list)
            free(candidate->key);
        vec_free(&list);
    }
    return forward;
}
