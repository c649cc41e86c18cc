/* "count" exits, at SIGUSR2, with the number of SIGINT and SIGTERM that it has had.
 * "descriptors" prints the open descriptors, and closes every one that it can. */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static volatile sig_atomic_t count;

static void note(int number)
{
    if (number == SIGUSR2)
        _exit(count);
    count++;
    close(open("signalled", O_WRONLY | O_CREAT, 0666));
}

int main(int word_count, char **words)
{
    if (word_count > 1 && strcmp(words[1], "descriptors") == 0) {
        for (int fd = 3; fd < sysconf(_SC_OPEN_MAX) && fd < 100000; fd++)
            if (close(fd) == 0)
                printf("%d\n", fd);
        return 0;
    }
    struct sigaction action = {.sa_handler = note};
    sigfillset(&action.sa_mask);
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGUSR2, &action, NULL);
    FILE *ready = fopen("ready.new", "w");
    fprintf(ready, "%d\n", getpid());
    fclose(ready);
    rename("ready.new", "ready");
    for (;;)
        pause();
}
