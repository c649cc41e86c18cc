#include "config.h"

#include "symbols/name.h"

#include "base/text.h"

#include <ctype.h>

/* base/memory.h is left out: libiberty declares xstrdup too, and the linker takes ours. */
#define HAVE_DECL_BASENAME 1
#if HAVE_LIBIBERTY_DEMANGLE_H
#include <libiberty/demangle.h>
#else
#include <demangle.h>
#endif

#define RUST_HASH_DIGITS 16

/* Go's main.work is no copy of main, so only these count. */
static const struct {
    const char *word;
    enum symbol_role role;
} suffixes[] = {
    {"isra", ROLE_ENTRY},       {"constprop", ROLE_ENTRY},   {"lto_priv", ROLE_ENTRY},
    {"llvm", ROLE_ENTRY},       {"specialized", ROLE_ENTRY}, {"__uniq", ROLE_ENTRY},
    {"localalias", ROLE_ENTRY}, {"default", ROLE_ENTRY},     {"arch_", ROLE_ENTRY},
    {"avx", ROLE_ENTRY},        {"sse", ROLE_ENTRY},         {"part", ROLE_PART},
    {"cold", ROLE_OTHER},       {"resolver", ROLE_OTHER},    {"_omp_fn", ROLE_OTHER},
};

bool name_is_letter(char byte)
{
    return isalnum((unsigned char)byte) || byte == '_';
}

static bool read_suffix(const char *text, enum symbol_role *role)
{
    for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++) {
        const char *rest = text_after(text, suffixes[i].word);
        if (rest && (!isalpha((unsigned char)*rest) || rest[-1] == '_')) {
            *role = suffixes[i].role > *role ? suffixes[i].role : *role;
            return true;
        }
    }
    return isdigit((unsigned char)*text);
}

/* Rust's older mangling has dots inside the name, which ends in "17h", a hash and "E". */
static const char *skip_rust_path(const char *symbol)
{
    for (const char *at = symbol; (at = strstr(at, "17h"));) {
        at += strlen("17h");
        if (strspn(at, "0123456789abcdef") == RUST_HASH_DIGITS && at[RUST_HASH_DIGITS] == 'E')
            return at;
    }
    return symbol;
}

size_t name_stem(const char *symbol, enum symbol_role *role)
{
    *role = text_after(symbol, "_ZT") || text_after(symbol, "_ZG") ? ROLE_OTHER : ROLE_ENTRY;
    const char *end = strchrnul(symbol, '@');
    for (const char *dot = skip_rust_path(symbol); (dot = strchr(dot, '.')); dot++)
        if (read_suffix(dot + 1, role) && dot < end)
            end = dot;
    return (size_t)(end - symbol);
}

char *name_demangle(const char *symbol, enum name_form form)
{
    static const int options[] = {
        [FORM_PATH] = 0,
        [FORM_CALL] = DMGL_PARAMS | DMGL_RET_DROP,
        [FORM_FULL] = DMGL_PARAMS,
        [FORM_HASHED] = DMGL_VERBOSE,
    };
    /* Rust first, since its older names are valid C++ ones too. cplus_demangle does the same, but
     * brings libiberty's xmalloc, which clashes with ours. */
    char *name = rust_demangle(symbol, options[form]);
    if (!name)
        name = cplus_demangle_v3(symbol, DMGL_ANSI | options[form]);
    return name ? name : xstrdup(symbol);
}

/* The brackets in "operator<<", "operator()" and "->" pair with nothing. */
static const char *skip_token(const char *text)
{
    const char *sign = text_after(text, "operator");
    if (!sign)
        return text + (text_after(text, "->") ? 2 : 1);
    if (text_after(sign, "()") || text_after(sign, "[]"))
        return sign + 2;
    return sign + strspn(sign, "<>=-*");
}

const char *name_step(const char *text)
{
    int depth = 0;
    do {
        depth += (strchr("<([{", *text) != NULL) - (strchr(">)]}", *text) != NULL);
        text = skip_token(text);
    } while (depth > 0 && *text);
    return text;
}
