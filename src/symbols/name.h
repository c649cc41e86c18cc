/* What a symbol's name says. Functions that return `char *` give the caller a new string. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum symbol_role {
    /* The function, or a copy that the compiler made of all of it. */
    ROLE_ENTRY,
    /* Its body without the first checks, which callers may have inlined: f.part.0. */
    ROLE_PART,
    /* Code that is no call of the function: f.cold, f.resolver, a thunk. */
    ROLE_OTHER,
};

/* The length of the symbol without the compiler's suffixes and the version. */
size_t name_stem(const char *symbol, enum symbol_role *role);

enum name_form {
    /* sim::solve<int> */
    FORM_PATH,
    /* sim::solve<int>(int) const */
    FORM_CALL,
    /* long sim::solve<int>(int) const, which is how Callgrind writes it */
    FORM_FULL,
    /* With Rust's hashes. */
    FORM_HASHED,
};

/* A symbol that is not mangled comes back as it is. */
char *name_demangle(const char *symbol, enum name_form form);

/* Past the bracketed group that starts here, or else past one character or operator's name. */
const char *name_step(const char *text);
bool name_is_letter(char byte);
