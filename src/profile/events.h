/* Event sets and costs. A cost is an array of uint64_t, one for each event of its profile. */
#pragma once

#include "base/rows.h"
#include "base/vec.h"

#define EVENTS_MAX 256
#define NO_EVENT NO_ROW

struct event {
    char *name;
    /* Some value was negative, as in cg_diff's output: all of them are two's complement. */
    bool is_signed;
    /* Computed from the others by a formula, and not measured. These come last. */
    bool derived;
};

typedef VEC(struct event) event_set;

/* An `event:` line. Either text may be "". */
struct event_definition {
    char *name, *formula, *long_name;
};

typedef VEC(struct event_definition) event_definitions;

/* NO_EVENT when absent. */
uint32_t event_find(const event_set *events, const char *name);
/* "Ir, Dr, Dw", as a new string. */
char *event_names(const event_set *events);
/* NULL when absent. */
const struct event_definition *event_definition_find(const event_definitions *definitions,
                                                     const char *name);
/* Copies the texts. The first definition of a name stays. */
void event_define(event_definitions *definitions, const char *name, const char *formula,
                  const char *long_name);
void event_definitions_free(event_definitions *definitions);

/* The number that a counter stands for. */
static inline __int128 cost_value(const struct event *event, uint64_t counter)
{
    return event->is_signed ? (__int128)(int64_t)counter : (__int128)counter;
}

static inline bool cost_fits(const struct event *event, __int128 value)
{
    return cost_value(event, (uint64_t)value) == value;
}

/* Whether adding `cost` gave `sum` without overflow. */
bool cost_sum_fits(const event_set *events, const uint64_t *sum, const uint64_t *cost);

/* False on overflow. */
static inline bool cost_add(const event_set *events, uint64_t *sum, const uint64_t *cost)
{
    uint64_t bits = 0;
    for (size_t i = 0, count = events->count; i < count; i++) {
        bits |= sum[i] | cost[i];
        sum[i] += cost[i];
    }
    return !(bits >> 62) || cost_sum_fits(events, sum, cost);
}

static inline bool cost_is_zero(const uint64_t *cost, size_t width)
{
    uint64_t any = 0;
    for (size_t i = 0; i < width; i++)
        any |= cost[i];
    return !any;
}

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
