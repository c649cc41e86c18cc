/* Calls functions whose names begin alike, once each. */
static volatile int sink;

#define EACH(X) X(for_) X(fork_) X(fork_worker) X(forkx) X(exec_) X(exec_all) X(exec_allx) X(work_)

#define DEFINE(name)                                                                               \
    __attribute__((noinline)) void name(void)                                                      \
    {                                                                                              \
        sink = *#name + sizeof #name;                                                              \
    }
EACH(DEFINE)

int main(void)
{
#define CALL(name) name();
    EACH(CALL)
    return 0;
}
