/* Private to blame. */
#pragma once

#include "compare/blame.h"
#include "compare/flow.h"

/* Fills in the cause, callee, explanation and path of a culprit, from a solved flow. */
void explain(const struct flow *flow, struct culprit *culprit);
