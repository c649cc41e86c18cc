/* Direct and mutual recursion, a helper with two callers, a thread, and a dump in mid-call. */
#include <pthread.h>
#include <valgrind/callgrind.h>

#define KEEP __attribute__((noipa))
#ifdef __clang__
#undef KEEP
#define KEEP __attribute__((noinline))
#endif

static volatile unsigned sink;

KEEP void spin(unsigned rounds)
{
    for (unsigned i = 0; i < rounds; i++)
        sink += i; /* the hot line */
}

KEEP unsigned fib(unsigned n)
{
    return n < 2 ? n : fib(n - 1) + fib(n - 2);
}

void pong(unsigned depth);

KEEP void ping(unsigned depth)
{
    spin(1000);
    if (depth)
        pong(depth - 1);
    sink++;
}

KEEP void pong(unsigned depth)
{
    spin(3000);
    if (depth)
        ping(depth - 1);
    sink++;
}

KEEP void *worker(void *unused)
{
    spin(50000);
    return unused;
}

KEEP void phases(void)
{
    sink = fib(15);
    CALLGRIND_DUMP_STATS_AT("first");
    ping(7);
    sink++;
}

int main(void)
{
    phases();
    pthread_t thread;
    return pthread_create(&thread, NULL, worker, NULL) || pthread_join(thread, NULL);
}
