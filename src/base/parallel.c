#include "base/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

enum {
    THREADS_MAX = 8
};

struct jobs {
    size_t count;
    void (*job)(void *context, size_t index);
    void *context;
    atomic_size_t next;
};

static void *work(void *shared)
{
    struct jobs *jobs = shared;
    for (size_t index; (index = jobs->next++) < jobs->count;)
        jobs->job(jobs->context, index);
    return NULL;
}

void parallel_each(size_t count, void (*job)(void *context, size_t index), void *context)
{
    struct jobs jobs = {count, job, context, 0};
    cpu_set_t allowed;
    size_t cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
    pthread_t threads[THREADS_MAX];
    size_t started = 0;
    while (started + 1 < count && started + 1 < cores && started + 1 < THREADS_MAX &&
           pthread_create(&threads[started], NULL, work, &jobs) == 0)
        started++;
    work(&jobs);
    while (started)
        pthread_join(threads[--started], NULL);
}
