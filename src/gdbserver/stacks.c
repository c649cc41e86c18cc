#include "gdbserver/stacks.h"

#include "base/memory.h"
#include "base/text.h"

#include <inttypes.h>

/* A breakpoint calls the gdbserver from translated code, which belongs to no file. So Valgrind's
 * own stack shows it, as a frame without a name that is no leftover from that stack. */
bool session_at_breakpoint(struct session *session)
{
    static const char stack_label[] = "valgrind stack range: [";
    if (!session->interrupted)
        return true;
    autobuffer struct buffer output = {0};
    session_monitor(session, "v.info scheduler", &output, &(struct error){0});
    const char *text = buffer_text(&output), *threads = strstr(text, "sched status:");
    const char *nameless = strstr(text, ": ???\n");
    if (!nameless || !threads || nameless > threads)
        return false;
    uint64_t address = strtoull(memrchr(text, ' ', (size_t)(nameless - text)), NULL, 16);
    for (char *rest = output.data; (rest = strstr(rest, stack_label));) {
        uint64_t low = strtoull(rest + strlen(stack_label), &rest, 16);
        if (low <= address && address <= strtoull(rest, NULL, 16))
            return false;
    }
    return address > UINT32_MAX && address <= INT64_MAX;
}

/* A handler returns to code that calls rt_sigreturn: mov $15, %rax (or %eax); syscall. */
static bool holds_signal_return(struct session *session, uint64_t address, unsigned length)
{
    autofree char *packet = xformat("m%" PRIx64 ",%x", address, length);
    autobuffer struct buffer code = {0};
    session_request(session, packet, &code, &(struct error){0});
    return strstr(buffer_text(&code), "48c7c00f0000000f05") ||
           strstr(buffer_text(&code), "b80f0000000f05");
}

static bool is_signal_frame(struct session *session, const char *line)
{
    enum {
        RETURN_LENGTH = 9
    };
    const char *innermost = strstr(line, " at 0x"), *caller = strstr(line, " by 0x");
    if (!innermost && !caller)
        return false;
    char *name;
    uint64_t address = strtoull(strstr(innermost ? innermost : caller, "0x"), &name, 16);
    /* A thread can also stand at the end of that code, with the system call still to come. */
    if (innermost)
        return holds_signal_return(session, address - RETURN_LENGTH, 2 * RETURN_LENGTH);
    /* A caller's address is shown less one, which mostly lies outside any function here. */
    return (text_after(name, ": ???") || strstr(name, "restore") || strstr(name, "sigreturn")) &&
           holds_signal_return(session, address + 1, RETURN_LENGTH);
}

enum handler_presence session_find_handler(struct session *session)
{
    autobuffer struct buffer output = {0};
    session_monitor(session, "v.info scheduler", &output, &(struct error){0});
    char *rest = strstr(buffer_text(&output), "sched status:");
    /* Valgrind cannot unwind past the dynamic linker's binding of a function. */
    bool binds = rest && strstr(rest, ": _dl_runtime_resolve");
    for (char *line; session->state == SESSION_STOPPED && (line = strsep(&rest, "\n"));)
        if (is_signal_frame(session, line))
            return HANDLER_PRESENT;
    return binds ? HANDLER_NOT_YET_KNOWN : HANDLER_ABSENT;
}
