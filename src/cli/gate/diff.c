#include "base/text.h"
#include "cli/export/diff_page.h"
#include "cli/gate/changes.h"
#include "cli/gate/destination.h"
#include "cli/gate/prepare.h"
#include "cli/gate/spread.h"
#include "cli/message.h"
#include "cli/read/options.h"

enum {
    ROWS_SHOWN = 20
};

static const struct option_spec options[] = {
    {"inclusive", 0, NULL, "sort by the change in inclusive cost"},
    {"calls", 0, NULL, "list the calls between functions instead"},
    {"top", 0, "N", "list the N largest changes (default 20; 0 for all)"},
    {"threshold", 0, "PERCENT", "list only changes of at least this share of the total"},
    {"spread", 0, NULL, "compare the samples of one run that was made with --repeat"},
    {"format", 0, "text|json|markdown|html", "the format of the result"},
    {0},
};

struct diff {
    const struct arguments *arguments;
    struct listing listing;
    destinations destinations;
    struct study study;
    strings notes;
    /* With --spread, in place of the study. */
    struct spread *spread;
};

static void diff_free(struct diff *diff)
{
    vec_free(&diff->destinations);
    study_free(&diff->study);
    strings_free(&diff->notes);
    spread_free(diff->spread);
}

static bool parse_listing(const struct arguments *arguments, struct listing *listing,
                          struct error *error)
{
    *listing = (struct listing){.inclusive = option_given(arguments, "inclusive"),
                                .calls = option_given(arguments, "calls"),
                                .every_event = option_given(arguments, "show")};
    const char *threshold = option_text(arguments, "threshold");
    char *end = NULL;
    if (threshold)
        listing->threshold = strtod(threshold, &end);
    if (threshold && (end == threshold || end[*end == '%'] || !(listing->threshold >= 0)))
        return fail(error, STATUS_BAD_INPUT, "--threshold takes a percentage such as 0.5, not '%s'",
                    threshold);
    return option_count(arguments, "top", &listing->top, error);
}

static void write_result(const void *result, enum result_format format, FILE *stream)
{
    const struct diff *diff = result;
    struct prose prose = {stream, format == FORMAT_TEXT ? TABLE_TEXT : TABLE_MARKDOWN, false};
    struct listing listing = diff->listing;
    if (format != FORMAT_JSON && !option_given(diff->arguments, "top") &&
        !option_given(diff->arguments, "threshold"))
        listing.top = ROWS_SHOWN;
    if (format == FORMAT_HTML)
        diff_page_write(diff->arguments, &diff->study, NULL, &diff->notes, stream);
    else if (format == FORMAT_JSON)
        json_put(diff->spread ? spread_json(diff->spread, listing.top)
                              : changes_document(&diff->study, &listing, &diff->notes),
                 stream);
    else if (diff->spread)
        spread_describe(&prose, diff->spread, listing.top);
    else
        changes_print(&prose, &diff->study, &listing);
    for (size_t i = 0; format == FORMAT_MARKDOWN && i < diff->notes.count; i++)
        prose_paragraph(&prose, STYLE_PLAIN, "Note: %s", diff->notes.items[i]);
}

static bool compare(struct diff *diff, struct error *error)
{
    struct study *study = &diff->study;
    if (!check_operands(diff->arguments, error) || !study_load(study, diff->arguments, NULL, error))
        return false;
    for (enum side side = BEFORE; side <= AFTER; side++) {
        strings_add_new(&diff->notes, &study->sides[side].problems);
        strings_add_new(&diff->notes, &study->sides[side].caveats);
    }
    if (!study->sides[BEFORE].phases.count && !study->sides[AFTER].phases.count)
        return fail(error, STATUS_BAD_INPUT, "both profiles are empty: nothing was counted");
    if (!study_prepare(study, diff->arguments, &(strings){0}, true, &diff->notes, error))
        return false;
    strings_add_new(&diff->notes, &study->mismatches);
    vec_each(note, &diff->notes)
        say("%s", *note);
    return true;
}

static int run(const struct arguments *arguments, struct error *error)
{
    __attribute__((cleanup(diff_free))) struct diff diff = {.arguments = arguments};
    bool spread = option_given(arguments, "spread");
    if (!parse_listing(arguments, &diff.listing, error) ||
        !destinations_choose(arguments, spread ? FORMAT_MARKDOWN : FORMAT_HTML, &diff.destinations,
                             error))
        return error->status;
    if (spread)
        diff.spread = spread_load(&arguments->operands, option_text(arguments, "sort"), error);
    bool compared = spread ? diff.spread != NULL : compare(&diff, error);
    return compared && destinations_write(&diff.destinations, write_result, &diff, error)
               ? STATUS_OK
               : error->status;
}

const struct verb diff_verb = {
    .name = "diff",
    .operands = "BEFORE [AFTER]",
    .summary = "show what changed between two profiles",
    .description =
        "Lists the change in each function's self cost, inclusive cost and calls, largest\n"
        "first, and names the functions that a growth comes from. Either side may be a\n"
        "baseline; AFTER defaults to the latest run. Runs are compared reason by reason.\n",
    .examples = "  cgctl diff cgctl.out/1 cgctl.out/2\n"
                "  cgctl diff perf/base.json cgctl.out/latest -o diff.html\n"
                "  cgctl diff --spread cgctl.out/latest\n",
    .options = {options, destination_options, reading_options, json_options},
    .run = run,
};
