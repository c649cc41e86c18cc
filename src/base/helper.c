#include "base/helper.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

char *helper_path(const char *name, struct error *error)
{
    autofree char *self = path_link_target("/proc/self/exe");
    autofree char *here = self ? path_dirname(self) : xstrdup(PKGLIBEXECDIR);
    autofree char *prefix = path_dirname(here);
    autofree char *moved = path_join(prefix, "libexec/cgctl");
    const char *directories[] = {here, moved, PKGLIBEXECDIR};
    for (size_t i = 0; i < COUNT_OF(directories); i++) {
        autofree char *path = path_join(directories[i], name);
        if (access(path, X_OK) == 0)
            return steal(path);
    }
    error_set(error, STATUS_OWN_FAILURE, "%s is missing from %s: install cgctl again", name,
              PKGLIBEXECDIR);
    return NULL;
}

static bool spawn(char *const *words, int output, pid_t *pid)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    int cause = posix_spawn(pid, words[0], &actions, NULL, words, environ);
    posix_spawn_file_actions_destroy(&actions);
    errno = cause;
    return cause == 0;
}

static bool read_to_end(int fd, nanos deadline, struct buffer *text)
{
    char chunk[16384];
    while (poll_until(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, deadline) > 0) {
        ssize_t length = TEMP_FAILURE_RETRY(read(fd, chunk, sizeof chunk));
        if (length <= 0)
            return length == 0;
        buffer_add(text, chunk, (size_t)length);
    }
    return false;
}

bool helper_lines(char *const *words, nanos deadline, strings *lines, struct error *error)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return fail_errno(error, STATUS_OWN_FAILURE, "cannot run %s", words[0]);
    autoclose int input = ends[0];
    pid_t pid;
    bool started = spawn(words, ends[1], &pid);
    close_indirect(&ends[1]);
    if (!started)
        return fail_errno(error, STATUS_OWN_FAILURE, "cannot run %s", words[0]);

    autobuffer struct buffer text = {0};
    bool finished = read_to_end(input, deadline, &text);
    if (!finished)
        kill(pid, SIGKILL);
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(pid, &status, 0));
    if (!finished)
        return fail(error, STATUS_OWN_FAILURE, "%s did not finish in time", words[0]);
    if (WIFSIGNALED(status))
        return fail(error, STATUS_OWN_FAILURE, "%s died: %s", words[0],
                    strsignal(WTERMSIG(status)));
    if (status != 0)
        return fail(error, STATUS_OWN_FAILURE, "%s failed with status %d", words[0],
                    WEXITSTATUS(status));
    for (char *rest = text.data, *line; (line = strsep(&rest, "\n"));)
        if (*line)
            strings_add(lines, line);
    return true;
}
