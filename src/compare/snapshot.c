#include "compare/snapshot.h"

#include "base/text.h"

static amount *new_costs(const struct snapshot *snapshot)
{
    return xcalloc(snapshot->events.count + 1, sizeof(amount));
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

static void function_free(struct snapshot_function *function)
{
    free(function->self);
    free(function->inclusive);
    free(function->spread);
}

void snapshot_free(struct snapshot *snapshot)
{
    vec_each(function, &snapshot->functions)
        function_free(function);
    vec_each(call, &snapshot->calls)
        free(call->cost);
    vec_free(&snapshot->functions);
    vec_free(&snapshot->calls);
    strings_free(&snapshot->events);
    arena_free(&snapshot->names);
    free(snapshot->totals);
    free(snapshot->spread);
    *snapshot = (struct snapshot){0};
}

/* As UTF-8, so that a name is the same when it comes back from a baseline. */
static const char *keep_name(struct snapshot *snapshot, const char *name)
{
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

int snapshot_call_order(const void *left, const void *right)
{
    const struct snapshot_call *a = left, *b = right;
    if (a->caller != b->caller)
        return a->caller < b->caller ? -1 : 1;
    return (a->callee > b->callee) - (a->callee < b->callee);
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
            function_free(&entry->function);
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
    vec_sort(&snapshot->calls, snapshot_call_order);
    struct snapshot_call *kept = snapshot->calls.items;
    size_t count = 0;
    vec_each(call, &snapshot->calls) {
        if (count && snapshot_call_order(&kept[count - 1], call) == 0) {
            kept[count - 1].count += call->count;
            add_costs(snapshot, kept[count - 1].cost, call->cost);
            free(call->cost);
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

static bool derive(amount **costs, size_t count, const int64_t *weights, bool is_spread)
{
    amount sum = 0;
    bool fits = true;
    for (size_t i = 0; i < count; i++) {
        amount term, weight = weights[i];
        fits &=
            !__builtin_mul_overflow(is_spread && weight < 0 ? -weight : weight, (*costs)[i], &term);
        fits &= !__builtin_add_overflow(sum, term, &sum);
    }
    *costs = xreallocarray(*costs, count + 1, sizeof **costs);
    (*costs)[count] = sum;
    return fits && sum <= UINT64_MAX && sum >= INT64_MIN;
}

bool snapshot_derive(struct snapshot *snapshot, const char *name, const int64_t *weights)
{
    size_t count = snapshot->events.count;
    bool fits = derive(&snapshot->totals, count, weights, false);
    fits &= derive(&snapshot->spread, count, weights, true);
    vec_each(function, &snapshot->functions) {
        fits &= derive(&function->self, count, weights, false);
        fits &= derive(&function->inclusive, count, weights, false);
        fits &= derive(&function->spread, count, weights, true);
    }
    vec_each(call, &snapshot->calls)
        fits &= derive(&call->cost, count, weights, false);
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
