#include "core/model/communication.h"

#include "core/base/text.h"
#include "core/model/kernel_names.h"

#include <algorithm>
#include <array>
#include <cctype>

namespace wg {
namespace {

using Part = CommunicationPart;

Communication ofMpiCall(std::string_view name) {
    name.remove_prefix(name.find("MPI_") + 4);
    if (startsWithAny(name, {"Wait", "Test"})) {
        return {Part::HostWait};
    }
    // These only prepare a call, or have partners that no argument names.
    if (holdsAny(name, {"_init", "_local", "eighbor"})) {
        return {};
    }
    const bool isImmediate = name.starts_with('I');
    name.remove_prefix(isImmediate ? 1 : 0);
    const CollectiveOp op = collectiveOpNamed(name);
    return op == CollectiveOp::Unknown ? Communication()
                                       : Communication{isImmediate ? Part::HostStart : Part::HostCall, op};
}

Communication ofNcclRange(std::string_view name) {
    if (name.starts_with("ncclGroup")) {
        return {name.starts_with("ncclGroupStart") ? Part::NcclGroupStart : Part::NcclGroupEnd};
    }
    const CollectiveOp op = collectiveOpNamed(name);
    if (name.starts_with("nccl:")) {
        return {Part::TorchRange, op};
    }
    return {op == CollectiveOp::Unknown ? Part::None : Part::NcclCall, op};
}

} // namespace

std::string_view titleOf(CollectiveOp op) {
    constexpr std::array<std::string_view, kCollectiveOpCount> kTitles{
        "Collective", "AllReduce", "AllGather", "ReduceScatter", "AllToAll", "Barrier", "Broadcast",
        "Reduce",     "Gather",    "Scatter",   "Scan",          "Send",     "Recv",    "SendRecv"};
    return kTitles.at(indexOf(op));
}

CollectiveOp collectiveOpNamed(std::string_view name) {
    constexpr std::size_t kMeaningfulBytes = 64;
    // A word comes before those that it holds.
    constexpr auto kWords = std::to_array<std::pair<std::string_view, CollectiveOp>>({
        {"barrier", CollectiveOp::Barrier},
        {"allreduce", CollectiveOp::AllReduce},
        {"allgather", CollectiveOp::AllGather},
        {"reducescatter", CollectiveOp::ReduceScatter},
        {"alltoall", CollectiveOp::AllToAll},
        {"broadcast", CollectiveOp::Broadcast},
        {"bcast", CollectiveOp::Broadcast},
        {"reduce", CollectiveOp::Reduce},
        {"gather", CollectiveOp::Gather},
        {"scatter", CollectiveOp::Scatter},
        {"scan", CollectiveOp::Scan},
        {"sendrecv", CollectiveOp::SendRecv},
        {"send", CollectiveOp::Send},
        {"recv", CollectiveOp::Recv},
    });
    std::string letters;
    for (const unsigned char c : name.substr(0, kMeaningfulBytes)) {
        if (std::isalpha(c) != 0) {
            letters += static_cast<char>(std::tolower(c));
        }
    }
    const auto* const found =
        std::ranges::find_if(kWords, [&](const auto& word) { return letters.find(word.first) != std::string::npos; });
    return found == kWords.end() ? CollectiveOp::Unknown : found->second;
}

Communication communicationOf(EventKind kind, std::string_view fullName, Origin origin) {
    if (kind == EventKind::Kernel) {
        if (origin != Origin::Nccl) {
            return {};
        }
        const std::string_view bare = bareKernelName(fullName);
        const bool isVllms = bare.starts_with("cross_device_reduce");
        return {Part::Kernel, isVllms ? CollectiveOp::AllReduce : collectiveOpNamed(bare)};
    }
    if (kind != EventKind::Range && kind != EventKind::Operator && kind != EventKind::LibraryCall) {
        return {};
    }
    if (origin == Origin::Nccl) {
        return ofNcclRange(fullName);
    }
    if (origin == Origin::Mpi && holdsAny(fullName, {"MPI_"})) {
        return ofMpiCall(fullName);
    }
    if (fullName.starts_with("gloo:")) {
        return {Part::HostCall, collectiveOpNamed(fullName)};
    }
    return {fullName == "record_param_comms" ? Part::TorchParameters : Part::None};
}

} // namespace wg
