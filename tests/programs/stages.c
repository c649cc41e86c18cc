/* Two dumps and a child. Both stages use spin, but for different work, so that a flame graph
 * needs caller chains to be right. argv[1] is how often decode calls checksum. */
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
#include <valgrind/callgrind.h>

#define SEPARATE __attribute__((noinline))

static volatile unsigned sink;

static SEPARATE void checksum(void)
{
    for (unsigned i = 0; i < 20000; i++)
        sink += i; /* the hottest line */
}

static SEPARATE void scramble(void)
{
    for (unsigned i = 0; i < 30000; i++)
        sink ^= i;
}

static SEPARATE void spin(void (*work)(void))
{
    work();
    sink++;
}

static SEPARATE unsigned odd(unsigned depth);

static SEPARATE unsigned even(unsigned depth)
{
    return depth ? odd(depth - 1) + sink : 0;
}

static SEPARATE unsigned odd(unsigned depth)
{
    return depth ? even(depth - 1) + sink : 1;
}

static SEPARATE void decode(long times)
{
    while (times--)
        spin(checksum);
}

static SEPARATE void encode(void)
{
    spin(scramble);
    sink = even(500);
}

int main(int count, char **words)
{
    decode(count > 1 ? strtol(words[1], NULL, 10) : 3);
    CALLGRIND_DUMP_STATS_AT("decoding");
    encode();
    CALLGRIND_DUMP_STATS_AT("encoding");
    if (count > 2 && fork() == 0) {
        scramble();
        _exit(0);
    }
    wait(NULL);
    return 0;
}
