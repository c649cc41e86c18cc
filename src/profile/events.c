#include "profile/events.h"

#include "base/buffer.h"
#include "base/text.h"

uint32_t event_find(const event_set *events, const char *name)
{
    for (size_t i = 0; i < events->count; i++)
        if (text_equal(events->items[i].name, name))
            return (uint32_t)i;
    return NO_EVENT;
}

char *event_names(const event_set *events)
{
    struct buffer names = {0};
    vec_each(event, events)
        buffer_format(&names, "%s%s", names.length ? ", " : "", event->name);
    return buffer_take(&names);
}

const struct event_definition *event_definition_find(const event_definitions *definitions,
                                                     const char *name)
{
    vec_each(definition, definitions)
        if (text_equal(definition->name, name))
            return definition;
    return NULL;
}

void event_define(event_definitions *definitions, const char *name, const char *formula,
                  const char *long_name)
{
    if (!event_definition_find(definitions, name))
        vec_push(definitions,
                 (struct event_definition){xstrdup(name), xstrdup(formula), xstrdup(long_name)});
}

void event_definitions_free(event_definitions *definitions)
{
    vec_each(definition, definitions) {
        free(definition->name);
        free(definition->formula);
        free(definition->long_name);
    }
    vec_free(definitions);
}

bool cost_sum_fits(const event_set *events, const uint64_t *sum, const uint64_t *cost)
{
    for (size_t i = 0; i < events->count; i++) {
        const struct event *event = &events->items[i];
        if (!cost_fits(event, cost_value(event, sum[i] - cost[i]) + cost_value(event, cost[i])))
            return false;
    }
    return true;
}
