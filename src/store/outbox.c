#include "store/outbox.h"

#include "base/file.h"
#include "base/text.h"
#include "store/dump.h"
#include "store/piece.h"

#include <inttypes.h>

char *receipt_key(uint64_t request, pid_t pid)
{
    return xformat("%" PRIu64 ".%d", request, pid);
}

static json_t *group_by_thread(const json_t *pieces)
{
    json_t *groups = json_object(), *piece;
    size_t index;
    json_array_foreach(pieces, index, piece) {
        const char *dash = strchr(json_string_value(piece), '-');
        json_array_append(member_array(groups, dash ? dash : ""), piece);
    }
    return groups;
}

static unsigned take_number(json_t *ledger, const char *counter)
{
    json_int_t number = json_get_integer(ledger, counter) + 1;
    json_object_set_new(ledger, counter, json_integer(number));
    return (unsigned)number;
}

void outbox_add_dump(json_t *ledger, pid_t pid, const struct cause *label, const json_t *pieces,
                     const char *last, bool damaged)
{
    autojson json_t *groups = group_by_thread(pieces), *files = json_array();
    if (!json_object_size(groups))
        member_array(groups, "");
    unsigned number = take_number(ledger, "dumps");
    const char *suffix;
    json_t *group;
    json_object_foreach(groups, suffix, group) {
        unsigned thread = *suffix ? (unsigned)strtoul(suffix + 1, NULL, 10) : 0;
        autofree char *file = dump_file_name(number, label->reason, pid, thread);
        json_array_append_new(files, json_string(file));
        json_array_append_new(member_array(ledger, "outbox"),
                              json_pack("{s:i, s:s, s:O, s:s*, s:o, s:I, s:I}", "cause",
                                        label->kind, "file", file, "pieces", group, "like",
                                        json_array_size(group) ? NULL : last, "reason",
                                        json_bytes(label->reason), "request",
                                        (json_int_t)label->request, "per", (json_int_t)label->per));
    }
    if (label->request) {
        autofree char *key = receipt_key(label->request, pid);
        json_object_set_new(member_object(ledger, "receipts"), key,
                            json_pack("{s:O, s:b}", "files", files, "damaged", damaged));
    }
}

void outbox_add_join(json_t *ledger, json_t *pieces)
{
    autojson json_t *groups = group_by_thread(pieces);
    unsigned number = take_number(ledger, "joins");
    json_array_clear(pieces);
    const char *suffix;
    json_t *group;
    json_object_foreach(groups, suffix, group) {
        json_t *file = json_sprintf("joined%u%s", number, suffix);
        json_array_append_new(pieces, file);
        json_array_append_new(
            member_array(ledger, "outbox"),
            json_pack("{s:O, s:O, s:b}", "file", file, "pieces", group, "join", true));
    }
}

static bool write_entry(const json_t *entry, const char *shared, const char *home,
                        struct error *error)
{
    const char *directory = json_get_flag(entry, "join") ? shared : home;
    if (!directory)
        return fail(error, STATUS_FAILED, "the run directory has been removed");
    autofree char *path = path_join(directory, json_get_text(entry, "file"));
    autofree char *reason = json_to_bytes(json_object_get(entry, "reason"));
    struct cause label = {.kind = (enum cause_kind)json_get_integer(entry, "cause"),
                          .reason = reason,
                          .request = (uint64_t)json_get_integer(entry, "request"),
                          .per = (uint64_t)json_get_integer(entry, "per")};
    if (json_get_text(entry, "like")) {
        autofree char *like = path_join(shared, json_get_text(entry, "like"));
        return dump_write_empty(path, like, &label, error);
    }
    autostrings strings pieces = {0};
    size_t index;
    json_t *piece;
    json_array_foreach(json_object_get(entry, "pieces"), index, piece)
        strings_take(&pieces, path_join(shared, json_string_value(piece)));
    return pieces.count == 1 && label.kind != CAUSE_REGION
               ? dump_write_copy(path, pieces.items[0], &label, error)
               : dump_write_sum(path, &pieces, &label, error);
}

bool outbox_flush(json_t *ledger, const char *shared, const char *home, struct error *error)
{
    json_t *outbox = member_array(ledger, "outbox"), *garbage = member_array(ledger, "garbage");
    for (json_t *entry; (entry = json_array_get(outbox, 0)); json_array_remove(outbox, 0)) {
        if (!write_entry(entry, shared, home, error)) {
            error->status = STATUS_FAILED;
            return false;
        }
        json_array_extend(garbage, json_object_get(entry, "pieces"));
    }
    return true;
}

bool outbox_needs(const json_t *ledger, const char *piece)
{
    size_t index;
    json_t *entry;
    json_array_foreach(json_object_get(ledger, "outbox"), index, entry)
        if (json_get_text(entry, "like") && text_equal(json_get_text(entry, "like"), piece))
            return true;
    return false;
}
