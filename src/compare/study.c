#include "compare/study.h"

static void compare_phases(struct study *study, const struct phase *before,
                           const struct phase *after, const strings *events)
{
    const char *reason = before ? before->reason : "";
    reason = after ? after->reason : reason;
    uint64_t per[2] = {before ? before->per : 0, after ? after->per : 0};
    bool by_reason =
        study->sides[BEFORE].coverage != NO_REASONS && study->sides[AFTER].coverage != NO_REASONS;
    if (!before || !after)
        strings_take(&study->mismatches,
                     xformat("%s counted nothing for the reason '%s'; to compare one reason, write "
                             "it as RUN@REASON",
                             study->sides[after ? BEFORE : AFTER].label, reason));
    else if (by_reason && !per[BEFORE] != !per[AFTER])
        strings_take(&study->mismatches,
                     xformat("only %s has a number of requests (--per) for the reason '%s'",
                             study->sides[per[BEFORE] ? BEFORE : AFTER].label, reason));
    struct comparison comparison;
    comparison_build(&comparison, before ? &before->snapshot : &study->nothing,
                     after ? &after->snapshot : &study->nothing, events, per);
    comparison.reason = by_reason ? reason : NULL;
    vec_push(&study->comparisons, comparison);
}

static void compare_by_reason(struct study *study, const strings *events)
{
    const struct recording *before = &study->sides[BEFORE], *after = &study->sides[AFTER];
    for (size_t i = 0, j = 0; i < before->phases.count || j < after->phases.count;) {
        const struct phase *old = i < before->phases.count ? &before->phases.items[i] : NULL;
        const struct phase *new = j < after->phases.count ? &after->phases.items[j] : NULL;
        int order = old && new ? strcmp(old->reason, new->reason) : old ? -1 : 1;
        i += order <= 0;
        j += order >= 0;
        const struct recording *has = order < 0 ? before : after,
                               *lacks = order < 0 ? after : before;
        if (order == 0 || lacks->coverage != CHOSEN_REASON || has->coverage == CHOSEN_REASON)
            compare_phases(study, order <= 0 ? old : NULL, order >= 0 ? new : NULL, events);
    }
}

void study_compare(struct study *study, const strings *events)
{
    struct recording *before = &study->sides[BEFORE], *after = &study->sides[AFTER];
    study->nothing = snapshot_new(events);
    bool whole = before->coverage == NO_REASONS || after->coverage == NO_REASONS;
    bool chosen = before->coverage == CHOSEN_REASON && after->coverage == CHOSEN_REASON &&
                  before->phases.count <= 1 && after->phases.count <= 1;
    if (whole) {
        recording_flatten(before);
        recording_flatten(after);
    }
    if (!whole && !chosen)
        compare_by_reason(study, events);
    else if (before->phases.count || after->phases.count)
        compare_phases(study, before->phases.count ? before->phases.items : NULL,
                       after->phases.count ? after->phases.items : NULL, events);
    if (study->comparisons.count == 1)
        study->comparisons.items->alone = true;
}

void study_free(struct study *study)
{
    vec_each(comparison, &study->comparisons)
        comparison_free(comparison);
    vec_free(&study->comparisons);
    recording_free(&study->sides[BEFORE]);
    recording_free(&study->sides[AFTER]);
    strings_free(&study->mismatches);
    snapshot_free(&study->nothing);
}
