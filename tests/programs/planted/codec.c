/* A small record codec. Each -DNAME below plants one change; tests/blame.bats says whom to blame.
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#include <valgrind/callgrind.h>

#ifdef __clang__
#define KEEP __attribute__((noinline))
#else
#define KEEP __attribute__((noipa))
#endif
#if defined(INLINED)
#define MAYBE_INLINED inline __attribute__((always_inline))
#else
#define MAYBE_INLINED KEEP
#endif
#ifdef RENAMED
#define encode write_record
#endif
#ifndef PHASES
#undef CALLGRIND_DUMP_STATS_AT
#define CALLGRIND_DUMP_STATS_AT(reason)
#endif

enum {
    RECORDS = 400
};

unsigned digest(const char *text);

static volatile unsigned sink;
static char records[RECORDS][64];
static char scratch[1 << 16];

static inline __attribute__((always_inline)) void spin(unsigned rounds)
{
    while (rounds--)
        sink += rounds;
}

static KEEP unsigned checksum(const char *bytes, size_t length)
{
    unsigned sum = 0;
    for (size_t i = 0; i < length; i++) {
        sum = sum * 31 + (unsigned char)bytes[i];
#ifdef SLOWER_HELPER
        sink += sum % 7;
#endif
    }
    return sum;
}

static KEEP void scramble(void)
{
#ifdef SLOWER_LEAF
    spin(60);
#endif
    spin(20);
}

static MAYBE_INLINED void prepare(void)
{
    spin(150);
    scramble();
}

static KEEP void encode(char *record, int number)
{
    prepare();
#ifdef OWN_WORK
    spin(80);
#endif
#ifdef MORE_LIBC
    snprintf(record, 64, "%d", number);
#endif
    snprintf(record, 64, "%d,%d.25,name", number * 7919 % 1000, number);
#ifdef LONGER_HELPER
    sink += checksum(record, 64);
#else
    sink += checksum(record, 24);
#endif
}

#ifdef NEW_FUNCTION
static KEEP void validate(const char *record)
{
    spin(50);
    sink += checksum(record, 32);
}
#endif

static KEEP void decode(const char *record)
{
    char *rest;
    sink += (unsigned)strtol(record, &rest, 10);
#ifdef NEW_LIBC
    sink += (unsigned)strtod(rest + 1, NULL);
#endif
#ifdef NEW_FUNCTION
    validate(record);
#endif
#ifdef MORE_HELPER
    for (int i = 0; i < 3; i++)
        sink += checksum(record, 16 + i);
#endif
#ifdef MOVED_WORK
    sink += digest(record);
#endif
    sink += checksum(record, 16);
}

static KEEP void store(const char *record)
{
#ifdef LONGER_LIBC
    volatile size_t size = 16000;
#else
    volatile size_t size = 64;
#endif
    memcpy(scratch + sizeof scratch / 2, scratch, size);
#ifndef MOVED_WORK
    sink += digest(record);
#endif
    sink += (unsigned char)*record;
}

static KEEP void seal(void)
{
    for (int i = 0; i < RECORDS; i++)
        sink += checksum(records[i], 4 + i % 5);
#ifdef ONE_BIG_CALL
    sink += checksum(scratch, sizeof scratch / 2);
#endif
}

static KEEP int by_number(const void *a, const void *b)
{
#ifdef SLOWER_CALLBACK
    spin(15);
#endif
    return strcmp(a, b);
}

static KEEP void order(void)
{
#ifdef SORT_TWICE
    qsort(records, RECORDS, sizeof *records, by_number);
#endif
    qsort(records, RECORDS, sizeof *records, by_number);
}

static KEEP void walk(int depth)
{
#ifdef SLOWER_RECURSION
    spin(20);
#endif
    if (depth > 0) {
        walk(depth - 1);
        walk(depth - 1);
#ifdef WIDER_RECURSION
        if (depth % 4 == 0)
            walk(depth - 1);
#endif
    }
    spin(3);
}

static void expression(int depth);

static KEEP void factor(int depth)
{
#ifdef SLOWER_CYCLE
    spin(40);
#endif
    if (depth > 0)
        expression(depth - 1);
    spin(4);
}

static KEEP void term(int depth)
{
#ifdef BACKTRACKING
    if (depth % 3 == 0)
        factor(depth);
#endif
    factor(depth);
    spin(2);
}

static KEEP void expression(int depth)
{
    term(depth);
    term(depth);
    spin(2);
}

static KEEP void evaluate(void)
{
    walk(10);
#ifdef MORE_RECURSION
    walk(10);
    walk(10);
#endif
    expression(8);
#ifdef MORE_CYCLE
    expression(8);
    expression(8);
#endif
    sink++;
}

static KEEP void compact(void)
{
#ifdef SLOWER_CHILD
    spin(30000);
#endif
    spin(20000);
}

static KEEP void in_child(void)
{
    if (fork() == 0) {
        compact();
        _exit(0);
    }
    wait(NULL);
}

static KEEP void *replicate(void *unused)
{
    spin(20000);
    return unused;
}

static KEEP void in_threads(void)
{
#ifdef MORE_THREADS
    volatile int count = 3;
#else
    volatile int count = 1;
#endif
    for (int i = 0; i < count; i++) {
        pthread_t thread;
        pthread_create(&thread, NULL, replicate, NULL);
        pthread_join(thread, NULL);
    }
}

static KEEP void notify(void)
{
#ifdef NEW_PROCESS
    sink += (unsigned)system("exit 0");
#endif
    sink++;
}

static KEEP void load(void)
{
    for (int i = 0; i < RECORDS; i++)
        encode(records[i], i);
}

static KEEP void serve(void)
{
    for (int i = 0; i < RECORDS; i++) {
        decode(records[i]);
        store(records[i]);
#ifdef MORE_ROUNDS
        decode(records[i]);
        store(records[i]);
#endif
    }
}

int main(void)
{
    load();
    CALLGRIND_DUMP_STATS_AT("load");
    serve();
    CALLGRIND_DUMP_STATS_AT("serve");
    seal();
    order();
    evaluate();
    in_child();
    in_threads();
    notify();
    return 0;
}
