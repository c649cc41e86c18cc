#include "control/foreign.h"

#include "base/file.h"
#include "base/text.h"
#include "control/safety.h"
#include "store/dump.h"
#include "store/piece.h"

#include <unistd.h>

bool foreign_dump(struct link *link, const struct cause *cause, json_t *files, struct error *error)
{
    autofree char *command =
        xformat(cause->kind == CAUSE_MEASURE ? "dump before-%s" : "dump %s", cause->reason);
    autobuffer struct buffer output = {0};
    /* Only a verbose Callgrind names the file. */
    if (!session_monitor(&link->session, "v.clo -v -v", NULL, error) ||
        !session_monitor(&link->session, command, &output, error) ||
        !session_monitor(&link->session, "v.clo -q -q", NULL, error))
        return false;
    const char *previous = "";
    for (char *rest = output.data, *line; (line = strsep(&rest, "\n"));) {
        const char *path = strstr(line, "-- Dump to /");
        if (path && !strstr(line, "Start dumping") && !text_equal(path, previous)) {
            json_array_append_new(files, json_bytes(strchr(path, '/')));
            previous = path;
        }
    }
    return json_array_size(files) ||
           fail(error, STATUS_FAILED, "process %d did not confirm its dump", link->identity.pid);
}

bool foreign_zero(struct link *link, struct error *error)
{
    if (target_option_is(&link->target, "--combine-dumps=", "yes") ||
        !check_output(&link->target, error))
        return session_monitor(&link->session, "zero", NULL, error);
    autojson json_t *files = json_array();
    bool dumped = foreign_dump(link, &(struct cause){.kind = CAUSE_ZERO, .reason = "discarded"},
                               files, error);
    size_t index;
    json_t *file;
    json_array_foreach(files, index, file) {
        autofree char *path = json_to_bytes(file);
        unlink(path);
    }
    return dumped;
}

static bool verify(const char *path, const json_t *request, bool holds_many_parts,
                   struct error *error)
{
    uint64_t per = (uint64_t)json_get_integer(request, "per");
    bool failed = json_get_flag(request, "load_failed");
    autopiece struct piece piece = piece_read(path);
    if (!piece.totals || !piece.trigger)
        return fail(error, STATUS_FAILED,
                    "%s is empty or cut short: the process was killed, or its disk is full", path);
    if (holds_many_parts ||
        (!per && !failed && piece.summary && text_equal(piece.summary, piece.totals)))
        return true;
    struct cause label = cause_parse(piece.trigger);
    label.kind = failed ? CAUSE_ABORT : label.kind;
    label.per = per;
    label.request = per ? (uint64_t)json_get_integer(request, "request") : 0;
    bool written = dump_write_copy(path, path, &label, error);
    free(label.reason);
    if (!written)
        error->status = STATUS_FAILED;
    return written;
}

bool foreign_verify(const struct link *link, const json_t *files, const json_t *request,
                    struct error *error)
{
    bool combined = target_option_is(&link->target, "--combine-dumps=", "yes");
    size_t index;
    json_t *file;
    json_array_foreach(files, index, file) {
        autofree char *path = json_to_bytes(file);
        if (!verify(path, request, combined, error))
            return false;
    }
    return true;
}

bool foreign_verify_last(const char *path, strings *files, struct error *error)
{
    /* With --separate-threads the file itself stays empty, and each thread has one beside it. */
    autofree char *directory = path_dirname(path), *stem = xformat("%s-", path_basename(path));
    autostrings strings names = {0}, found = {0};
    autopiece struct piece whole = piece_read(path);
    if (!whole.events)
        directory_list(directory, &names);
    vec_each(name, &names) {
        uint64_t thread;
        if (text_after(*name, stem) && text_to_u64(text_after(*name, stem), &thread))
            strings_take(&found, path_join(directory, *name));
    }
    if (!found.count)
        strings_add(&found, path);
    /* A file that begins with another dump than the last holds them all, from --combine-dumps. */
    bool combined = whole.trigger && !text_equal(whole.trigger, "Program termination");
    vec_each(file, &found) {
        if (!verify(*file, NULL, combined, error))
            return false;
        strings_add(files, *file);
    }
    return true;
}
