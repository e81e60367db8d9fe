// Makes the MPI calls of the scene that its argument names, on three ranks. Each rank prints a digest of all that it
// received, and a result that is known beforehand is checked on the spot.
#include <mpi.h>
#include <nvtx3/nvToolsExt.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD
#define REQUIRE(condition) ((condition) ? (void)0 : (fprintf(stderr, "failed: %s\n", #condition), exit(1)))

enum { kInts = 32, kThreads = 4, kRounds = 50 };

static int rank;
static int in[kInts], out[kInts];
static unsigned digest;

static void absorb(void) {
    for (int i = 0; i < kInts; ++i) {
        digest = digest * 31 + (unsigned)out[i];
        out[i] = in[i] = 100 * rank + i;
    }
}

/// Its ranks 0, 1 and 2 are the world's 2, 1 and 0.
static MPI_Comm reversedWorld(void) {
    MPI_Comm comm;
    MPI_Comm_split(WORLD, 0, -rank, &comm);
    return comm;
}

#define EITHER(blocking, immediate, ...)                                                                               \
    do {                                                                                                               \
        MPI_Request request = MPI_REQUEST_NULL;                                                                        \
        isImmediate ? immediate(__VA_ARGS__, comm, &request) : blocking(__VA_ARGS__, comm);                            \
        isImmediate ? MPI_Wait(&request, MPI_STATUS_IGNORE) : 0;                                                       \
        absorb();                                                                                                      \
    } while (0)

/// Whatever MPI ignores on a rank is null or wrong there.
static void collectives(int isImmediate) {
    const MPI_Comm comm = reversedWorld();
    const MPI_Datatype none = MPI_DATATYPE_NULL;
    const int own = 2 - rank, isRoot = own == 0;
    const int counts[] = {1, 2, 3}, offsets[] = {0, 8, 16}, ones[] = {1, 1, 1};
    const int ownCounts[] = {own + 1, own + 1, own + 1};
    const MPI_Datatype types[] = {MPI_CHAR, MPI_SHORT, MPI_INT}, ownTypes[] = {types[own], types[own], types[own]};
    MPI_Datatype spread;
    MPI_Type_vector(5, 1, 2, MPI_INT, &spread);
    MPI_Type_commit(&spread);

    MPI_Request barrier;
    isImmediate ? (MPI_Ibarrier(comm, &barrier), MPI_Wait(&barrier, MPI_STATUS_IGNORE)) : MPI_Barrier(comm);
    EITHER(MPI_Bcast, MPI_Ibcast, out, 1, spread, 0);
    MPI_Type_free(&spread);
    EITHER(MPI_Reduce, MPI_Ireduce, isRoot ? MPI_IN_PLACE : in, isRoot ? out : NULL, 2, MPI_INT, MPI_SUM, 0);
    EITHER(MPI_Allreduce, MPI_Iallreduce, MPI_IN_PLACE, out, 3, MPI_INT, MPI_SUM);
    EITHER(MPI_Scan, MPI_Iscan, in, out, 4, MPI_INT, MPI_SUM);
    int unused[1];
    EITHER(MPI_Exscan, MPI_Iexscan, in, isRoot ? unused : out, 1, MPI_INT, MPI_SUM);
    if (isRoot) {
        EITHER(MPI_Gather, MPI_Igather, MPI_IN_PLACE, 99, none, out, 2, MPI_INT, 0);
        EITHER(MPI_Gatherv, MPI_Igatherv, MPI_IN_PLACE, 99, none, out, counts, offsets, MPI_INT, 0);
        EITHER(MPI_Scatter, MPI_Iscatter, in, 3, MPI_INT, MPI_IN_PLACE, 99, none, 0);
        EITHER(MPI_Scatterv, MPI_Iscatterv, in, counts, offsets, MPI_INT, out, 1, MPI_INT, 0);
    } else {
        EITHER(MPI_Gather, MPI_Igather, in, 2, MPI_INT, NULL, 99, none, 0);
        EITHER(MPI_Gatherv, MPI_Igatherv, in, own + 1, MPI_INT, NULL, NULL, NULL, none, 0);
        EITHER(MPI_Scatter, MPI_Iscatter, NULL, 99, none, out, 3, MPI_INT, 0);
        EITHER(MPI_Scatterv, MPI_Iscatterv, NULL, NULL, NULL, none, out, own + 1, MPI_INT, 0);
    }
    EITHER(MPI_Allgather, MPI_Iallgather, in, 1, MPI_INT, out, 1, MPI_INT);
    EITHER(MPI_Allgather, MPI_Iallgather, MPI_IN_PLACE, 99, none, out, 2, MPI_INT);
    EITHER(MPI_Allgatherv, MPI_Iallgatherv, MPI_IN_PLACE, 99, none, out, counts, offsets, MPI_INT);
    EITHER(MPI_Alltoall, MPI_Ialltoall, in, 2, MPI_INT, out, 2, MPI_INT);
    EITHER(MPI_Alltoall, MPI_Ialltoall, MPI_IN_PLACE, 99, none, out, 1, MPI_INT);
    EITHER(MPI_Alltoallv, MPI_Ialltoallv, in, counts, offsets, MPI_INT, out, ownCounts, offsets, MPI_INT);
    EITHER(MPI_Alltoallv, MPI_Ialltoallv, MPI_IN_PLACE, NULL, NULL, none, out, ones, offsets, MPI_INT);
    EITHER(MPI_Alltoallw, MPI_Ialltoallw, in, ones, offsets, types, out, ones, offsets, ownTypes);
    EITHER(MPI_Reduce_scatter, MPI_Ireduce_scatter, in, out, counts, MPI_INT, MPI_SUM);
    EITHER(MPI_Reduce_scatter_block, MPI_Ireduce_scatter_block, in, out, 3, MPI_INT, MPI_SUM);
}

