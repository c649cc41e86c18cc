/* Rank N of an MPI job calls step N + 1 times. */
#include <mpi.h>

static volatile int sink;

__attribute__((noinline)) void step(void)
{
    sink++;
}

__attribute__((noinline)) void work(int rank)
{
    for (int i = 0; i <= rank; i++)
        step();
}

int main(int count, char **words)
{
    int rank;
    MPI_Init(&count, &words);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    work(rank);
    return MPI_Finalize();
}
