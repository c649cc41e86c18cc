/* Finding the functions that a FUNC operand means. */
#pragma once

#include "analysis/graph.h"

/* Sets marks[node] for each that the pattern means, and leaves the others alone. The first of these
 * readings to match any counts: the exact name; the name without its parameters (name_bare);
 * without template arguments too; its last scopes (solve for sim::solve); a glob. Contexts are
 * ignored unless the pattern has them. With no match it fails, and names the nearest. */
bool graph_match(const struct graph *graph, const char *pattern, bool *marks, struct error *error);