/// The world's rank 0 sends to its rank 2, and then all pass a message round.
static void messages(void) {
    const MPI_Comm comm = reversedWorld();
    MPI_Status status;
    if (rank == 0) {
        static char buffer[1024];
        MPI_Buffer_attach(buffer, sizeof(buffer));
        MPI_Send(in, 1, MPI_INT, 0, 11, comm);
        MPI_Ssend(in, 2, MPI_INT, 0, 12, comm);
        MPI_Bsend(in, 3, MPI_INT, 0, 13, comm);
        MPI_Send(in, 4, MPI_INT, MPI_PROC_NULL, 14, comm);
    } else if (rank == 2) {
        MPI_Recv(out, kInts, MPI_INT, MPI_ANY_SOURCE, 11, comm, MPI_STATUS_IGNORE);
        MPI_Probe(2, MPI_ANY_TAG, comm, MPI_STATUS_IGNORE);
        MPI_Recv(out + 1, 8, MPI_INT, 2, MPI_ANY_TAG, comm, &status);
        REQUIRE(status.MPI_SOURCE == 2 && status.MPI_TAG == 12);
        MPI_Message message;
        MPI_Mprobe(MPI_ANY_SOURCE, 13, comm, &message, MPI_STATUS_IGNORE);
        MPI_Mrecv(out + 3, 8, MPI_INT, &message, MPI_STATUS_IGNORE);
        MPI_Recv(out, 4, MPI_INT, MPI_PROC_NULL, 14, comm, MPI_STATUS_IGNORE);
    }
    absorb();
    MPI_Sendrecv(in, rank + 1, MPI_INT, (rank + 1) % 3, 20 + rank, out, kInts, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG,
                 WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv_replace(out, 2, MPI_INT, rank < 2 ? rank + 1 : MPI_PROC_NULL, 30, rank > 0 ? rank - 1 : MPI_PROC_NULL,
                         30, WORLD, &status);
    absorb();
}

/// Rank 0 sends a message of N integers with the tag N, for N from 1 to 10. Rank 1 completes them in every way.
static void requests(void) {
    MPI_Comm comm;
    MPI_Comm_dup(WORLD, &comm);
    MPI_Request all[10];
    MPI_Status statuses[3];
    int isDone = 0, index = 0, indices[3];
    if (rank == 1) {
        for (int i = 0; i < 10; ++i) {
            static int buffers[10][kInts];
            MPI_Irecv(i == 9 ? out : buffers[i], kInts, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, comm, &all[i]);
        }
        MPI_Test(&all[0], &isDone, MPI_STATUS_IGNORE);
        MPI_Testall(10, all, &isDone, MPI_STATUSES_IGNORE);
        REQUIRE(!isDone);
    }
    MPI_Barrier(WORLD);
    if (rank == 0) {
        MPI_Irsend(in, 1, MPI_INT, 1, 1, comm, &all[0]);
        MPI_Issend(in, 2, MPI_INT, 1, 2, comm, &all[1]);
        for (int i = 2; i < 10; ++i) {
            MPI_Isend(in, i + 1, MPI_INT, 1, i + 1, comm, &all[i]);
        }
        // Small sends are complete at once, and then share a handle.
        MPI_Wait(&all[8], MPI_STATUS_IGNORE);
        MPI_Request_free(&all[9]);
        MPI_Waitall(10, all, MPI_STATUSES_IGNORE);
    }
    MPI_Comm_free(&comm);
    if (rank == 1) {
        MPI_Waitall(2, &all[0], statuses);
        REQUIRE(statuses[1].MPI_SOURCE == 0 && statuses[1].MPI_TAG == 2);
        MPI_Waitany(3, &all[0], &index, MPI_STATUS_IGNORE);
        MPI_Waitsome(3, &all[1], &index, indices, MPI_STATUSES_IGNORE);
        MPI_Request copy = all[4];
        all[4] = MPI_REQUEST_NULL;
        MPI_Wait(&copy, MPI_STATUS_IGNORE);
        do {
            MPI_Test(&all[5], &isDone, MPI_STATUS_IGNORE);
        } while (!isDone);
        MPI_Test(&all[5], &isDone, MPI_STATUS_IGNORE);
        do {
            MPI_Testany(2, &all[5], &index, &isDone, statuses);
        } while (!isDone);
        do {
            MPI_Testsome(3, &all[5], &index, indices, statuses);
        } while (index == 0);
        REQUIRE(indices[0] == 2 && statuses[0].MPI_TAG == 8);
        do {
            MPI_Testall(10, all, &isDone, MPI_STATUSES_IGNORE);
        } while (!isDone);
    } else if (rank == 2) {
        MPI_Irecv(out, 1, MPI_INT, 0, 40, WORLD, &all[0]);
        MPI_Cancel(&all[0]);
        MPI_Irecv(out, 1, MPI_INT, MPI_PROC_NULL, 41, WORLD, &all[1]);
        MPI_Waitall(2, all, MPI_STATUSES_IGNORE);
    }
    absorb();
    MPI_Barrier(WORLD);
}

/// The size of the broadcast tells which communicator it is on.
static void mark(MPI_Comm comm, int bytes) {
    if (comm != MPI_COMM_NULL) {
        MPI_Bcast(out, bytes, MPI_CHAR, 0, comm);
    }
}

static void communicators(void) {
    MPI_Comm first, second, half, pair = MPI_COMM_NULL, later, ring, inter, merged, unseen;
    mark(WORLD, 1);
    MPI_Comm_dup(WORLD, &first);
    MPI_Comm_dup(WORLD, &second);
    mark(first, 2);
    mark(second, 3);
    MPI_Comm_free(&second);
    MPI_Comm_dup(WORLD, &second);
    mark(second, 4);
    MPI_Comm_split(WORLD, rank % 2, 0, &half);
    mark(half, 5 + rank % 2);
    if (rank > 0) {
        MPI_Group world, group;
        MPI_Comm_group(WORLD, &world);
        MPI_Group_incl(world, 2, (int[]){2, 1}, &group);
        MPI_Comm_create_group(WORLD, group, 0, &pair);
    }
    mark(pair, 7);
    MPI_Request request;
    MPI_Comm_idup(first, &later, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    mark(later, 8);
    MPI_Cart_create(WORLD, 1, (int[]){3}, (int[]){1}, 0, &ring);
    mark(ring, 9);
    MPI_Intercomm_create(half, 0, WORLD, 1 - rank % 2, 0, &inter);
    MPI_Intercomm_merge(inter, rank % 2, &merged);
    mark(merged, 10);
    PMPI_Comm_dup(first, &unseen);
    mark(unseen, 11);
    mark(first, 2);
    MPI_Barrier(inter);
    if (rank == 1) {
        MPI_Send(in, 1, MPI_INT, 1, 5, inter);
    } else if (rank == 2) {
        MPI_Recv(out, 1, MPI_INT, MPI_ANY_SOURCE, 5, inter, MPI_STATUS_IGNORE);
    }
    absorb();
}

static void errors(void) {
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    if (rank == 0) {
        REQUIRE(MPI_Send(in, 1, MPI_INT, 99, 0, WORLD) != MPI_SUCCESS);
        REQUIRE(MPI_Bcast(in, 1, MPI_DATATYPE_NULL, 0, WORLD) != MPI_SUCCESS);
        REQUIRE(MPI_Barrier(MPI_COMM_NULL) != MPI_SUCCESS);
        REQUIRE(MPI_Wait(NULL, MPI_STATUS_IGNORE) != MPI_SUCCESS);
        MPI_Send(in, 4, MPI_INT, 1, 7, WORLD);
    } else if (rank == 1) {
        REQUIRE(MPI_Recv(out, 2, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, MPI_STATUS_IGNORE) != MPI_SUCCESS);
    }
    MPI_Barrier(WORLD);
}

static MPI_Request handedOver[kThreads];

/// Talks to its own rank, so that the scene needs no more cores than one.
static void* talk(void* number) {
    const int tag = (int)(size_t)number;
    int received[kThreads];
    for (int round = 0; round < kRounds; ++round) {
        MPI_Request both[2];
        MPI_Irecv(received, kThreads, MPI_INT, MPI_ANY_SOURCE, tag, WORLD, &both[0]);
        MPI_Isend(in, tag + 1, MPI_INT, rank, tag, WORLD, &both[1]);
        MPI_Waitall(2, both, MPI_STATUSES_IGNORE);
    }
    MPI_Irecv(&out[tag], 1, MPI_INT, rank, kThreads + tag, WORLD, &handedOver[tag]);
    return NULL;
}

static void threads(void) {
    pthread_t all[kThreads];
    for (size_t i = 0; i < kThreads; ++i) {
        pthread_create(&all[i], NULL, talk, (void*)i);
    }
    for (int i = 0; i < kThreads; ++i) {
        pthread_join(all[i], NULL);
        MPI_Send(in, 1, MPI_INT, rank, kThreads + i, WORLD);
        MPI_Wait(&handedOver[i], MPI_STATUS_IGNORE);
    }
    absorb();
}

static void window(void) {
    MPI_Request request;
    MPI_Barrier(WORLD);
    MPI_Barrier(WORLD);
    nvtxRangePushA("kept");
    MPI_Barrier(WORLD);
    MPI_Irecv(out, kInts, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &request);
    nvtxRangePop();
    MPI_Send(in, 3, MPI_INT, (rank + 1) % 3, 9, WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void awaitLateRank(void) {
    usleep(rank == 0 ? 500000 : 0);
    MPI_Barrier(WORLD);
}

int play(const char* scene) {
    if (strcmp(scene, "threads") == 0) {
        int level = 0;
        MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &level);
        REQUIRE(level == MPI_THREAD_MULTIPLE);
    } else {
        MPI_Init(NULL, NULL);
    }
    MPI_Comm_rank(WORLD, &rank);
    absorb();
#define SCENE(name, call) (strcmp(scene, name) == 0 ? call : (void)0)
    SCENE("collectives", collectives(0));
    SCENE("immediate-collectives", collectives(1));
    SCENE("messages", messages());
    SCENE("requests", requests());
    SCENE("communicators", communicators());
    SCENE("errors", errors());
    SCENE("threads", threads());
    SCENE("window", window());
    SCENE("late", awaitLateRank());
    printf("rank %d: %u\n", rank, digest);
    fflush(stdout);
    return MPI_Finalize();
}

int main(int count, char** words) {
    return count == 2 ? play(words[1]) : 2;
}
