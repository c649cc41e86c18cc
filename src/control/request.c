#include "control/request.h"

#include "base/file.h"
#include "base/text.h"
#include "control/foreign.h"
#include "control/sample.h"
#include "control/status.h"
#include "gdbserver/stacks.h"
#include "store/collect.h"
#include "store/ledger.h"
#include "store/outbox.h"
#include "store/run.h"
#include "store/spool.h"

#include <signal.h>

/* A pid has 22 bits, and a number must survive JSON readers that use doubles. */
enum {
    OWNER_BITS = 22,
    NUMBER_BITS = 53
};

uint64_t request_number(pid_t owner)
{
    return ((random_u64() << OWNER_BITS) | (uint64_t)owner) & ((1ULL << NUMBER_BITS) - 1);
}

json_t *request_new(const char *operation)
{
    return json_pack("{s:s}", "op", operation);
}

json_t *request_dump(const char *operation, const char *reason, uint64_t number, uint64_t per)
{
    return json_pack("{s:s, s:o, s:I, s:I}", "op", operation, "reason", json_bytes(reason),
                     "request", (json_int_t)number, "per", (json_int_t)per);
}

static bool is_operation(const struct exchange *exchange, const char *name)
{
    return text_equal(json_get_text(exchange->request, "op"), name);
}

/* In a run a piece is cut at each switch: Callgrind would otherwise hand its undumped counts to a
 * child that is forked while it is off, and would get the costs of open calls wrong afterwards. */
static bool switch_to(struct link *link, bool was_on, bool on, struct error *error)
{
    if (was_on == on)
        return true;
    return link_switch(link, on, error) &&
           (!link->target.spool ||
            link_cut(link, (struct cause){.kind = on ? CAUSE_START : CAUSE_STOP}, error));
}

static bool perform_switch(struct exchange *exchange, struct error *error)
{
    bool was_on;
    if (!link_instrumented(exchange->link, &was_on, error))
        return false;
    bool on = is_operation(exchange, "toggle") ? !was_on : is_operation(exchange, "start");
    json_object_set_new(exchange->reply, "instrumentation", json_boolean(on));
    return switch_to(exchange->link, was_on, on, error);
}

static bool is_paused(const struct link *link)
{
    autojson json_t *account = link_account(link);
    return json_get_flag(account, "paused");
}

static bool perform_pause(struct exchange *exchange, struct error *error)
{
    struct link *link = exchange->link;
    if (!link->target.spool)
        return fail(error, STATUS_FAILED,
                    "process %d cannot pause, as plain valgrind started it and nothing would leave "
                    "the pause out of its dumps; use 'cgctl stop', or start it with 'cgctl run'",
                    link->identity.pid);
    bool collecting = is_operation(exchange, "toggle-collect") ? is_paused(link)
                                                               : is_operation(exchange, "resume");
    json_object_set_new(exchange->reply, "collecting", json_boolean(collecting));
    return link_cut(link, (struct cause){.kind = collecting ? CAUSE_RESUME : CAUSE_PAUSE}, error);
}

static bool confirm_pause(struct exchange *exchange, struct error *error)
{
    autojson json_t *account = link_account(exchange->link);
    return !account ||
           json_get_flag(account, "paused") != json_get_flag(exchange->reply, "collecting") ||
           fail(error, STATUS_FAILED,
                "process %d could not record the change; is the disk of %s full?",
                exchange->link->identity.pid, exchange->link->target.spool);
}

static bool perform_zero(struct exchange *exchange, struct error *error)
{
    /* Callgrind's own zero keeps the cost of calls through the PLT. A dump keeps nothing. */
    if (exchange->link->target.spool)
        return link_cut(exchange->link, (struct cause){.kind = CAUSE_ZERO}, error);
    if (json_get_flag(exchange->request, "keep_numbering"))
        return session_monitor(&exchange->link->session, "zero", NULL, error);
    return foreign_zero(exchange->link, error);
}

static bool cut_as_requested(struct exchange *exchange, enum cause_kind kind, struct error *error)
{
    autofree char *reason = json_to_bytes(json_object_get(exchange->request, "reason"));
    struct cause cause = {kind, reason, (uint64_t)json_get_integer(exchange->request, "request"),
                          (uint64_t)json_get_integer(exchange->request, "per")};
    struct link *link = exchange->link;
    if (!link->target.spool)
        return foreign_dump(link, &cause, member_array(exchange->reply, "files"), error);
    autofree char *home = spool_home(link->target.spool);
    if (!home && kind != CAUSE_CLOSE && kind != CAUSE_ABORT)
        return fail(error, STATUS_FAILED,
                    "the run directory of process %d has been removed, so a dump has nowhere to go",
                    link->identity.pid);
    json_object_set_new(exchange->reply, "run", json_bytes(home ? home : ""));
    return link_cut(link, cause, error);
}

static bool perform_dump(struct exchange *exchange, struct error *error)
{
    return cut_as_requested(exchange, CAUSE_DUMP, error);
}

/* For when the program has ended meanwhile, and its ledger has gone. */
static void find_in_manifest(const char *home, uint64_t number, pid_t pid, json_t *files)
{
    autorun struct run run = {0};
    run_load(home, &run, &(struct error){0});
    vec_each(dump, &run.dumps)
        if (dump->request == number && dump->pid == pid)
            json_array_append_new(files, json_bytes(dump->path));
}

