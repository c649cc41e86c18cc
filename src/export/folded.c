/* Folded stacks, as flamegraph.pl and inferno read them: "main;work 600". */
#include "base/text.h"
#include "export/emit.h"
#include "export/format.h"

#include <ctype.h>

static void write_stack(const strings *names, const struct frames *frames, uint32_t frame,
                        FILE *stream)
{
    uint32_t stack[FRAME_DEPTH_MAX];
    size_t depth = frame_stack(frames, frame, stack);
    for (size_t i = 0; i < depth; i++) {
        fputs_unlocked(stack[i] == GAP ? GAP_NAME : names->items[stack[i]], stream);
        putc_unlocked(i + 1 < depth ? ';' : ' ', stream);
    }
    emit_number(stream, frame_self(frames, frame)[0]);
    putc_unlocked('\n', stream);
}

static bool write_folded(const struct subject *subject, FILE *stream, strings *remarks,
                         struct error *error)
{
    (void)error;
    autostrings strings names = {0};
    /* The format has no way to quote its separator. */
    vec_each(name, &subject->names) {
        char *copy = xstrdup(*name);
        for (char *at = copy; (at = strchr(at, ';'));)
            *at = ':';
        strings_take(&names, copy);
    }
    autoframes struct frames frames;
    subject_stacks(subject, &frames, 1, TOOL_FRAME_BUDGET, true);
    autofree uint32_t *order = frames_preorder(&frames);
    for (size_t i = 0; i < frames.rows.count; i++)
        if (frame_self(&frames, order[i])[0])
            write_stack(&names, &frames, order[i], stream);
    if (frames.estimated)
        strings_add(remarks, "deep paths are estimates; the total and each self cost are exact");
    return true;
}

/* Each whole line ends in a count, and some line has a stack unless there is only one. */
static bool is_folded(const struct buffer *start)
{
    size_t lines = 0;
    for (const char *line = start->data, *end; (end = strchr(line, '\n')); line = end + 1) {
        const char *count = end;
        while (count > line && isdigit((unsigned char)count[-1]))
            count--;
        if (count == end || count == line || count[-1] != ' ')
            return false;
        lines++;
    }
    return lines == 1 || (lines && strchr(start->data, ';'));
}

const struct export_format folded_format = {
    .name = "folded",
    .endings = {".folded", ".collapsed"},
    .single_event = true,
    .recognise = is_folded,
    .write = write_folded,
};
