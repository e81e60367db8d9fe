#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

// What the preloaded library and the collector agree on.

/// The name, the number of arguments, the handler, and what the call is to the recording. Each is in MPI 3.0: programs
/// test for newer functions by weak symbols, and would find ours where their MPI has none.
#define WG_MPI_FUNCTIONS(X)                                                                                            \
    X(Init, 2, onPlainCall, Blocking)                                                                                  \
    X(Init_thread, 4, onPlainCall, Blocking)                                                                           \
    X(Finalize, 0, onPlainCall, Blocking)                                                                              \
    X(Probe, 4, onPlainCall, Blocking)                                                                                 \
    X(Mprobe, 5, onMprobe, Blocking)                                                                                   \
    X(Improbe, 6, onImprobe, Unlisted)                                                                                 \
    X(Send, 6, onSend, Blocking)                                                                                       \
    X(Ssend, 6, onSend, Blocking)                                                                                      \
    X(Bsend, 6, onSend, Blocking)                                                                                      \
    X(Rsend, 6, onSend, Blocking)                                                                                      \
    X(Isend, 7, onSend, Immediate)                                                                                     \
    X(Issend, 7, onSend, Immediate)                                                                                    \
    X(Ibsend, 7, onSend, Immediate)                                                                                    \
    X(Irsend, 7, onSend, Immediate)                                                                                    \
    X(Recv, 7, onRecv, Blocking)                                                                                       \
    X(Irecv, 7, onIrecv, Immediate)                                                                                    \
    X(Mrecv, 5, onMrecv, Blocking)                                                                                     \
    X(Imrecv, 5, onImrecv, Immediate)                                                                                  \
    X(Sendrecv, 12, onSendrecv, Blocking)                                                                              \
    X(Sendrecv_replace, 9, onSendrecvReplace, Blocking)                                                                \
    X(Wait, 2, onWait, Blocking)                                                                                       \
    X(Waitany, 4, onWaitany, Blocking)                                                                                 \
    X(Waitall, 3, onWaitall, Blocking)                                                                                 \
    X(Waitsome, 5, onWaitsome, Blocking)                                                                               \
    X(Test, 3, onWait, Polling)                                                                                        \
    X(Testany, 5, onWaitany, Polling)                                                                                  \
    X(Testall, 4, onWaitall, Polling)                                                                                  \
    X(Testsome, 5, onWaitsome, Polling)                                                                                \
    X(Request_free, 1, onRequestFree, Unlisted)                                                                        \
    X(Barrier, 1, onBarrier, Blocking)                                                                                 \
    X(Ibarrier, 2, onBarrier, Immediate)                                                                               \
    X(Bcast, 5, onBcast, Blocking)                                                                                     \
    X(Ibcast, 6, onBcast, Immediate)                                                                                   \
    X(Reduce, 7, onReduce, Blocking)                                                                                   \
    X(Ireduce, 8, onReduce, Immediate)                                                                                 \
    X(Allreduce, 6, onAllreduce, Blocking)                                                                             \
    X(Iallreduce, 7, onAllreduce, Immediate)                                                                           \
    X(Scan, 6, onAllreduce, Blocking)                                                                                  \
    X(Iscan, 7, onAllreduce, Immediate)                                                                                \
    X(Exscan, 6, onAllreduce, Blocking)                                                                                \
    X(Iexscan, 7, onAllreduce, Immediate)                                                                              \
    X(Gather, 8, onGather, Blocking)                                                                                   \
    X(Igather, 9, onGather, Immediate)                                                                                 \
    X(Gatherv, 9, onGatherv, Blocking)                                                                                 \
    X(Igatherv, 10, onGatherv, Immediate)                                                                              \
    X(Scatter, 8, onScatter, Blocking)                                                                                 \
    X(Iscatter, 9, onScatter, Immediate)                                                                               \
    X(Scatterv, 9, onScatterv, Blocking)                                                                               \
    X(Iscatterv, 10, onScatterv, Immediate)                                                                            \
    X(Allgather, 7, onAllgather, Blocking)                                                                             \
    X(Iallgather, 8, onAllgather, Immediate)                                                                           \
    X(Allgatherv, 8, onAllgatherv, Blocking)                                                                           \
    X(Iallgatherv, 9, onAllgatherv, Immediate)                                                                         \
    X(Alltoall, 7, onAlltoall, Blocking)                                                                               \
    X(Ialltoall, 8, onAlltoall, Immediate)                                                                             \
    X(Alltoallv, 9, onAlltoallv, Blocking)                                                                             \
    X(Ialltoallv, 10, onAlltoallv, Immediate)                                                                          \
    X(Alltoallw, 9, onAlltoallw, Blocking)                                                                             \
    X(Ialltoallw, 10, onAlltoallw, Immediate)                                                                          \
    X(Reduce_scatter, 6, onReduceScatter, Blocking)                                                                    \
    X(Ireduce_scatter, 7, onReduceScatter, Immediate)                                                                  \
    X(Reduce_scatter_block, 6, onReduceScatterBlock, Blocking)                                                         \
    X(Ireduce_scatter_block, 7, onReduceScatterBlock, Immediate)                                                       \
    X(Comm_dup, 2, onNewCommunicator, Unlisted)                                                                        \
    X(Comm_dup_with_info, 3, onNewCommunicator, Unlisted)                                                              \
    X(Comm_idup, 3, onCommIdup, Unlisted)                                                                              \
    X(Comm_create, 3, onNewCommunicator, Unlisted)                                                                     \
    X(Comm_create_group, 4, onCommCreateGroup, Unlisted)                                                               \
    X(Comm_split, 4, onNewCommunicator, Unlisted)                                                                      \
    X(Comm_split_type, 5, onNewCommunicator, Unlisted)                                                                 \
    X(Intercomm_merge, 3, onNewCommunicator, Unlisted)                                                                 \
    X(Cart_create, 6, onNewCommunicator, Unlisted)                                                                     \
    X(Cart_sub, 3, onNewCommunicator, Unlisted)                                                                        \
    X(Graph_create, 6, onNewCommunicator, Unlisted)                                                                    \
    X(Dist_graph_create, 9, onNewCommunicator, Unlisted)                                                               \
    X(Dist_graph_create_adjacent, 10, onNewCommunicator, Unlisted)

namespace wg::collector::mpi {

/// Every argument of these functions is an integer or a pointer, and takes a register or a stack slot of this size. So
/// words carry them for any MPI. The upper half of an `int`'s word is undefined.
using Word = std::uintptr_t;
inline constexpr std::size_t kMostArguments = 12;
using Arguments = std::array<Word, kMostArguments>;

enum class Function : std::uint8_t {
#define WG_ENUMERATOR(name, ...) name,
    WG_MPI_FUNCTIONS(WG_ENUMERATOR)
#undef WG_ENUMERATOR
};

/// The caller clears the stack, so a function does not mind arguments beyond its own.
inline int callWith(void* definition, const Arguments& a) {
    using Widest = int (*)(Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word);
    return reinterpret_cast<Widest>(definition)(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10],
                                                a[11]);
}

/// Calls `definition` once, and gives its result.
using Interceptor = int (*)(Function function, void* definition, Arguments& arguments);

/// The collector's entry. `scope` is a handle in which `dlsym` finds the MPI that has `definition`. Null if that MPI
/// cannot be recorded.
using Observer = Interceptor (*)(void* scope, void* definition);
inline constexpr const char* kObserverName = "warpglassObserveMpi";

} // namespace wg::collector::mpi
