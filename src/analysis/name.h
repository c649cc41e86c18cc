/* Function names, as compilers write them and as people type them. Results are new strings. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Without a return type, parameters, qualifiers, symbol version or Rust hash:
 * "int sim::solve<2>(int) const" is "sim::solve<2>". */
char *name_bare(const char *name);
/* As name_bare, and without template arguments: "sim::solve". */
char *name_plain(const char *name);
/* At most `width` cells of a printable name. Parameters go first, then template arguments from the
 * innermost out, then leading scopes. */
char *name_shorten(const char *name, size_t width);
/* An address or "???" in place of a symbol. */
bool name_is_unknown(const char *name);