static bool deliver_dump(struct exchange *exchange, struct error *error)
{
    const struct link *link = exchange->link;
    json_t *files = member_array(exchange->reply, "files");
    if (!link->target.spool)
        return foreign_verify(link, files, exchange->request, error);

    uint64_t number = (uint64_t)json_get_integer(exchange->request, "request");
    autofree char *key = receipt_key(number, link->identity.pid);
    autofree char *home = json_to_bytes(json_object_get(exchange->reply, "run"));
    autocollection struct collection collection = {.claim = key};
    if (!collect(link->target.spool, &collection, error))
        return fail_in(error, "the run is incomplete until this dump can be gathered");
    if (!collection.ledger)
        find_in_manifest(home, number, link->identity.pid, files);
    size_t index;
    json_t *name;
    json_array_foreach(json_object_get(collection.receipt, "files"), index, name) {
        autofree char *path = path_join(home, json_string_value(name));
        json_array_append_new(files, json_bytes(path));
    }
    bool whole = !json_get_flag(collection.receipt, "damaged") &&
                 (json_array_size(files) || !is_operation(exchange, "dump"));
    return whole || fail(error, STATUS_FAILED,
                         "the dump of process %d was cut short, and the run is incomplete; is the "
                         "disk of %s full?",
                         link->identity.pid, link->target.spool);
}

static bool perform_measure(struct exchange *exchange, struct error *error)
{
    bool was_on;
    if (!link_instrumented(exchange->link, &was_on, error))
        return false;
    json_object_set_new(exchange->reply, "was_on", json_boolean(was_on));
    if (!link_switch(exchange->link, true, error))
        return false;
    if (cut_as_requested(exchange, CAUSE_MEASURE, error))
        return true;
    if (exchange->link->session.state == SESSION_STOPPED)
        link_switch(exchange->link, was_on, &(struct error){0});
    return false;
}

static bool confirm_measure(struct exchange *exchange, struct error *error)
{
    json_decref(link_account(exchange->link));
    return exchange->link->target.spool ||
           foreign_verify(exchange->link, member_array(exchange->reply, "files"), NULL, error);
}

static bool perform_close(struct exchange *exchange, struct error *error)
{
    bool was_on, failed = json_get_flag(exchange->request, "load_failed");
    return link_instrumented(exchange->link, &was_on, error) &&
           cut_as_requested(exchange, failed ? CAUSE_ABORT : CAUSE_CLOSE, error) &&
           switch_to(exchange->link, was_on, json_get_flag(exchange->request, "on"), error);
}

/* Every stop sets the breakpoints. */
static bool perform_nothing(struct exchange *exchange, struct error *error)
{
    (void)exchange, (void)error;
    return true;
}

static const struct operation operations[] = {
    {"status", false, false, false, status_perform, NULL},
    {"start", true, false, false, perform_switch, NULL},
    {"stop", true, false, true, perform_switch, NULL},
    {"toggle", true, false, true, perform_switch, NULL},
    {"pause", true, false, true, perform_pause, confirm_pause},
    {"resume", true, false, true, perform_pause, confirm_pause},
    {"toggle-collect", true, false, true, perform_pause, confirm_pause},
    {"zero", true, false, true, perform_zero, NULL},
    {"dump", true, true, true, perform_dump, deliver_dump},
    {"measure", true, true, true, perform_measure, confirm_measure},
    {"close", true, true, false, perform_close, deliver_dump},
    {"watch", false, false, false, perform_nothing, NULL},
    {"sample", false, false, false, NULL, sample_take},
    {"census", true, false, false, census_perform, census_conclude},
};

const struct operation *operation_find(const char *name)
{
    for (size_t i = 0; name && i < COUNT_OF(operations); i++)
        if (text_equal(operations[i].name, name))
            return &operations[i];
    return NULL;
}

bool exchange_must_wait(const struct exchange *exchange)
{
    bool closes = is_operation(exchange, "close"), was_on;
    bool on = is_operation(exchange, "start") || is_operation(exchange, "measure") ||
              (closes && json_get_flag(exchange->request, "on"));
    bool switches =
        is_operation(exchange, "toggle") ||
        ((on || closes || is_operation(exchange, "stop")) &&
         link_instrumented(exchange->link, &was_on, &(struct error){0}) && was_on != on);
    return switches && session_find_handler(&exchange->link->session) != HANDLER_ABSENT;
}

bool operation_admit(const struct operation *operation, struct link *link, struct error *error)
{
    if (!operation->disturbs || !link->target.spool)
        return true;
    autojson json_t *ledger = ledger_load(link->target.spool);
    json_t *window =
        json_object_get(ledger_process(ledger, link->target.image, link->identity.pid), "window");
    if (!json_get_flag(window, "measure"))
        return true;
    struct process owner;
    pid_t pid = (pid_t)(json_get_integer(window, "request") & ((1 << OWNER_BITS) - 1));
    if (process_read(pid, &owner) && process_alive(owner.identity))
        return fail(error, STATUS_FAILED,
                    "process %d is being measured; wait until 'cgctl measure' has ended",
                    link->identity.pid);
    return link_cut(link, (struct cause){.kind = CAUSE_ABORT}, error);
}
