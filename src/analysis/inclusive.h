/* Private to src/analysis: the steps of graph_build once nodes and arcs are in place. */
#pragma once

#include "analysis/graph.h"

/* Sets `component`, `in_cycle` and `bottom_up`, without recursion. */
void find_components(struct graph *graph);
/* With `by_function`, nodes are functions, so that recursion levels say something about them. */
void find_inclusive_costs(struct graph *graph, bool by_function);
