#include "export/frames.h"

#include "base/memory.h"

#include <sys/param.h>

void frames_init(struct frames *frames, size_t events)
{
    *frames = (struct frames){.events = events, .rows = ROWS(struct frame, events + 1)};
    frame_child(frames, NO_ROW, NO_ROW);
}

void frames_free(struct frames *frames)
{
    rows_free(&frames->rows);
}

uint32_t frame_child(struct frames *frames, uint32_t parent, uint32_t function)
{
    return rows_put(&frames->rows, &(struct frame){parent, function});
}

void frame_mark_estimated(struct frames *frames, uint32_t frame)
{
    rows_values(&frames->rows, frame)[frames->events] = true;
    frames->estimated = true;
}

uint32_t *frames_preorder(const struct frames *frames)
{
    uint32_t count = (uint32_t)frames->rows.count, *order = xcalloc(count, sizeof *order);
    autofree uint32_t *below = xcalloc(count, sizeof *below);
    autofree uint32_t *last_place = xcalloc(count, sizeof *last_place);
    for (uint32_t frame = count - 1; frame > ROOT_FRAME; frame--)
        below[frame_at(frames, frame).parent] += below[frame] + 1;
    for (uint32_t frame = ROOT_FRAME + 1; frame < count; frame++) {
        uint32_t *taken = &last_place[frame_at(frames, frame).parent];
        order[last_place[frame] = *taken + 1] = frame;
        *taken += below[frame] + 1;
    }
    return order;
}

void frames_each_stack(const struct frames *frames, const struct stack_spelling *spelling,
                       void *context)
{
    autofree uint32_t *order = frames_preorder(frames);
    autobuffer struct buffer text = {0};
    /* `text` spells the first `valid` frames of the path below the root. */
    uint32_t path[FRAME_DEPTH_MAX] = {ROOT_FRAME};
    size_t ends[FRAME_DEPTH_MAX] = {0}, depth = 0, valid = 0;
    for (size_t i = 1; i < frames->rows.count; i++) {
        while (path[depth] != frame_at(frames, order[i]).parent)
            depth--;
        valid = MIN(valid, depth);
        path[++depth] = order[i];
        uint64_t self = *frame_self(frames, order[i]);
        if (!self)
            continue;
        for (text.length = ends[valid]; valid < depth; ends[++valid] = text.length) {
            uint32_t function = frame_at(frames, path[valid + 1]).function;
            if (valid)
                buffer_add_byte(&text, spelling->separator);
            buffer_add_text(&text, function == GAP ? spelling->gap : spelling->names[function]);
        }
        spelling->take(context, &text, self);
    }
}

uint64_t *frames_inclusive(const struct frames *frames)
{
    size_t events = frames->events;
    uint64_t *inclusive = xcalloc(frames->rows.count * events, sizeof *inclusive);
    for (uint32_t frame = (uint32_t)frames->rows.count; frame-- > 0;) {
        for (size_t event = 0; event < events; event++) {
            uint64_t cost = inclusive[frame * events + event] += frame_self(frames, frame)[event];
            if (frame != ROOT_FRAME)
                inclusive[frame_at(frames, frame).parent * events + event] += cost;
        }
    }
    return inclusive;
}
