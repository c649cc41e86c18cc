/* What stays the same about a function when its program is built again. */
#pragma once

#include <stdbool.h>

/* A new string: the name without compiler suffixes, symbol version and Rust hashes. */
char *stable_name(const char *name);
/* Whether the name is that of a part which the compiler split off, such as f.part.0 or f.cold. */
bool is_split_part(const char *name);
bool is_cold_part(const char *name);
/* Whether it is code of the system or of a standard library. Takes whole paths, or "". */
bool is_library_code(const char *name, const char *object, const char *file);
/* The loader, or the library of the C or C++ language. */
bool is_runtime_object(const char *path);
/* A new string that tells a long name from others in few characters. A short one stays as it is.
 * Baselines hold these, so the result for a name must never change. */
char *brief_name(const char *name);
