#include "analysis/canonical.h"

#include "base/buffer.h"

enum {
    TAIL_DEPTH_MAX = 32
};

char *command_canonical(const char *command)
{
    struct buffer out = {0};
    for (const char *word = command; *word;) {
        size_t length = strcspn(word, " =");
        length += word[length] != '\0';
        const char *slash = memrchr(word, '/', length);
        const char *start = slash && (word == command || *word == '/') ? slash + 1 : word;
        buffer_add(&out, start, (size_t)(word + length - start));
        word += length;
    }
    return buffer_take(&out);
}

static const char *tail_of(const char *path, size_t depth)
{
    const char *at = strchr(path, '\0');
    while (at > path && (at[-1] != '/' || --depth))
        at--;
    return at;
}

/* Settles the paths whose tails of this depth are theirs alone. */
static void shorten(struct profile *profile, bool *open, size_t depth)
{
    const char **texts = profile->names.texts.items;
    size_t count = profile->names.texts.count;
    struct names tails = {0};
    autofree uint32_t *users = xcalloc(count, sizeof *users);
    for (size_t i = 0; i < count; i++)
        if (open[i])
            users[names_put_text(&tails, tail_of(texts[i], depth))]++;
    for (size_t i = 0; i < count; i++) {
        if (open[i] && users[names_put_text(&tails, tail_of(texts[i], depth))] == 1) {
            texts[i] = tail_of(texts[i], depth);
            open[i] = false;
        }
    }
    names_free(&tails);
}

void profile_canonicalize(struct profile *profile)
{
    autofree bool *is_path = xcalloc(profile->names.texts.count, sizeof *is_path);
    for (size_t i = 0; i < profile->functions.count; i++)
        is_path[profile_function(profile, i)->file] =
            is_path[profile_function(profile, i)->object] = true;
    const struct rows *tables[] = {&profile->places, &profile->sites, &profile->jumps};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        const struct place *places = (const void *)tables[i]->keys;
        for (size_t k = 0; k < tables[i]->count * tables[i]->key_size / sizeof *places; k++)
            is_path[places[k].file] = true;
    }
    for (size_t depth = 1; depth <= TAIL_DEPTH_MAX; depth++)
        shorten(profile, is_path, depth);
    vec_each(part, &profile->parts) {
        autofree char *command = part->command;
        part->command = command_canonical(command);
    }
}
