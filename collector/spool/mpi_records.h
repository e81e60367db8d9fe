#pragma once

#include "collector/spool/format.h"

#include <cstdint>

/// A program's MPI calls. All threads of a process share one writer for these, so a request's start comes before its
/// completion. Ranks are those of `MPI_COMM_WORLD`, and a negative number is unknown or does not apply.
namespace wg::spool {

/// The path of the collector, for the preloaded library to load once the program calls MPI.
inline constexpr const char* kMpiVariable = "WARPGLASS_MPI";

inline constexpr std::uint64_t kUnknownCommunicator = 0;
inline constexpr std::uint64_t kWorldCommunicator = 1;
/// Any other has a hash of this many bits.
inline constexpr unsigned kCommunicatorBits = 48;

enum class MpiShortfall : std::uint32_t {
    None,
    /// The text is the path of the MPI.
    UnknownAbi,
    /// The text is the path of the code that calls `MPI_Send_c` or the like.
    LargeCounts,
};

/// That a process has called MPI.
struct MpiStatus {
    static constexpr RecordType kType = RecordType::MpiStatus;
    std::int32_t rank = -1;
    MpiShortfall shortfall{};
};

struct MpiMessage {
    std::int64_t bytes = -1;
    std::int32_t rank = -1, tag = -1;
};

/// The text is its name.
struct MpiCall {
    static constexpr RecordType kType = RecordType::MpiCall;
    std::int64_t startNs = 0, endNs = 0;
    /// A collective has only the bytes. `received` is the second half of `MPI_Sendrecv`.
    MpiMessage message, received;
    std::uint64_t communicator = kUnknownCommunicator;
    std::int64_t sequence = -1;
    /// The number, from 1, of the request that it started.
    std::uint64_t request = 0;
    std::int32_t commSize = -1, rootRank = -1, errorClass = 0;
    std::uint32_t thread = 0;
    /// Its message is only what was asked for. The completion has what came.
    std::uint32_t isPendingReceive = 0;
    std::uint32_t unused = 0;
};

struct MpiCompletion {
    static constexpr RecordType kType = RecordType::MpiCompletion;
    std::uint64_t request = 0;
    MpiMessage received;
    /// The `MpiCall` before it completed the request. Otherwise a call did that is not kept.
    std::uint32_t isByLastCall = 0;
    /// The request was freed, so what it receives is never known.
    std::uint32_t isAbandoned = 0;
};

} // namespace wg::spool
