/* Header lines, and the parts that they delimit. */
#include "profile/callgrind.h"

#include "base/buffer.h"
#include "base/text.h"

#include <inttypes.h>

enum {
    COMMAND_KEPT = 1024,
    CREATOR_KEPT = 128,
    REASONS_LISTED = 50,
};

static void replace_text(char **text, const char *value)
{
    free(*text);
    *text = xstrdup(value);
}

static bool read_version(struct parser *parser, char *value)
{
    if (strtoul(value, NULL, 10) > 1)
        return fail_line(parser->reading, "format version %.20s is unknown; only 1 exists", value);
    return true;
}

static bool read_creator(struct parser *parser, char *value)
{
    replace_text(&current_part(parser)->creator, value);
    bool callgrind = text_after(value, "callgrind");
    parser->profile->from_callgrind |= callgrind;
    parser->needs_totals = callgrind || strstr(value, "cgctl");
    parser->suffixes = callgrind                               ? SUFFIXES_ALL
                       : !*value || text_after(value, "cgctl") ? SUFFIXES_LEVELS
                                                               : SUFFIXES_NONE;
    return true;
}

static bool read_pid(struct parser *parser, char *value)
{
    current_part(parser)->pid = strtoull(value, NULL, 10);
    return true;
}

static bool read_thread(struct parser *parser, char *value)
{
    current_part(parser)->thread = strtoull(value, NULL, 10);
    return true;
}

static bool read_part_number(struct parser *parser, char *value)
{
    current_part(parser)->number = strtoull(value, NULL, 10);
    return true;
}

static bool read_command(struct parser *parser, char *value)
{
    replace_text(&current_part(parser)->command, value);
    parser->in_command =
        !parser->columns && (parser->suffixes == SUFFIXES_ALL || parser->ends_with_summary);
    return true;
}

bool continue_command(struct parser *parser, struct span line)
{
    static const char *const next[] = {
        "part:", "pid:", "thread:", "desc:", "positions:", "event:", "events:"};
    for (size_t i = 0; i < COUNT_OF(next); i++)
        if (span_skip(&line, next[i]))
            return parser->in_command = false;
    struct part *part = current_part(parser);
    if (span_length(line) && strlen(part->command) < COMMAND_KEPT) {
        autofree char *start = part->command;
        part->command = xformat("%s %.*s", start, (int)span_length(line), line.at);
    }
    return true;
}

static const char *reason_of_trigger(const char *trigger)
{
    const char *text;
    if (text_equal(trigger, "Program termination"))
        return "exit";
    if ((text = text_after(trigger, "Client Request: ")) || (text = text_after(trigger, "dump ")))
        return text;
    return trigger;
}

static bool read_description(struct parser *parser, char *value)
{
    struct part *part = current_part(parser);
    strings_add(&part->descriptions, value);
    if (text_equal(value, PARTIAL_DESCRIPTION))
        return reading_incomplete(parser->reading, "it was merged from an incomplete profile");
    const char *text;
    if ((text = text_after(value, "Reason:"))) {
        replace_text(&part->reason, text + (*text == ' '));
        parser->reason_is_stated = true;
    } else if ((text = text_after(value, "Trigger: ")) && !parser->reason_is_stated) {
        replace_text(&part->reason, reason_of_trigger(text));
    } else if (text_after(value, "I1 cache:") && !*part->creator) {
        parser->ends_with_summary = true; /* Cachegrind, which names no creator */
    }
    return true;
}

static bool read_positions(struct parser *parser, char *value)
{
    int block_column = parser->line_column = parser->address_column = -1, count = 0;
    for (char *rest, *word = strtok_r(value, " \t", &rest); word;
         word = strtok_r(NULL, " \t", &rest)) {
        int *column = text_equal(word, "line")    ? &parser->line_column
                      : text_equal(word, "instr") ? &parser->address_column
                      : text_equal(word, "addr")  ? &parser->address_column
                      : text_equal(word, "bb")    ? &block_column
                                                  : NULL;
        if (!column || *column >= 0)
            return fail_line(parser->reading, "'%.40s' is no position, or is named twice", word);
        *column = count++;
    }
    if (parser->address_column < 0)
        parser->address_column = block_column;
    parser->positions = (size_t)count;
    return true;
}

