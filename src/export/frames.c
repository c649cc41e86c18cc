#include "export/frames.h"

#include "base/memory.h"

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

uint32_t frames_common_ancestor(const struct frames *frames, uint32_t a, uint32_t b)
{
    while (a != b) {
        uint32_t *later = a > b ? &a : &b;
        *later = frame_at(frames, *later).parent;
    }
    return a;
}

size_t frame_stack(const struct frames *frames, uint32_t frame, uint32_t stack[FRAME_DEPTH_MAX])
{
    if (frame == ROOT_FRAME)
        return 0;
    size_t depth = frame_stack(frames, frame_at(frames, frame).parent, stack);
    stack[depth] = frame_at(frames, frame).function;
    return depth + 1;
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
