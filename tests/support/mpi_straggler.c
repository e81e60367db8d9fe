/* A ring of ranks that exchange halos and reduce. The rank that argv[1] names has an extra function in each step. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { kSteps = 20, kHaloDoubles = 256 };

__attribute__((noinline)) void relax(void) {
    usleep(10000);
    __asm__ volatile("");
}

__attribute__((noinline)) void rebuild_index(void) {
    usleep(40000); /* the slow line */
    __asm__ volatile("");
}

int main(int argc, char** argv) {
    static double own[kHaloDoubles], left[kHaloDoubles];
    int rank = 0, size = 0;
    double residual = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    /* Start-up is uneven too, and by more than the loop. */
    usleep(rank == 0 ? 900000 : 0);
    MPI_Barrier(MPI_COMM_WORLD);
    const double start = MPI_Wtime();
    for (int step = 0; step < kSteps; ++step) {
        MPI_Request requests[2];
        MPI_Status statuses[2];
        relax();
        if (rank == atoi(argv[1])) {
            rebuild_index();
        }
        MPI_Irecv(left, kHaloDoubles, MPI_DOUBLE, (rank + size - 1) % size, 0, MPI_COMM_WORLD, &requests[0]);
        MPI_Isend(own, kHaloDoubles, MPI_DOUBLE, (rank + 1) % size, 0, MPI_COMM_WORLD, &requests[1]);
        MPI_Waitall(2, requests, statuses);
        MPI_Allreduce(MPI_IN_PLACE, &residual, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    }
    if (rank == 0) {
        printf("%.6f\n", MPI_Wtime() - start);
    }
    return MPI_Finalize();
}
