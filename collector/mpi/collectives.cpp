// A collective's size is this rank's whole input. An argument that MPI ignores on this rank is never followed.
#include "collector/mpi/handlers.h"

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <utility>

namespace wg::collector::mpi {
namespace {

/// Forwards the call and counts it. Null if it has no size to give: on an intercommunicator, other rules say which
/// arguments count.
CommunicatorPtr join(Call& call, Comm comm, int root = -1) {
    CommunicatorPtr on = call.forward() ? call.communicators().find(comm) : nullptr;
    if (!on || on->isInter) {
        return nullptr;
    }
    on->label(call.record());
    call.record().rootRank = on->worldRankOf(root);
    if (on->id != spool::kUnknownCommunicator) {
        call.record().sequence = on->collectives++;
    }
    return on;
}

void setInput(Call& call, std::int64_t count, Datatype type) {
    call.record().message.bytes = call.library().bytesOf(count, type);
}

std::int64_t sumOf(const int* counts, const Communicator& on) {
    return std::accumulate(counts, counts + on.size, std::int64_t{0});
}

} // namespace

void onBarrier(Call& call, Comm comm) {
    if (join(call, comm)) {
        call.record().message.bytes = 0;
    }
}

void onBcast(Call& call, Unread, int count, Datatype type, int root, Comm comm) {
    if (join(call, comm, root)) {
        setInput(call, count, type);
    }
}

void onReduce(Call& call, Unread, Unread, int count, Datatype type, Unread, int root, Comm comm) {
    if (join(call, comm, root)) {
        setInput(call, count, type);
    }
}

void onAllreduce(Call& call, Unread, Unread, int count, Datatype type, Unread, Comm comm) {
    if (join(call, comm)) {
        setInput(call, count, type);
    }
}

void onGather(Call& call, const void* sendBuffer, int sendCount, Datatype sendType, Unread, int recvCount,
              Datatype recvType, int root, Comm comm) {
    if (const CommunicatorPtr on = join(call, comm, root)) {
        const bool isInPlace = on->ownRank == root && call.library().isInPlace(sendBuffer);
        setInput(call, isInPlace ? recvCount : sendCount, isInPlace ? recvType : sendType);
    }
}

void onGatherv(Call& call, const void* sendBuffer, int sendCount, Datatype sendType, Unread, const int* recvCounts,
               Unread, Datatype recvType, int root, Comm comm) {
    if (const CommunicatorPtr on = join(call, comm, root)) {
        const bool isInPlace = on->ownRank == root && call.library().isInPlace(sendBuffer);
        setInput(call, isInPlace ? recvCounts[root] : sendCount, isInPlace ? recvType : sendType);
    }
}

void onScatter(Call& call, Unread, int sendCount, Datatype sendType, Unread, Unread, Unread, int root, Comm comm) {
    if (const CommunicatorPtr on = join(call, comm, root)) {
        setInput(call, on->ownRank == root ? std::int64_t{sendCount} * on->size : 0, sendType);
    }
}

void onScatterv(Call& call, Unread, const int* sendCounts, Unread, Datatype sendType, Unread, Unread, Unread, int root,
                Comm comm) {
    if (const CommunicatorPtr on = join(call, comm, root)) {
        setInput(call, on->ownRank == root ? sumOf(sendCounts, *on) : 0, sendType);
    }
}

void onAllgather(Call& call, const void* sendBuffer, int sendCount, Datatype sendType, Unread, int recvCount,
                 Datatype recvType, Comm comm) {
    if (join(call, comm)) {
        const bool isInPlace = call.library().isInPlace(sendBuffer);
        setInput(call, isInPlace ? recvCount : sendCount, isInPlace ? recvType : sendType);
    }
}

void onAllgatherv(Call& call, const void* sendBuffer, int sendCount, Datatype sendType, Unread, const int* recvCounts,
                  Unread, Datatype recvType, Comm comm) {
    if (const CommunicatorPtr on = join(call, comm)) {
        const bool isInPlace = call.library().isInPlace(sendBuffer);
        setInput(call, isInPlace ? recvCounts[on->ownRank] : sendCount, isInPlace ? recvType : sendType);
    }
}

void onAlltoall(Call& call, const void* sendBuffer, int sendCount, Datatype sendType, Unread, int recvCount,
                Datatype recvType, Comm comm) {
    if (const CommunicatorPtr on = join(call, comm)) {
        const bool isInPlace = call.library().isInPlace(sendBuffer);
        setInput(call, std::int64_t{isInPlace ? recvCount : sendCount} * on->size, isInPlace ? recvType : sendType);
    }
}

void onAlltoallv(Call& call, const void* sendBuffer, const int* sendCounts, Unread, Datatype sendType, Unread,
                 const int* recvCounts, Unread, Datatype recvType, Comm comm) {
    if (const CommunicatorPtr on = join(call, comm)) {
        const bool isInPlace = call.library().isInPlace(sendBuffer);
        setInput(call, sumOf(isInPlace ? recvCounts : sendCounts, *on), isInPlace ? recvType : sendType);
    }
}

void onAlltoallw(Call& call, const void* sendBuffer, const int* sendCounts, Unread, const Stored<Datatype>* sendTypes,
                 Unread, const int* recvCounts, Unread, const Stored<Datatype>* recvTypes, Comm comm) {
    if (const CommunicatorPtr on = join(call, comm)) {
        const Library& library = call.library();
        const bool isInPlace = library.isInPlace(sendBuffer);
        std::int64_t bytes = 0;
        for (std::size_t rank = 0; std::cmp_less(rank, on->size); ++rank) {
            bytes += library.bytesOf((isInPlace ? recvCounts : sendCounts)[rank],
                                     library.load(isInPlace ? recvTypes : sendTypes, rank));
        }
        call.record().message.bytes = bytes;
    }
}

void onReduceScatter(Call& call, Unread, Unread, const int* recvCounts, Datatype type, Unread, Comm comm) {
    if (const CommunicatorPtr on = join(call, comm)) {
        setInput(call, sumOf(recvCounts, *on), type);
    }
}

void onReduceScatterBlock(Call& call, Unread, Unread, int recvCount, Datatype type, Unread, Comm comm) {
    if (const CommunicatorPtr on = join(call, comm)) {
        setInput(call, std::int64_t{recvCount} * on->size, type);
    }
}

} // namespace wg::collector::mpi
