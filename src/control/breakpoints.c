#include "control/breakpoints.h"

#include "base/file.h"
#include "base/text.h"

#include <inttypes.h>

#define SEARCH_TIME SECONDS(60)

struct mapping {
    uint64_t start, end, offset;
    const char *line, *path;
};

typedef VEC(struct mapping) mappings;

static bool parse_mapping(const char *line, struct mapping *mapping)
{
    char *rest;
    *mapping = (struct mapping){.line = line, .path = strchr(line, '/')};
    mapping->start = strtoull(line, &rest, 16);
    if (!mapping->path || *rest != '-')
        return false;
    mapping->end = strtoull(rest + 1, &rest, 16);
    mapping->offset = strtoull(rest + 5, NULL, 16);
    const char *name = path_basename(mapping->path);
    return rest[3] == 'x' && !text_after(name, "vgpreload_") &&
           !(text_after(name, "callgrind-") && text_ends_with(name, "-linux"));
}

static void add(struct breakpoints *set, uint64_t address, enum role role, const char *mapping)
{
    vec_each(point, &set->points) {
        if (point->address == address) {
            point->roles |= ROLE_BIT(role);
            if (mapping) {
                free(point->mapping);
                point->mapping = xstrdup(mapping);
            }
            return;
        }
    }
    vec_push(&set->points, (struct breakpoint){address, ROLE_BIT(role), BREAKPOINT_UNKNOWN,
                                               mapping ? xstrdup(mapping) : NULL});
}

void breakpoints_add_return(struct breakpoints *set, uint64_t address)
{
    add(set, address, ROLE_RETURN, NULL);
}

static bool search(struct breakpoints *set, const mappings *fresh, enum role role,
                   struct error *error)
{
    autostrings strings files = {0};
    vec_each(mapping, fresh)
        if ((role != ROLE_LOADER || text_after(path_basename(mapping->path), "ld-")) &&
            !strings_contain(&files, mapping->path))
            strings_add(&files, mapping->path);
    symbol_places places = {0};
    bool searched = !files.count || symbols_find(set->tool, set->functions[role], &files,
                                                 deadline_in(SEARCH_TIME), &places, error);
    vec_each(place, &places)
        vec_each(mapping, fresh)
            if (text_equal(mapping->path, files.items[place->file]) &&
                place->offset - mapping->offset < mapping->end - mapping->start)
                add(set, mapping->start + place->offset - mapping->offset, role, mapping->line);
    vec_free(&places);
    return searched;
}

bool breakpoints_survey(struct breakpoints *set, struct link *link, struct error *error)
{
    autofree char *view = process_view(link->identity.pid), *path = path_join(view, "maps");
    autobuffer struct buffer contents = {0};
    file_read(path, &contents);
    strings current = {0};
    mappings fresh = {0};
    for (char *rest = contents.data, *line; (line = strsep(&rest, "\n"));) {
        struct mapping mapping;
        if (!parse_mapping(line, &mapping))
            continue;
        strings_add(&current, line);
        if (!strings_contain(&set->mappings, line))
            vec_push(&fresh, mapping);
    }
    vec_each(point, &set->points)
        if (point->mapping && !strings_contain(&current, point->mapping))
            point->roles = 0;
    strings_free(&set->mappings);
    set->mappings = current;

    bool searched = true;
    for (enum role role = 0; role < ROLE_RETURN; role++)
        searched = searched && (!set->functions[role] || search(set, &fresh, role, error));
    vec_free(&fresh);
    return searched;
}

bool breakpoints_apply(struct breakpoints *set, struct link *link, unsigned roles,
                       struct error *error)
{
    for (size_t i = set->points.count; i-- > 0;) {
        struct breakpoint *point = &set->points.items[i];
        bool wanted = point->roles & roles;
        if (point->state != (wanted ? BREAKPOINT_SET : BREAKPOINT_CLEAR) &&
            !session_order(&link->session, error, "%c0,%" PRIx64 ",1", wanted ? 'Z' : 'z',
                           point->address))
            return false;
        point->state = wanted ? BREAKPOINT_SET : BREAKPOINT_CLEAR;
        if (!point->roles) {
            free(point->mapping);
            vec_remove(&set->points, i);
        }
    }
    return true;
}

unsigned breakpoints_roles_at(const struct breakpoints *set, uint64_t address)
{
    vec_each(point, &set->points)
        if (point->address == address)
            return point->roles;
    return 0;
}

void breakpoints_free(struct breakpoints *set)
{
    free(set->tool);
    for (size_t i = 0; i < COUNT_OF(set->functions); i++)
        free(set->functions[i]);
    vec_each(point, &set->points)
        free(point->mapping);
    vec_free(&set->points);
    strings_free(&set->mappings);
    *set = (struct breakpoints){0};
}
