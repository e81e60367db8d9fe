#pragma once

#include "core/model/name_origin.h"

// What the names of NCCL, MPI and torch.distributed say about communication.
namespace wg {

enum class CollectiveOp : std::uint8_t {
    /// As of NCCL's generic kernel.
    Unknown,
    AllReduce,
    AllGather,
    ReduceScatter,
    AllToAll,
    Barrier,
    Broadcast,
    Reduce,
    Gather,
    Scatter,
    Scan,
    Send,
    Recv,
    /// Any number of both, in one kernel or call.
    SendRecv,
};
inline constexpr std::size_t kCollectiveOpCount = 14;

/// No rank can leave it before the last has arrived.
constexpr bool needsAllRanks(CollectiveOp op) {
    return op >= CollectiveOp::AllReduce && op <= CollectiveOp::Barrier;
}
constexpr bool isPointToPoint(CollectiveOp op) {
    return op >= CollectiveOp::Send;
}

/// "AllReduce".
std::string_view titleOf(CollectiveOp op);
/// From any library's spelling: "all_reduce", "_allgather_base", "Bcast".
CollectiveOp collectiveOpNamed(std::string_view name);

enum class CommunicationPart : std::uint8_t {
    None,
    Kernel,
    /// `ncclAllReduce`, which may leave its launch to the end of a group.
    NcclCall,
    NcclGroupStart,
    NcclGroupEnd,
    /// `record_param_comms` and "nccl:all_reduce", which enclose the launch.
    TorchParameters,
    TorchRange,
    /// MPI or Gloo, for as long as the thread is in it.
    HostCall,
    /// `MPI_Isend`, and `MPI_Wait` or `MPI_Test`.
    HostStart,
    HostWait,
};

struct Communication {
    CommunicationPart part = CommunicationPart::None;
    CollectiveOp op = CollectiveOp::Unknown;
};

Communication communicationOf(EventKind kind, std::string_view fullName, Origin origin);

/// The arguments of an MPI call. Those that Nsight Systems has are spelt as it does.
namespace mpi_key {
inline constexpr std::string_view kSize = "size";
inline constexpr std::string_view kRecvSize = "recvSize";
/// These three are ranks of `MPI_COMM_WORLD`. The second is the source of `MPI_Sendrecv`.
inline constexpr std::string_view kRemoteRank = "remoteRank";
inline constexpr std::string_view kRecvRank = "recvRank";
inline constexpr std::string_view kRootRank = "rootRank";
inline constexpr std::string_view kTag = "tag";
inline constexpr std::string_view kRecvTag = "recvTag";
/// A text that is the same on all its ranks, unlike the handle.
inline constexpr std::string_view kCommunicator = "communicator";
inline constexpr std::string_view kCommHandle = "commHandle";
inline constexpr std::string_view kCommSize = "commSize";
/// Counts the collectives of one communicator.
inline constexpr std::string_view kSequence = "sequence";
inline constexpr std::string_view kErrorClass = "errorClass";
} // namespace mpi_key

/// The kind of the link from a call that starts a request to the one that completes it.
inline constexpr std::string_view kMpiRequestLink = "mpi_request";

} // namespace wg
