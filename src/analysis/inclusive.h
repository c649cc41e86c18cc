/* Private to src/analysis: the steps of graph_build once nodes and arcs are in place. */
#pragma once

#include "analysis/graph.h"

/* Sets `component`, `in_cycle` and `bottom_up`, without recursion. */
void find_components(struct graph *graph);
/* With `by_function`, nodes are functions, so that recursion levels say something about them. */
void find_inclusive_costs(struct graph *graph, bool by_function);

/* A sum of arcs may pass 64 bits under recursion; it then stays at the top, to be capped later. */
static inline void cost_add_saturating(const event_set *events, uint64_t *sum, const uint64_t *cost)
{
    for (size_t i = 0; i < events->count; i++)
        if (__builtin_add_overflow(sum[i], cost[i], &sum[i]) && !events->items[i].is_signed)
            sum[i] = UINT64_MAX;
}

/* Costs that can be negative have no such bounds, and are left alone. */
static inline void cost_cap(const event_set *events, uint64_t *cost, const uint64_t *ceiling)
{
    for (size_t i = 0; i < events->count; i++)
        if (cost[i] > ceiling[i] && !events->items[i].is_signed)
            cost[i] = ceiling[i];
}
