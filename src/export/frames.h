/* A tree of stack frames, each with a self cost for every event. Frame 0 is the root, which is no
 * function, and a parent's number is always below its children's. */
#pragma once

#include "base/buffer.h"
#include "base/rows.h"

#define ROOT_FRAME 0
/* In place of a function: one or more frames that were left out. */
#define GAP (UINT32_MAX - 1)
#define GAP_NAME "[...]"

enum {
    /* No frame has more frames above it, the root included. */
    FRAME_DEPTH_MAX = 256
};

struct frame {
    uint32_t parent, function;
};

struct frames {
    size_t events;
    struct rows rows;
    /* Some cost was shared out, so some frames are estimates. */
    bool estimated;
};

void frames_init(struct frames *frames, size_t events);
void frames_free(struct frames *frames);
#define autoframes __attribute__((cleanup(frames_free)))

/* Adds it if it is new. */
uint32_t frame_child(struct frames *frames, uint32_t parent, uint32_t function);
void frame_mark_estimated(struct frames *frames, uint32_t frame);
/* A new array of all frames, in which each is followed by all those under it. */
uint32_t *frames_preorder(const struct frames *frames);
/* A new array: for each frame, its inclusive cost in each event. */
uint64_t *frames_inclusive(const struct frames *frames);

struct stack_spelling {
    /* For each function, and for a gap. */
    char *const *names;
    const char *gap;
    char separator;
    void (*take)(void *context, const struct buffer *stack, uint64_t self);
};

/* Hands over, as text and in preorder, each stack that has a self cost in the first event. */
void frames_each_stack(const struct frames *frames, const struct stack_spelling *spelling,
                       void *context);

static inline struct frame frame_at(const struct frames *frames, uint32_t frame)
{
    return *(const struct frame *)rows_key(&frames->rows, frame);
}

static inline uint64_t *frame_self(const struct frames *frames, uint32_t frame)
{
    return rows_values(&frames->rows, frame);
}

static inline bool frame_is_estimated(const struct frames *frames, uint32_t frame)
{
    return rows_values(&frames->rows, frame)[frames->events];
}
