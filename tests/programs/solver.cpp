// Built twice: with LIBRARY as a shared library, and without as the program that uses it.
//   solver ROUNDS-OF-SET-UP [dlopen LIBRARY | threads | recurse | fork]
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

namespace sim
{
long solve(int size);
}

static volatile long sink;

#ifdef LIBRARY
namespace sim
{
__attribute__((noinline)) static long relax(int size)
{
    for (int i = 0; i < size; i++)
        sink = sink + i;
    return sink;
}

long solve(int size)
{
    return relax(size) + relax(size / 2);
}

extern "C" long plugin_main(int size)
{
    return relax(size) + 1;
}
} // namespace sim
#else
__attribute__((noinline)) static void set_up(long rounds)
{
    for (long i = 0; i < rounds; i++)
        sink = sink + 1;
}

__attribute__((noinline)) static void tear_down()
{
    sink = 0;
}

static long descend(int depth);
static long (*volatile next)(int) = descend;

// Every level is called from one place, so all return to the same address.
__attribute__((noinline)) static long hop(int depth)
{
    return next(depth) + 1;
}

static long descend(int depth)
{
    long below = depth ? hop(depth - 1) : 0;
    set_up(100);
    return below;
}

static volatile int inside, rival_done;

__attribute__((noinline)) static void contested(bool first)
{
    inside = 1;
    while (first && !rival_done)
        usleep(1000);
    if (first)
        sim::solve(1000);
}

__attribute__((noinline)) static void contest(bool first)
{
    while (!first && !inside)
        usleep(1000);
    contested(first);
    rival_done = 1;
}

int main(int count, char **words)
{
    const char *mode = count > 2 ? words[2] : "";
    set_up(atol(words[1]));
    if (!strcmp(mode, "dlopen")) {
        reinterpret_cast<long (*)(int)>(dlsym(dlopen(words[3], RTLD_NOW), "plugin_main"))(1000);
    } else if (!strcmp(mode, "recurse")) {
        hop(4);
    } else if (!strcmp(mode, "threads")) {
        std::thread first(contest, true), rival(contest, false);
        first.join();
        rival.join();
    } else if (!strcmp(mode, "fork") && fork() != 0) {
        wait(nullptr);
    } else {
        sim::solve(1000);
        set_up(77);
        sim::solve(1000);
    }
    tear_down();
    return 0;
}
#endif
