/* How much a cost may grow: [FUNC:][EVENT=]N[%]. cgctl-check(1) defines each form. */
#pragma once

#include "compare/comparison.h"

struct limit {
    char *text;
    /* NULL for the total, and for the default event. */
    char *function, *event;
    bool relative;
    /* N, as a fraction, so that a growth of exactly 0.1% is within a limit of 0.1%. */
    long double numerator, denominator;
};

typedef VEC(struct limit) limits;

bool limits_add(limits *list, const char *text, struct error *error);
void limits_free(limits *list);

/* Whether a growth by `growth` from the cost's earlier value is more than the limit allows. */
bool limit_exceeded(const struct limit *limit, const struct comparison *comparison,
                    struct change cost, amount growth);
