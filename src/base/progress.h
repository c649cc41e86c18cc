/* A line on standard error that shows how far a long job is. It appears only on a terminal, after
 * half a second, and is wiped at the end. */
#pragma once

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

struct progress {
    /* Any thread adds to this. */
    atomic_ullong done;
    uint64_t total;
    const char *activity;
    bool running;
    pthread_t thread;
    sem_t stop;
};

/* With a total of 0 nothing is shown. The struct must stay where it is until progress_stop. */
void progress_start(struct progress *progress, const char *activity, uint64_t total);
void progress_stop(struct progress *progress);
