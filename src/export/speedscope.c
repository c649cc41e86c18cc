/* speedscope's own file format, with one sampled profile for each event. */
#include "base/text.h"
#include "export/emit.h"
#include "export/format.h"

#define OPENING                                                                                    \
    "{\"$schema\":\"https://www.speedscope.app/file-format-schema.json\",\"exporter\":\"cgctl\""

static void write_functions(const struct subject *subject, FILE *stream)
{
    vec_each(function, &subject->functions) {
        fputs("{\"name\":", stream);
        emit_json_text(stream, subject->names.items[function - subject->functions.items]);
        if (!text_equal((*function)->file, "???")) {
            fputs(",\"file\":", stream);
            emit_json_text(stream, (*function)->file);
        }
        fputs("},\n", stream);
    }
    fputs("{\"name\":\"" GAP_NAME "\"}", stream);
}

static void write_sample(const struct subject *subject, const struct frames *frames, uint32_t frame,
                         FILE *stream)
{
    uint32_t stack[FRAME_DEPTH_MAX];
    size_t depth = frame_stack(frames, frame, stack);
    putc_unlocked('[', stream);
    for (size_t i = 0; i < depth; i++) {
        emit_comma(stream, i);
        emit_number(stream, stack[i] == GAP ? subject->functions.count : stack[i]);
    }
    putc_unlocked(']', stream);
}

static void write_profile(const struct subject *subject, const struct frames *frames, size_t event,
                          FILE *stream)
{
    autofree char *name = xformat("%s%s", subject_event(subject, event)->name,
                                  frames->estimated ? " (deep paths are estimates)" : "");
    fputs("\n{\"type\":\"sampled\",\"unit\":\"none\",\"name\":", stream);
    emit_json_text(stream, name);
    fputs(",\"startValue\":0,\"endValue\":", stream);
    emit_number(stream, subject_total(subject, event));

    /* In the order of a walk, since speedscope's first view joins neighbouring samples. */
    autofree uint32_t *order = frames_preorder(frames);
    size_t count = 0;
    for (size_t i = 0; i < frames->rows.count; i++)
        if (frame_self(frames, order[i])[event])
            order[count++] = order[i];
    fputs(",\n\"samples\":[", stream);
    for (size_t i = 0; i < count; i++) {
        emit_comma(stream, i);
        write_sample(subject, frames, order[i], stream);
    }
    fputs("],\n\"weights\":[", stream);
    for (size_t i = 0; i < count; i++) {
        emit_comma(stream, i);
        emit_number(stream, frame_self(frames, order[i])[event]);
    }
    fputs("]}", stream);
}

static bool write_speedscope(const struct subject *subject, FILE *stream, strings *remarks,
                             struct error *error)
{
    (void)remarks, (void)error;
    autoframes struct frames frames;
    subject_stacks(subject, &frames, subject->events.count, TOOL_FRAME_BUDGET, true);
    fputs(OPENING ",\"activeProfileIndex\":0,\"name\":", stream);
    emit_json_text(stream, subject->caption.title);
    fputs(",\n\"shared\":{\"frames\":[\n", stream);
    write_functions(subject, stream);
    fputs("]},\n\"profiles\":[", stream);
    for (size_t event = 0; event < subject->events.count; event++) {
        emit_comma(stream, event);
        write_profile(subject, &frames, event, stream);
    }
    fputs("]}\n", stream);
    return true;
}

static bool is_speedscope(const struct buffer *start)
{
    return text_after(start->data, OPENING);
}

const struct export_format speedscope_format = {
    .name = "speedscope",
    .endings = {".json", ".speedscope"},
    .recognise = is_speedscope,
    .write = write_speedscope,
};
