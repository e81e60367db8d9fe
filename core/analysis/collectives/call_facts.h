#pragma once

#include "core/analysis/collectives/digest.h"
#include "core/model/arguments.h"

// What the arguments of PyTorch, NCCL and MPI say about a call.
namespace wg::collectives {

struct CallFacts {
    CollectiveOp op = CollectiveOp::Unknown;
    MaybeInt bytes;
    bool areBytesPerRank = false;
    MaybeInt sequence;
    Channel channel;

    /// Takes from `other` what is not known here.
    void completeWith(const CallFacts& other);
};

/// Of a kernel, or of `record_param_comms`.
CallFacts factsOfTorchParameters(const Arguments& arguments);
/// Of "nccl:all_reduce" or "gloo:all_reduce", from the shapes of its inputs.
CallFacts factsOfTorchRange(CollectiveOp op, const Arguments& arguments);
CallFacts factsOfNcclCall(CollectiveOp op, const Arguments& arguments);
/// Of the NCCL calls that one launch carries out.
CallFacts factsOfNcclGroup(const std::vector<CallFacts>& calls);
/// From the payload of `ncclCommInitRank` and the like: a `Channel::key`, and its size.
std::optional<std::pair<std::string, std::int64_t>> ncclCommunicatorIn(const Arguments& arguments);
/// Two for `MPI_Sendrecv`, and none for a call that failed or has no partner.
std::vector<CallFacts> factsOfMpiCall(CollectiveOp op, const Arguments& arguments);

} // namespace wg::collectives
