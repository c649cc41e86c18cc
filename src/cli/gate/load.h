/* Operands as recordings: runs, profile files and baselines, each also with @REASON. */
#pragma once

#include "cli/read/input.h"
#include "cli/verb.h"
#include "compare/recording.h"

/* --exit-status */
extern const struct option_spec success_options[];

struct load_options {
    bool partial;
    /* The status, beside 0, with which the program has done its job. */
    uint64_t success;
    /* If set, no other events are needed, so that they may be left out; "" is the first. */
    const strings *events;
};

bool load_options_parse(const struct arguments *arguments, struct load_options *options,
                        struct error *error);

/* Several operands are added up, and none is the latest run. An empty or incomplete profile and a
 * program that failed are no failure here, but `problems`. Free the recording either way. */
bool recording_load(struct recording *recording, const strings *operands,
                    const struct load_options *options, struct error *error);
/* One operand for each side, read at the same time. */
bool recordings_load(struct recording sides[2], const strings *operands,
                     const struct load_options *options, struct error *error);

/* The reasons of an input's dumps, each once; only "" when it has a loose file without one. */
void input_reasons(const struct input *input, strings *reasons);

struct samples {
    VEC(struct snapshot) snapshots;
    uint64_t per;
};

/* Each sample of one of those reasons. What the profiles say beyond their counts goes to `about`.
 * `events` is as in load_options. Free the samples either way. */
bool samples_load(struct samples *samples, const struct input *input, const char *reason,
                  const strings *events, struct recording *about, struct error *error);
void samples_free(struct samples *samples);
