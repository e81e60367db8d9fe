#pragma once

#include "collector/mpi/call.h"
#include "collector/mpi/library.h"

// Each handler takes the leading arguments of its MPI functions, and forwards the call once.
namespace wg::collector::mpi {

/// Holds the place of an argument that is of no interest.
struct Unread {};

inline void onPlainCall(Call& call) {
    call.forward();
}

// collectives.cpp
void onBarrier(Call& call, Comm comm);
void onBcast(Call& call, Unread, int count, Datatype type, int root, Comm comm);
void onReduce(Call& call, Unread, Unread, int count, Datatype type, Unread, int root, Comm comm);
void onAllreduce(Call& call, Unread, Unread, int count, Datatype type, Unread, Comm comm);
void onGather(Call& call, const void* sendBuffer, int sendCount, Datatype sendType, Unread, int recvCount,
              Datatype recvType, int root, Comm comm);
void onGatherv(Call& call, const void* sendBuffer, int sendCount, Datatype sendType, Unread, const int* recvCounts,
               Unread, Datatype recvType, int root, Comm comm);
void onScatter(Call& call, Unread, int sendCount, Datatype sendType, Unread, Unread, Unread, int root, Comm comm);
void onScatterv(Call& call, Unread, const int* sendCounts, Unread, Datatype sendType, Unread, Unread, Unread, int root,
                Comm comm);
void onAllgather(Call& call, const void* sendBuffer, int sendCount, Datatype sendType, Unread, int recvCount,
                 Datatype recvType, Comm comm);
void onAllgatherv(Call& call, const void* sendBuffer, int sendCount, Datatype sendType, Unread, const int* recvCounts,
                  Unread, Datatype recvType, Comm comm);
void onAlltoall(Call& call, const void* sendBuffer, int sendCount, Datatype sendType, Unread, int recvCount,
                Datatype recvType, Comm comm);
void onAlltoallv(Call& call, const void* sendBuffer, const int* sendCounts, Unread, Datatype sendType, Unread,
                 const int* recvCounts, Unread, Datatype recvType, Comm comm);
void onAlltoallw(Call& call, const void* sendBuffer, const int* sendCounts, Unread, const Stored<Datatype>* sendTypes,
                 Unread, const int* recvCounts, Unread, const Stored<Datatype>* recvTypes, Comm comm);
void onReduceScatter(Call& call, Unread, Unread, const int* recvCounts, Datatype type, Unread, Comm comm);
void onReduceScatterBlock(Call& call, Unread, Unread, int recvCount, Datatype type, Unread, Comm comm);

// point_to_point.cpp
void onSend(Call& call, Unread, int count, Datatype type, int destination, int tag, Comm comm);
void onRecv(Call& call, Unread, Unread, Unread, int source, Unread, Comm comm);
void onIrecv(Call& call, Unread, Unread, Unread, int source, int tag, Comm comm);
void onSendrecv(Call& call, Unread, int count, Datatype type, int destination, int tag, Unread, Unread, Unread,
                int source, Unread, Comm comm);
void onSendrecvReplace(Call& call, Unread, int count, Datatype type, int destination, int tag, int source, Unread,
                       Comm comm);
void onMprobe(Call& call, int source, Unread, Comm comm, const Stored<Message>* message);
void onImprobe(Call& call, int source, Unread, Comm comm, const int* isMatched, const Stored<Message>* message);
void onMrecv(Call& call, Unread, Unread, Unread, const Stored<Message>* message);
void onImrecv(Call& call, Unread, Unread, Unread, const Stored<Message>* message);

// completions.cpp
void onWait(Call& call, const Stored<Request>* request);
void onWaitany(Call& call, int count, const Stored<Request>* requests);
void onWaitall(Call& call, int count, const Stored<Request>* requests);
void onWaitsome(Call& call, int count, const Stored<Request>* requests, const int* doneCount, const int* doneIndices);
void onRequestFree(Call& call, const Stored<Request>* request);

// new_communicators.cpp
void onNewCommunicator(Call& call, Comm parent);
void onCommCreateGroup(Call& call, Comm parent, Unread, int tag);
void onCommIdup(Call& call, Comm parent, const Stored<Comm>* child);

} // namespace wg::collector::mpi
