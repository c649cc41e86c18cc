#include "compare/identity.h"

#include "analysis/name.h"
#include "base/buffer.h"
#include "base/file.h"
#include "base/text.h"

#include <ctype.h>
#include <zlib.h>

#define HEX_DIGITS "0123456789abcdef"

enum {
    RUST_HASH_DIGITS = 16,
    BRIEF_LENGTH = 60,
};

static bool starts_with_any(const char *text, const char *const *prefixes)
{
    for (; *prefixes; prefixes++)
        if (text_after(text, *prefixes))
            return true;
    return false;
}

static bool contains_any(const char *text, const char *const *words)
{
    for (; *words; words++)
        if (strstr(text, *words))
            return true;
    return false;
}

static bool is_compiler_suffix(const char *at)
{
    static const char *const words[] = {"isra",       "part",  "cold",   "constprop",   "lto_priv",
                                        "localalias", "clone", "llvm",   "specialized", "__uniq",
                                        "__part",     "lto",   "argelim"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        const char *end = text_after(at + 1, words[i]);
        if (end && (!*end || *end == '.'))
            /* Only these two come without a number; pkg.clone is a name in Go. */
            return (*end && isdigit((unsigned char)end[1])) || text_equal(words[i], "cold") ||
                   text_equal(words[i], "localalias");
    }
    return false;
}

/* The length of what to leave out at this place, or 0. */
static size_t unstable_length(const char *name, const char *at)
{
    if (text_after(at, " [clone .") && !text_after(at, " [clone ._omp"))
        return strcspn(at, "]") + (strchr(at, ']') != NULL);
    if (at == name)
        return 0;
    if (*at == '.' && is_compiler_suffix(at))
        return strcspn(at, "'");
    if (*at == '@' && (at[1] == '@' || (isupper((unsigned char)at[1]) && strchr(at, '_'))))
        return strcspn(at, "'");
    if (text_after(at, "::h") && strspn(at + 3, HEX_DIGITS) == RUST_HASH_DIGITS &&
        !isalnum((unsigned char)at[3 + RUST_HASH_DIGITS]))
        return 3 + RUST_HASH_DIGITS;
    if (text_after(at, "17h") && strspn(at + 3, HEX_DIGITS) == RUST_HASH_DIGITS &&
        text_after(name, "_ZN"))
        return 3 + RUST_HASH_DIGITS;
    /* A crate's disambiguator in Rust's v0 names: mycrate[1a2b3c4d5e6f7a8b]::parse. */
    size_t digits = *at == '[' ? strspn(at + 1, HEX_DIGITS) : 0;
    return digits >= RUST_HASH_DIGITS / 2 && text_after(at + 1 + digits, "]::") ? digits + 2 : 0;
}

char *stable_name(const char *name)
{
    struct buffer stable = {0};
    for (const char *at = name; *at;) {
        size_t plain = strcspn(at, " .@:1[");
        buffer_add(&stable, at, plain);
        at += plain;
        size_t skipped = *at ? unstable_length(name, at) : 0;
        if (skipped)
            at += skipped;
        else if (*at)
            buffer_add_byte(&stable, *at++);
    }
    return buffer_take(&stable);
}

bool is_split_part(const char *name)
{
    return strstr(name, ".part.") || strstr(name, ".__part.") || is_cold_part(name);
}

bool is_cold_part(const char *name)
{
    return strstr(name, ".cold");
}

bool is_runtime_object(const char *path)
{
    static const char *const runtimes[] = {
        "ld-linux",   "ld-musl",    "libc.so",   "libc-2.",      "libm.so",
        "libm-2.",    "libpthread", "libgcc_s.", "libstdc++.so", "libc++.so",
        "libc++abi.", "vgpreload_", NULL};
    const char *base = path_basename(path);
    return strstr(base, ".so") && starts_with_any(base, runtimes);
}

static bool is_system_object(const char *path)
{
    static const char *const folders[] = {"/lib/", "/lib32/", "/lib64/", "/usr/lib", NULL};
    return is_runtime_object(path) ||
           (strstr(path_basename(path), ".so") && starts_with_any(path, folders));
}

/* An optimiser leaves nothing of a lambda but the template that calls it through a pointer. */
static bool wraps_own_lambda(const char *name)
{
    return (text_after(name, "std::_Function_handler<") ||
            text_after(name, "std::thread::_State_impl<")) &&
           (strstr(name, "::_M_invoke(") || strstr(name, "::_M_run(")) &&
           (strstr(name, "::{lambda(") || strstr(name, "::$_")) && !strstr(name, "std::__detail");
}

/* By name, since Callgrind gives a function the file of its first instruction, which may have
 * been inlined from a library's header. */
static bool is_standard_template(const char *name)
{
    static const char *const cxx[] = {
        "std::", "__gnu_cxx::", "__cxxabiv1::", "boost::", "operator new", "operator delete", NULL};
    static const char *const rust[] = {"core::", "alloc::", "std::", "hashbrown::", "__rust", NULL};
    if (!strpbrk(name, ": ") && !text_after(name, "__rust"))
        return false;
    if (!contains_any(name, cxx) && !contains_any(name, rust))
        return false;
    autofree char *bare = name_bare(name);
    if (starts_with_any(bare, cxx))
        return true;
    /* C++ programs have namespaces called core too, and their names list parameters. */
    return text_equal(bare, name) && starts_with_any(name + strspn(name, "<&"), rust);
}

bool is_library_code(const char *name, const char *object, const char *file)
{
    static const char *const reserved[] = {"__", "_IO_", "_int_", "_dl_", NULL};
    if (text_equal(name, "(below main)") || text_equal(name, "_start"))
        return true;
    /* Stubs and start-up code lie outside any object's text. */
    if (!*object && text_after(name, "0x") && name_is_unknown(name))
        return true;
    /* The C library of a static program has no object of its own. */
    if (!*file && starts_with_any(name, reserved) && !strstr(name, "_MOD_"))
        return true;
    return is_system_object(object) || (is_standard_template(name) && !wraps_own_lambda(name));
}

char *brief_name(const char *name)
{
    size_t length = strlen(name);
    if (length <= BRIEF_LENGTH)
        return xstrdup(name);
    size_t kept = BRIEF_LENGTH - strlen("...#01234567");
    while ((name[kept] & 0xc0) == 0x80)
        kept--;
    return xformat("%.*s...#%08lx", (int)kept, name, crc32_z(0, (const Bytef *)name, length));
}
