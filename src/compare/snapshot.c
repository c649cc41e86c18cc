#include "compare/snapshot.h"

#include "base/text.h"

enum {
    AMOUNTS_IN_BLOCK = 4096
};

static amount *new_amounts(struct snapshot *snapshot, size_t count)
{
    if (count >= snapshot->unused) {
        snapshot->unused = count + AMOUNTS_IN_BLOCK;
        vec_push(&snapshot->blocks, xcalloc(snapshot->unused, sizeof(amount)));
    }
    snapshot->unused -= count;
    return snapshot->blocks.items[snapshot->blocks.count - 1] + snapshot->unused;
}

static amount *new_costs(struct snapshot *snapshot)
{
    return new_amounts(snapshot, snapshot->events.count);
}

static void add_costs(const struct snapshot *snapshot, amount *sum, const amount *costs)
{
    for (size_t event = 0; event < snapshot->events.count; event++)
        sum[event] += costs[event];
}

struct snapshot snapshot_new(const strings *events)
{
    struct snapshot snapshot = {0};
    vec_each(event, events)
        strings_add(&snapshot.events, *event);
    snapshot.totals = new_costs(&snapshot);
    snapshot.spread = new_costs(&snapshot);
    return snapshot;
}

void snapshot_free(struct snapshot *snapshot)
{
    vec_each(block, &snapshot->blocks)
        free(*block);
    vec_free(&snapshot->blocks);
    vec_free(&snapshot->functions);
    vec_free(&snapshot->calls);
    strings_free(&snapshot->events);
    arena_free(&snapshot->names);
    *snapshot = (struct snapshot){0};
}

/* As UTF-8, so that a name is the same when it comes back from a baseline. */
static const char *keep_name(struct snapshot *snapshot, const char *name)
{
    size_t ascii = 0;
    while ((signed char)name[ascii] > 0)
        ascii++;
    if (!name[ascii])
        return arena_text(&snapshot->names, name, ascii);
    autofree char *valid = text_utf8(name);
    return arena_text(&snapshot->names, valid, strlen(valid));
}

struct snapshot_function *snapshot_add_function(struct snapshot *snapshot, const char *name,
                                                const char *object, const char *file)
{
    vec_push(&snapshot->functions, (struct snapshot_function){.name = keep_name(snapshot, name),
                                                              .object = keep_name(snapshot, object),
                                                              .file = keep_name(snapshot, file),
                                                              .self = new_costs(snapshot),
                                                              .inclusive = new_costs(snapshot),
                                                              .spread = new_costs(snapshot)});
    return &snapshot->functions.items[snapshot->functions.count - 1];
}

struct snapshot_call *snapshot_add_call(struct snapshot *snapshot, uint32_t caller, uint32_t callee)
{
    vec_push(&snapshot->calls, (struct snapshot_call){caller, callee, .cost = new_costs(snapshot)});
    return &snapshot->calls.items[snapshot->calls.count - 1];
}

int snapshot_function_order(const void *left, const void *right)
{
    const struct snapshot_function *a = left, *b = right;
    int order = strcmp(a->object, b->object);
    order = order ? order : strcmp(a->name, b->name);
    return order ? order : strcmp(a->file, b->file);
}

int snapshot_call_order(const struct snapshot_call *a, const struct snapshot_call *b)
{
    if (a->caller != b->caller)
        return a->caller < b->caller ? -1 : 1;
    return (a->callee > b->callee) - (a->callee < b->callee);
}

/* A counting sort, which keeps the order of equals. */
static void distribute(const struct snapshot_call *from, struct snapshot_call *to, size_t count,
                       size_t functions, bool by_caller)
{
    autofree size_t *starts = xcalloc(functions + 1, sizeof *starts);
    for (size_t i = 0; i < count; i++)
        starts[(by_caller ? from[i].caller : from[i].callee) + 1]++;
    for (size_t i = 0; i < functions; i++)
        starts[i + 1] += starts[i];
    for (size_t i = 0; i < count; i++)
        to[starts[by_caller ? from[i].caller : from[i].callee]++] = from[i];
}

void snapshot_sort_calls(struct snapshot_call *calls, size_t count, size_t functions)
{
    autofree struct snapshot_call *by_callee = xcalloc(count + 1, sizeof *by_callee);
    distribute(calls, by_callee, count, functions, false);
    distribute(by_callee, calls, count, functions, true);
}