static bool read_events(struct parser *parser, char *value)
{
    autostrings strings names = {0};
    if (strchr(value, '\r'))
        return fail_line(parser->reading, "lines end in a bare CR; convert them with mac2unix");
    for (char *rest, *word = strtok_r(value, " \t", &rest); word;
         word = strtok_r(NULL, " \t", &rest)) {
        if (names.count == EVENTS_MAX)
            return fail_line(parser->reading, "more events than the limit of %d", EVENTS_MAX);
        if (strings_contain(&names, word))
            return fail_line(parser->reading, "event %.40s is named twice", word);
        strings_add(&names, word);
    }
    if (!names.count)
        return fail_line(parser->reading, "the events: line names no event");
    const event_set *events = &parser->profile->events;
    if (!profile_share_events(parser->profile, &names, parser->reading->error))
        return reading_failed(parser->reading);
    parser->columns = names.count;
    parser->columns_are_plain = true;
    for (size_t i = 0; i < names.count; i++) {
        parser->event_of[i] = event_find(events, names.items[i]);
        parser->columns_are_plain &= parser->event_of[i] == i && !events->items[i].is_signed;
    }
    return true;
}

static const char *trimmed(char *text)
{
    if (!text)
        return "";
    for (char *end = strchr(text, '\0'); end > text && is_blank(end[-1]);)
        *--end = '\0';
    return text + strspn(text, " \t");
}

/* NAME [= FORMULA] [: LONG NAME] */
static bool read_event(struct parser *parser, char *value)
{
    if (parser->profile->definitions.count == EVENTS_MAX * 4UL)
        return fail_line(parser->reading, "more event: lines than the limit of %d", EVENTS_MAX * 4);
    char *long_name = value, *formula = strsep(&long_name, ":"), *name = strsep(&formula, "=");
    event_define(&parser->profile->definitions, trimmed(name), trimmed(formula),
                 trimmed(long_name));
    return true;
}

/* Its numbers are not to be trusted: Callgrind corrupts them when instrumentation goes off. */
static bool read_summary(struct parser *parser, char *value)
{
    (void)value;
    parser->has_summary = parser->has_body;
    return true;
}

static bool read_totals(struct parser *parser, char *value)
{
    struct stated *totals = &parser->totals;
    totals->count = 0;
    for (struct span rest = {value, strchr(value, '\0')}; span_length(rest); skip_blanks(&rest)) {
        bool negative = span_skip(&rest, "-");
        uint64_t number = 0;
        if (totals->count == EVENTS_MAX ||
            !(span_skip(&rest, ".") || span_number(&rest, &number)) ||
            (span_length(rest) && !is_blank(*rest.at)))
            return fail_line(parser->reading, "'%.40s' is no list of totals", value);
        totals->values[totals->count++] = negative ? -number : number;
    }
    totals->given = true;
    totals->line = parser->reading->lines.number;
    return true;
}

static const struct header {
    const char *key;
    bool (*read)(struct parser *parser, char *value);
    /* A part has at most one, so a second begins the next part. */
    bool once;
} headers[] = {
    {"version", read_version, true},     {"part", read_part_number, true},
    {"creator", read_creator, true},     {"pid", read_pid, true},
    {"thread", read_thread, true},       {"cmd", read_command, true},
    {"positions", read_positions, true}, {"events", read_events, true},
    {"desc", read_description, false},   {"event", read_event, false},
    {"summary", read_summary, false},    {"totals", read_totals, false},
};

bool read_header(struct parser *parser, struct span key, struct span value)
{
    for (size_t i = 0; i < COUNT_OF(headers); i++) {
        const struct header *header = &headers[i];
        struct span rest = key;
        if (!span_skip(&rest, header->key) || span_length(rest))
            continue;
        bool leads = header->read == read_version || header->read == read_part_number;
        bool repeats = header->once && (parser->headers_seen >> i & 1);
        /* These two change how the lines after them are read, wherever they stand. */
        bool recasts = header->read == read_events || header->read == read_positions;
        bool ends_part =
            parser->has_body ? leads || repeats || recasts : repeats && parser->totals.given;
        if (ends_part && !next_part(parser, header->read == read_version))
            return false;
        parser->headers_seen |= 1U << i;
        skip_blanks(&value);
        autofree char *text = xstrndup(value.at, span_length(value));
        return header->read(parser, text);
    }
    return true;
}

static void forget_dialect(struct parser *parser)
{
    parser->positions = 1;
    parser->line_column = 0;
    parser->address_column = -1;
    parser->suffixes = SUFFIXES_LEVELS;
    parser->needs_totals = parser->ends_with_summary = false;
    parser->columns = 0;
}

void begin_file(struct parser *parser)
{
    parser->first_part = parser->profile->parts.count;
    profile_begin_part(parser->profile, parser->reading->lines.name, parser->reading->file->origin);
    forget_dialect(parser);
}

