/* Marks its own phases through libcgctl. Each call of step() shows in one dump or in none. */
#include <cgctl.h>
#include <stdio.h>

static volatile int sink;

__attribute__((noinline)) static void step(void)
{
    sink++;
}

__attribute__((noinline)) static void steps(int count)
{
    while (count--)
        step();
}

int main(void)
{
    steps(1);
    cgctl_start_instrumentation();
    steps(2);
    cgctl_zero_stats();
    steps(4);
    cgctl_dump_stats_at("first");
    steps(8);
    cgctl_toggle_collect();
    steps(16);
    cgctl_toggle_collect();
    steps(32);
    cgctl_dump_stats_at("two\ntotals: 0");
    steps(64);
    cgctl_dump_stats();
    steps(128);
    cgctl_dump_stats_at(NULL);
    cgctl_stop_instrumentation();
    steps(256);
    printf("%d steps\n", sink);
    return 0;
}
