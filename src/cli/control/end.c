#include "base/file.h"
#include "base/text.h"
#include "cli/control/outcome.h"
#include "cli/control/targets.h"
#include "cli/message.h"
#include "control/ending.h"
#include "store/ledger.h"

#include <signal.h>
#include <strings.h>
#include <sys/wait.h>

enum {
    STATUS_TIMED_OUT = 124
};

static json_t *describe_run(const struct run *run)
{
    json_t *entry = json_pack("{s:o, s:b, s:O?}", "run", json_text(run->directory), "complete",
                              !run->problems.count, "exit", json_object_get(run->manifest, "exit"));
    vec_each(dump, &run->dumps)
        json_array_append_new(member_array(entry, "dumps"),
                              json_pack("{s:i, s:s, s:o}", "pid", dump->pid, "reason", dump->reason,
                                        "file", json_text(dump->path)));
    return entry;
}

struct result {
    json_t *document;
    int wait_status;
    bool sound;
};

static void judge_run(const char *directory, struct result *result, struct error *error)
{
    autorun struct run run = {0};
    struct error failure;
    bool loaded = run_load(directory, &run, &failure);
    if (loaded) {
        json_array_append_new(member_array(result->document, "runs"), describe_run(&run));
        result->wait_status = result->wait_status ? result->wait_status : run_wait_status(&run);
    }
    if (result->sound && !(loaded && check_outcome(&run, &failure))) {
        result->sound = false;
        *error = failure;
    }
}

static bool lies_in(const char *path, const strings *directories)
{
    vec_each(directory, directories) {
        autofree char *real = realpath(*directory, NULL);
        const char *rest = real ? text_after(path, real) : NULL;
        if (rest && (!*rest || *rest == '/'))
            return true;
    }
    return false;
}

static void judge(const struct arguments *arguments, const struct selection *selection,
                  const struct ending *ending, struct result *result, struct error *error)
{
    result->document = document_new();
    result->sound = true;
    json_t *processes = member_array(result->document, "processes");
    vec_each(pid, &ending->pids)
        json_array_append_new(processes, json_pack("{s:i}", "pid", *pid));
    json_object_set_new(result->document, "files",
                        json_texts(ending->files.items, ending->files.count));
    member_array(result->document, "runs");
    vec_each(directory, &selection->directories)
        judge_run(*directory, result, error);
    vec_each(directory, &ending->runs)
        if (!lies_in(*directory, &selection->directories))
            judge_run(*directory, result, error);
    if (option_given(arguments, "json")) {
        document_print(result->document);
        return;
    }
    json_decref(result->document);
    vec_each(file, &ending->files)
        print_path(*file);
}

static int wait_for_end(const struct arguments *arguments, struct error *error)
{
    autoselection struct selection selection = {0};
    nanos timeout = NEVER;
    if (!select_targets(arguments, &selection, &timeout, error)) {
        bool takes_latest = error->status == STATUS_NO_TARGET && !arguments->operands.count &&
                            !selection.scopes.count && is_run_directory(LATEST_RUN);
        if (!takes_latest || !selection_add(&selection, LATEST_RUN, false, error))
            return error->status;
        *error = (struct error){0};
    }
    autoending struct ending ending = {.deadline = deadline_in(timeout)};
    if (!ending_await(&selection, &ending, error))
        return ending.timed_out ? STATUS_TIMED_OUT : error->status;
    struct result result = {0};
    judge(arguments, &selection, &ending, &result, error);
    if (result.sound) {
        *error = (struct error){0};
        return end_like(result.wait_status);
    }
    if (!WIFSIGNALED(result.wait_status))
        return error->status;
    say("%s", error->message);
    return end_like(result.wait_status);
}

static int parse_signal(const char *text)
{
    uint64_t number;
    if (text_to_u64(text, &number))
        return number < NSIG ? (int)number : 0;
    const char *name = strncasecmp(text, "SIG", 3) == 0 ? text + 3 : text;
    for (int candidate = 1; candidate < NSIG; candidate++)
        if (sigabbrev_np(candidate) && strcasecmp(sigabbrev_np(candidate), name) == 0)
            return candidate;
    return 0;
}

static int kill_targets(const struct arguments *arguments, struct error *error)
{
    const char *name = option_text(arguments, "signal");
    autoending struct ending ending = {.signal = name ? parse_signal(name) : SIGTERM};
    if (!ending.signal)
        return usage_error(arguments, error, "there is no signal '%s'", name);
    autoselection struct selection selection = {0};
    nanos timeout = DEFAULT_TIMEOUT;
    if (!select_targets(arguments, &selection, &timeout, error))
        return error->status;
    if (!selection.scopes.count) {
        error_set(error, STATUS_NO_TARGET,
                  "the run has ended already; 'cgctl report' shows what it counted");
        return error->status;
    }
    ending.deadline = deadline_in(timeout);
    if (!ending_await(&selection, &ending, error))
        return error->status;
    struct result result = {0};
    judge(arguments, &selection, &ending, &result, error);
    if (result.sound)
        return STATUS_OK;
    /* Whoever asks for SIGKILL gives the last dump up; and a missed function is no fault of kill's.
     */
    if (ending.signal != SIGKILL && error->status != STATUS_OWN_FAILURE)
        return STATUS_FAILED;
    say("%s", error->message);
    return STATUS_OK;
}

const struct verb wait_verb = {
    .name = "wait",
    .operands = "[TARGET...]",
    .summary = "wait until a target has ended and its dumps are gathered",
    .description =
        "Waits for the end of every process of TARGET, and for their dumps. The exit\n"
        "status is the program's, 124 after --timeout, or 125 when cgctl fails or the run\n"
        "is incomplete. It also works on a run that has ended.\n",
    .examples = "  cgctl wait $pid && cgctl report\n"
                "  cgctl wait cgctl.out/latest --timeout=5m\n",
    .options = {target_options, prefix_options, json_options},
    .passes_status_on = true,
    .run = wait_for_end,
};

static const struct option_spec kill_options[] = {
    {"signal", 's', "SIG", "the signal to send (default TERM); KILL loses the last dump"},
    {0},
};

const struct verb kill_verb = {
    .name = "kill",
    .operands = "[TARGET...]",
    .summary = "end a target, and gather its last dumps",
    .description =
        "Sends a signal to every process of TARGET, and returns once they have ended and\n"
        "their last dumps are gathered.\n",
    .examples = "  cgctl kill $pid\n"
                "  cgctl kill nginx --signal=QUIT\n",
    .options = {kill_options, target_options, prefix_options, json_options},
    .run = kill_targets,
};
