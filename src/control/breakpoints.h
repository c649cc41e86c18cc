/* Keeps breakpoints on named functions in whatever a process has loaded. */
#pragma once

#include "control/link.h"
#include "symbols/lookup.h"

enum role {
    ROLE_START,
    ROLE_END,
    /* The dynamic loader calls this whenever it has loaded or unloaded a library. */
    ROLE_LOADER,
    ROLE_RETURN,
    ROLES,
};

#define ROLE_BIT(role) (1U << (role))

struct breakpoint {
    uint64_t address;
    unsigned roles;
    /* UNKNOWN where an earlier agent may have left it set. */
    enum {
        BREAKPOINT_UNKNOWN,
        BREAKPOINT_SET,
        BREAKPOINT_CLEAR
    } state;
    /* The mapping that it lies in, or NULL for a return address. */
    char *mapping;
};

struct breakpoints {
    char *tool;
    /* For the first three roles; NULL where there is none. */
    char *functions[ROLE_RETURN];
    /* Executable mappings that have been searched, as /proc shows them. */
    strings mappings;
    VEC(struct breakpoint) points;
};

/* Searches what has been loaded since the last call, and forgets what has been unloaded. */
bool breakpoints_survey(struct breakpoints *set, struct link *link, struct error *error);
void breakpoints_add_return(struct breakpoints *set, uint64_t address);
/* Sets those with any of these roles, and clears the rest. Needs a stopped target. */
bool breakpoints_apply(struct breakpoints *set, struct link *link, unsigned roles,
                       struct error *error);
unsigned breakpoints_roles_at(const struct breakpoints *set, uint64_t address);
void breakpoints_free(struct breakpoints *set);
