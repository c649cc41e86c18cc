/* The result of `diff`. The caller checks the stream. */
#pragma once

#include "cli/gate/prose.h"
#include "compare/study.h"

struct listing {
    /* The most rows for each reason, or 0 for all. */
    uint64_t top;
    /* The least change that is listed, in percent of BEFORE's total. */
    double threshold;
    /* Sort by inclusive cost, not self cost. */
    bool inclusive;
    /* List the calls between functions, not the functions. */
    bool calls;
    /* A column for each event, not only the first. */
    bool every_event;
};

/* Both sort by the study's first event. Text leaves out what did not change. */
void changes_print(struct prose *prose, const struct study *study, const struct listing *listing);
json_t *changes_document(const struct study *study, const struct listing *listing,
                         const strings *notes);
