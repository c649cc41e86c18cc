/* The options of `run`, and the plan that they make. */
#pragma once

#include "cli/verb.h"
#include "supervisor/plan.h"

extern const struct option_spec run_options[];

/* The plan borrows from the arguments. Free it whether or not this succeeds. */
bool read_plan(const struct arguments *arguments, struct plan *plan, struct error *error);
