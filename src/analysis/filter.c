#include "analysis/filter.h"

#include "analysis/match.h"

enum {
    SWEEPS_MAX = 100
};

#define SETTLED 1e-9L

/* For one event. */
struct shares {
    const struct graph *graph;
    const bool *marks;
    bool drop;
    size_t event;
    /* Of each function's cost: the share with a marked function above, and with one below. Both
     * are 1 for a marked function. */
    long double *above, *below;
};

static long double size_of(const struct shares *shares, const uint64_t *cost)
{
    __int128 value = cost_value(&shares->graph->events->items[shares->event], cost[shares->event]);
    return (long double)(uint64_t)(value < 0 ? -value : value);
}

static long double share_above(const struct shares *shares, const struct node *node)
{
    long double marked = 0, all = 0, inclusive = size_of(shares, node->inclusive);
    for (size_t i = 0; i < node->caller_count; i++) {
        const struct arc *arc = node->callers[i];
        long double size = arc->caller == arc->callee ? 0 : size_of(shares, arc->cost);
        marked += size * shares->above[arc->caller];
        all += size;
    }
    return marked > 0 ? marked / (all > inclusive ? all : inclusive) : 0;
}

static long double share_below(const struct shares *shares, const struct node *node)
{
    long double marked = 0, all = size_of(shares, node->self);
    for (size_t i = 0; i < node->callee_count; i++) {
        const struct arc *arc = &node->callees[i];
        long double size = arc->caller == arc->callee ? 0 : size_of(shares, arc->cost);
        marked += size * shares->below[arc->callee];
        all += size;
    }
    return marked > 0 ? marked / all : 0;
}

/* One sweep is enough without cycles. With them the shares rise towards their limits. */
static void spread(struct shares *shares)
{
    const struct graph *graph = shares->graph;
    size_t count = graph->nodes.count;
    for (size_t i = 0; i < count; i++)
        shares->above[i] = shares->below[i] = shares->marks[i];
    long double rise = 1;
    for (int sweep = 0; sweep < SWEEPS_MAX && rise > SETTLED; sweep++) {
        rise = 0;
        for (size_t i = 0; i < count; i++) {
            uint32_t low = graph->bottom_up[i], high = graph->bottom_up[count - 1 - i];
            rise -= shares->below[low] + shares->above[high];
            if (!shares->marks[low])
                shares->below[low] = share_below(shares, &graph->nodes.items[low]);
            if (!shares->marks[high])
                shares->above[high] = share_above(shares, &graph->nodes.items[high]);
            rise += shares->below[low] + shares->above[high];
        }
    }
}

/* What rounding leaves over is carried to the next cost, so that their sum stays true. */
static void scale(uint64_t *counter, bool is_signed, long double share, long double *carry)
{
    if (share <= 0)
        *counter = 0;
    if (share <= 0 || share >= 1 || !*counter)
        return;
    bool negative = is_signed && (int64_t)*counter < 0;
    uint64_t size = negative ? -*counter : *counter;
    long double exact = size * share + *carry;
    uint64_t rounded = exact <= 0 ? 0 : exact >= size ? size : (uint64_t)(exact + 0.5L);
    *carry = exact - rounded;
    *counter = negative ? -rounded : rounded;
}

static long double kept(const struct shares *shares, long double marked)
{
    return shares->drop ? 1 - marked : marked;
}

static void scale_call(const struct shares *shares, uint32_t caller, uint32_t callee,
                       uint64_t *values)
{
    const event_set *events = shares->graph->events;
    callee = shares->graph->node_of[callee];
    long double above = shares->above[caller], below = shares->below[callee];
    scale(&values[shares->event], events->items[shares->event].is_signed,
          kept(shares, above + (1 - above) * below), &(long double){0});
    /* A call that leads to a marked function is whole, though only some of its cost is kept. */
    bool leads = shares->drop ? shares->marks[callee] : below > 0;
    if (shares->event == 0)
        scale(&values[events->count], false, kept(shares, leads ? 1 : above), &(long double){0});
}

static void apply(const struct shares *shares, struct profile *profile)
{
    size_t event = shares->event;
    bool is_signed = profile->events.items[event].is_signed;
    long double carry = 0;
    profile->totals[event] = 0;
    for (size_t i = 0; i < profile->functions.count; i++) {
        uint64_t *counter = &rows_values(&profile->functions, i)[event];
        scale(counter, is_signed, kept(shares, shares->above[i]), &carry);
        profile->totals[event] += *counter;
    }
    carry = 0;
    for (size_t i = 0; i < profile->places.count; i++) {
        const struct place *place = rows_key(&profile->places, i);
        scale(&rows_values(&profile->places, i)[event], is_signed,
              kept(shares, shares->above[place->function]), &carry);
    }
    for (size_t i = 0; i < profile->calls.count; i++) {
        const struct call *call = rows_key(&profile->calls, i);
        scale_call(shares, call->caller, call->callee, rows_values(&profile->calls, i));
    }
    for (size_t i = 0; i < profile->sites.count; i++) {
        const struct transfer *site = rows_key(&profile->sites, i);
        scale_call(shares, site->from.function, site->to.function, rows_values(&profile->sites, i));
    }
}

bool profile_filter(struct profile *profile, const strings *patterns, bool drop,
                    struct error *error)
{
    if (!patterns->count)
        return true;
    autograph struct graph graph = {0};
    if (!graph_build(&graph, profile, FOLD_NOTHING, error))
        return false;
    autofree bool *marks = xcalloc(graph.nodes.count + 1, sizeof *marks);
    vec_each(pattern, patterns)
        if (!graph_match(&graph, *pattern, marks, error))
            return false;
    autofree long double *room = xcalloc(2 * graph.nodes.count + 1, sizeof *room);
    struct shares shares = {&graph, marks, drop, 0, room, room + graph.nodes.count};
    for (; shares.event < profile->events.count; shares.event++) {
        spread(&shares);
        apply(&shares, profile);
    }
    return true;
}