static bool is_unwanted(const struct parser *parser)
{
    const char *wanted = parser->reading->file->reason;
    return wanted && !text_equal(wanted, current_part(parser)->reason);
}

bool begin_body(struct parser *parser)
{
    if (!parser->columns)
        return fail_line(parser->reading, "not a profile: no events: line comes before the costs");
    parser->has_body = true;
    parser->skipping = is_unwanted(parser);
    parser->profile->has_lines |= parser->line_column >= 0;
    parser->profile->has_addresses |= parser->address_column >= 0;
    return true;
}

static bool check_totals(struct parser *parser)
{
    const struct part *part = current_part(parser);
    const struct stated *totals = &parser->totals;
    for (size_t i = 0; i < parser->columns; i++) {
        uint32_t event = parser->event_of[i];
        uint64_t stated = i < totals->count ? totals->values[i] : 0;
        if (event == NO_EVENT || part->totals[event] == stated)
            continue;
        autofree char *why =
            xformat("its lines add up to %s %s, but its totals: line says %s",
                    grouped(part->totals[event]).text, parser->profile->events.items[event].name,
                    grouped(stated).text);
        if (parser->needs_totals || !*part->creator)
            return reading_incomplete(parser->reading, why);
        /* Other producers round, or count what they do not list. */
        profile_warn(parser->profile, "%s:%" PRIu64 ": %s", part->path, totals->line, why);
        break;
    }
    return true;
}

static bool check_part(struct parser *parser)
{
    if (!flush_pending(parser))
        return false;
    if (parser->next == NEXT_IS_CALL)
        return reading_incomplete(parser->reading, "it ends in the middle of a call");
    if (parser->totals.given)
        return check_totals(parser);
    if (parser->needs_totals)
        return reading_incomplete(parser->reading, "it ends without a totals: line");
    if (parser->ends_with_summary && !parser->has_summary && !parser->has_calls && parser->has_body)
        return reading_incomplete(parser->reading, "it ends without a summary: line");
    return true;
}

static void drop_part(struct parser *parser, size_t index)
{
    struct part *part = &parser->profile->parts.items[index];
    if (parser->other_reasons.count < REASONS_LISTED &&
        !strings_contain(&parser->other_reasons, part->reason))
        strings_add(&parser->other_reasons, part->reason);
    part_free(part);
    vec_remove(&parser->profile->parts, index);
}

static bool is_dropped(const struct parser *parser)
{
    return parser->has_body ? parser->skipping : is_unwanted(parser);
}

bool next_part(struct parser *parser, bool afresh)
{
    struct profile *profile = parser->profile;
    if (!check_part(parser))
        return false;
    bool dropped = is_dropped(parser);
    struct part *part =
        profile_begin_part(profile, parser->reading->lines.name, parser->reading->file->origin);
    if (afresh) {
        forget_dialect(parser);
    } else {
        /* Bounded, or many tiny parts would each copy one huge line. */
        free(part->command);
        part->command = xstrndup(part[-1].command, COMMAND_KEPT);
        free(part->creator);
        part->creator = xstrndup(part[-1].creator, CREATOR_KEPT);
        part->pid = part[-1].pid;
    }
    if (dropped)
        drop_part(parser, profile->parts.count - 2);
    parser->headers_seen = 0;
    parser->has_body = parser->has_summary = parser->reason_is_stated = false;
    parser->totals.given = false;
    parser->next = NEXT_IS_SELF;
    parser->row = NO_ROW;
    memset(parser->base, 0, sizeof parser->base);
    return true;
}

bool end_file(struct parser *parser)
{
    struct reading *reading = parser->reading;
    if (!parser->columns)
        return fail_line(reading, parser->needs_totals
                                      ? "incomplete file: it ends before its events: line"
                                      : "not a profile: it has no events: line");
    if (!check_part(parser))
        return false;
    struct part *part = current_part(parser);
    if (!*part->creator && *part->command && (parser->ends_with_summary || parser->has_summary) &&
        !parser->has_calls)
        replace_text(&part->creator, CACHEGRIND);
    if (is_dropped(parser))
        drop_part(parser, parser->profile->parts.count - 1);
    if (parser->profile->parts.count > parser->first_part)
        return true;
    autobuffer struct buffer known = {0};
    vec_each(reason, &parser->other_reasons)
        buffer_format(&known, "%s'%s'", known.length ? ", " : "", *reason);
    return fail(reading->error, STATUS_BAD_INPUT, "%s has no dump with the reason '%s'; it has %s",
                reading->lines.name, reading->file->reason, buffer_text(&known));
}
