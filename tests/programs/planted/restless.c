/* Each run does more in one function than the run before, by a count that it keeps in a file. */
#include <stdio.h>

static volatile long sink;

static __attribute__((noinline)) void steady(void)
{
    for (long i = 0; i < 100000; i++)
        sink += i;
}

static __attribute__((noinline)) void restless(long rounds)
{
    for (long i = 0; i < rounds * 10000; i++)
        sink -= i;
}

int main(void)
{
    FILE *runs = fopen("runs", "a");
    if (!runs || fputc('.', runs) == EOF)
        return 1;
    steady();
    restless(ftell(runs));
    return fclose(runs) != 0;
}