static void add_to_function(const struct snapshot *snapshot, struct snapshot_function *sum,
                            const struct snapshot_function *function)
{
    sum->library |= function->library;
    sum->calls += function->calls;
    add_costs(snapshot, sum->self, function->self);
    add_costs(snapshot, sum->inclusive, function->inclusive);
    add_costs(snapshot, sum->spread, function->spread);
}

struct numbered {
    struct snapshot_function function;
    uint32_t number;
};

static void settle_functions(struct snapshot *snapshot)
{
    VEC(struct numbered) all = {0};
    for (uint32_t i = 0; i < snapshot->functions.count; i++)
        vec_push(&all, (struct numbered){snapshot->functions.items[i], i});
    vec_sort(&all, snapshot_function_order);
    autofree uint32_t *places = xcalloc(all.count + 1, sizeof *places);
    struct snapshot_function *kept = snapshot->functions.items;
    size_t count = 0;
    vec_each(entry, &all) {
        if (count && snapshot_function_order(&kept[count - 1], &entry->function) == 0) {
            add_to_function(snapshot, &kept[count - 1], &entry->function);
        } else {
            kept[count++] = entry->function;
        }
        places[entry->number] = (uint32_t)count - 1;
    }
    snapshot->functions.count = count;
    vec_each(call, &snapshot->calls) {
        call->caller = places[call->caller];
        call->callee = places[call->callee];
    }
    vec_free(&all);
}

void snapshot_settle(struct snapshot *snapshot)
{
    settle_functions(snapshot);
    snapshot_sort_calls(snapshot->calls.items, snapshot->calls.count, snapshot->functions.count);
    struct snapshot_call *kept = snapshot->calls.items;
    size_t count = 0;
    vec_each(call, &snapshot->calls) {
        if (count && snapshot_call_order(&kept[count - 1], call) == 0) {
            kept[count - 1].count += call->count;
            add_costs(snapshot, kept[count - 1].cost, call->cost);
        } else {
            kept[count++] = *call;
        }
    }
    snapshot->calls.count = count;
}

void snapshot_add(struct snapshot *sum, const struct snapshot *other)
{
    uint32_t first = (uint32_t)sum->functions.count;
    add_costs(sum, sum->totals, other->totals);
    add_costs(sum, sum->spread, other->spread);
    vec_each(function, &other->functions)
        add_to_function(
            sum, snapshot_add_function(sum, function->name, function->object, function->file),
            function);
    vec_each(call, &other->calls) {
        struct snapshot_call *copy =
            snapshot_add_call(sum, first + call->caller, first + call->callee);
        copy->count = call->count;
        add_costs(sum, copy->cost, call->cost);
    }
    snapshot_settle(sum);
}

static bool derive(struct snapshot *snapshot, amount **costs, const int64_t *weights,
                   bool is_spread)
{
    size_t count = snapshot->events.count;
    amount sum = 0;
    bool fits = true;
    for (size_t i = 0; i < count; i++) {
        amount term, weight = weights[i];
        fits &=
            !__builtin_mul_overflow(is_spread && weight < 0 ? -weight : weight, (*costs)[i], &term);
        fits &= !__builtin_add_overflow(sum, term, &sum);
    }
    *costs = memcpy(new_amounts(snapshot, count + 1), *costs, count * sizeof **costs);
    (*costs)[count] = sum;
    return fits && sum <= UINT64_MAX && sum >= INT64_MIN;
}

bool snapshot_derive(struct snapshot *snapshot, const char *name, const int64_t *weights)
{
    bool fits = derive(snapshot, &snapshot->totals, weights, false);
    fits &= derive(snapshot, &snapshot->spread, weights, true);
    vec_each(function, &snapshot->functions) {
        fits &= derive(snapshot, &function->self, weights, false);
        fits &= derive(snapshot, &function->inclusive, weights, false);
        fits &= derive(snapshot, &function->spread, weights, true);
    }
    vec_each(call, &snapshot->calls)
        fits &= derive(snapshot, &call->cost, weights, false);
    strings_add(&snapshot->events, name);
    return fits;
}

bool snapshot_is_empty(const struct snapshot *snapshot)
{
    for (size_t event = 0; event < snapshot->events.count; event++)
        if (snapshot->totals[event])
            return false;
    return true;
}

size_t event_place(const strings *events, const char *name)
{
    size_t place = 0;
    while (place < events->count && !text_equal(events->items[place], name))
        place++;
    return place;
}
