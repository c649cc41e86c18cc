#include "cli/control/outcome.h"
#include "cli/control/targets.h"
#include "cli/message.h"
#include "control/measurement.h"
#include "supervisor/child.h"

#include <errno.h>
#include <unistd.h>

static const struct option_spec options[] = {
    {"reason", 'r', "TEXT", "name the dump, for RUN@REASON (default: measure)"},
    {"per", 0, "N", "COMMAND makes N requests, so reports show the cost of one"},
    {0},
};

static bool run_command(const strings *command, bool keep_output_clear, struct child *child,
                        struct error *error)
{
    if (!child_fork(child, error))
        return false;
    if (child->pid == 0) {
        if (keep_output_clear)
            dup2(STDERR_FILENO, STDOUT_FILENO);
        execvp(command->items[0], command->items);
        int cause = errno;
        say("cannot run %s: %s", command->items[0], strerror(cause));
        _exit(cause == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN);
    }
    child_wait(child, -1, NEVER);
    return true;
}

static int measure(const struct arguments *arguments, struct error *error)
{
    autoselection struct selection selection = {0};
    const char *reason =
        option_given(arguments, "reason") ? option_text(arguments, "reason") : "measure";
    struct measurement measurement = {
        .selection = &selection, .reason = reason, .timeout = DEFAULT_TIMEOUT};
    if (!arguments->command.count)
        return usage_error(arguments, error, "measure needs a COMMAND after --");
    if (!check_reason(reason, error) || !option_count(arguments, "per", &measurement.per, error))
        return error->status;
    if (option_given(arguments, "per") && (!measurement.per || measurement.per > INT64_MAX))
        return usage_error(arguments, error, "--per takes a number from 1");
    if (!check_program(arguments->command.items[0], error) ||
        !select_targets(arguments, &selection, &measurement.timeout, error) ||
        !measurement_open(&measurement, error))
        return error->status;

    struct child child = {0};
    struct error closing;
    autojson json_t *dumps = json_array();
    bool ran = run_command(&arguments->command, option_given(arguments, "json"), &child, error);
    bool closed =
        measurement_close(&measurement, ran && !child.status, dumps, ran ? error : &closing);
    if (ran)
        child_release(&child);
    if (!ran || !closed)
        return error->status;
    print_dumps(arguments, reason, dumps);
    if (child.status)
        say("%s failed, so the dump may hold only part of the load", arguments->command.items[0]);
    return end_like(child.status);
}

const struct verb measure_verb = {
    .name = "measure",
    .operands = "[TARGET...] -- COMMAND [ARG...]",
    .summary = "dump what a target does while a command runs",
    .description =
        "Counts what TARGET does while COMMAND runs, prints the path of that dump, and\n"
        "gives TARGET its earlier state back. Earlier counts are kept for the next dump.\n"
        "The exit status is COMMAND's, or 125 when cgctl fails.\n",
    .examples = "  cgctl measure $pid --reason=get --per=5000 -- redis-benchmark -n 5000 -t get\n"
                "  cgctl measure server --reason=idle -- sleep 10\n",
    .options = {options, target_options, prefix_options, json_options},
    .command = COMMAND_AFTER_DASHES,
    .passes_status_on = true,
    .run = measure,
};
