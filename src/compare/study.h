/* Two recordings, compared reason by reason. */
#pragma once

#include "compare/comparison.h"
#include "compare/recording.h"

struct study {
    struct recording sides[2];
    /* In the order of their reasons. A reason that one side lacks is compared with `nothing`. */
    VEC(struct comparison) comparisons;
    /* Where the sides did not measure the same thing, one sentence each. */
    strings mismatches;
    struct snapshot nothing;
};

/* Fills in the rest from `sides`, each of which must have the events or be empty. */
void study_compare(struct study *study, const strings *events);
void study_free(struct study *study);

#define autostudy __attribute__((cleanup(study_free)))
