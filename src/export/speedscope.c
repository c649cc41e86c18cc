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

struct samples {
    FILE *stream;
    VEC(uint64_t) weights;
};

static void write_sample(void *context, const struct buffer *stack, uint64_t self)
{
    struct samples *samples = context;
    fputs_unlocked(samples->weights.count ? ",[" : "[", samples->stream);
    fwrite_unlocked(stack->data, 1, stack->length, samples->stream);
    putc_unlocked(']', samples->stream);
    vec_push(&samples->weights, self);
}

static void write_samples(const struct frames *frames, const strings *numbers, FILE *stream)
{
    struct samples samples = {.stream = stream};
    struct stack_spelling spelling = {numbers->items, numbers->items[numbers->count - 1], ',',
                                      write_sample};
    fputs(",\n\"samples\":[", stream);
    frames_each_stack(frames, &spelling, &samples);
    fputs("],\n\"weights\":[", stream);
    for (size_t i = 0; i < samples.weights.count; i++) {
        emit_comma(stream, i);
        emit_number(stream, samples.weights.items[i]);
    }
    fputs("]", stream);
    vec_free(&samples.weights);
}

static void write_profiles(const struct subject *subject, FILE *stream)
{
    autofree struct frames *trees = xcalloc(subject->events.count, sizeof *trees);
    struct stack_plan plan = tool_plan(subject->events.count);
    plan.apart = true;
    subject_stacks(subject, trees, plan);
    autostrings strings numbers = {0};
    for (size_t i = 0; i <= subject->functions.count; i++)
        strings_take(&numbers, xformat("%zu", i));
    for (size_t event = 0; event < subject->events.count; event++) {
        autofree char *name = xformat("%s%s", subject_event(subject, event)->name,
                                      trees[event].estimated ? " (deep paths are estimates)" : "");
        emit_comma(stream, event);
        fputs("\n{\"type\":\"sampled\",\"unit\":\"none\",\"name\":", stream);
        emit_json_text(stream, name);
        fputs(",\"startValue\":0,\"endValue\":", stream);
        emit_number(stream, subject_total(subject, event));
        write_samples(&trees[event], &numbers, stream);
        fputs("}", stream);
        frames_free(&trees[event]);
    }
}

static bool write_speedscope(const struct subject *subject, FILE *stream, strings *remarks,
                             struct error *error)
{
    (void)remarks, (void)error;
    fputs(OPENING ",\"activeProfileIndex\":0,\"name\":", stream);
    emit_json_text(stream, subject->caption.title);
    fputs(",\n\"shared\":{\"frames\":[\n", stream);
    write_functions(subject, stream);
    fputs("]},\n\"profiles\":[", stream);
    write_profiles(subject, stream);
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
