#include "core/analysis/collectives/call_facts.h"

#include "core/analysis/operators/operator_inputs.h"
#include "core/base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace wg::collectives {
namespace {

/// So that no sum or product of sizes from a file overflows.
constexpr std::int64_t kMostMessageBytes = std::int64_t{1} << 42;
constexpr std::int64_t kMostGroupSize = std::int64_t{1} << 20;
constexpr std::string_view kNcclCommunicator = "NCCL communicator ID";

MaybeInt countIn(const Arguments& arguments, std::string_view key, std::int64_t most = kMostMessageBytes) {
    const std::optional<ArgumentValue> value = arguments.find(key);
    const std::int64_t* number = value ? std::get_if<std::int64_t>(&*value) : nullptr;
    return number != nullptr && *number >= 0 && *number <= most ? MaybeInt(*number) : std::nullopt;
}

std::string textIn(const Arguments& arguments, std::string_view key) {
    const std::optional<ArgumentValue> value = arguments.find(key);
    return value ? textOf(*value) : "";
}

MaybeInt bytesOfScalarType(std::string_view name) {
    constexpr auto kSizes = std::to_array<std::pair<std::string_view, std::int64_t>>({{"Byte", 1},
                                                                                      {"Char", 1},
                                                                                      {"Bool", 1},
                                                                                      {"Short", 2},
                                                                                      {"UInt16", 2},
                                                                                      {"Half", 2},
                                                                                      {"BFloat16", 2},
                                                                                      {"Int", 4},
                                                                                      {"UInt32", 4},
                                                                                      {"Float", 4},
                                                                                      {"ComplexHalf", 4},
                                                                                      {"Long", 8},
                                                                                      {"UInt64", 8},
                                                                                      {"Double", 8},
                                                                                      {"ComplexFloat", 8},
                                                                                      {"ComplexDouble", 16}});
    const auto* const found = std::ranges::find(kSizes, name, &std::pair<std::string_view, std::int64_t>::first);
    if (found != kSizes.end()) {
        return found->second;
    }
    return startsWithAny(name, {"Float8", "Float4"}) ? MaybeInt(1) : std::nullopt;
}

} // namespace

void CallFacts::completeWith(const CallFacts& other) {
    // NCCL runs an all-to-all, a gather and a scatter as sends and receives.
    if (other.op != CollectiveOp::Unknown && (op == CollectiveOp::Unknown || op == CollectiveOp::SendRecv)) {
        op = other.op;
    }
    if (!bytes) {
        bytes = other.bytes;
        areBytesPerRank = other.areBytesPerRank;
    }
    sequence = sequence ? sequence : other.sequence;
    if (channel.key.empty() && !other.channel.key.empty()) {
        channel = other.channel;
    }
    channel.peer = channel.peer ? channel.peer : other.channel.peer;
}

CallFacts factsOfTorchParameters(const Arguments& arguments) {
    CallFacts facts{.op = collectiveOpNamed(textIn(arguments, "Collective name")),
                    .sequence = countIn(arguments, "Seq")};
    const MaybeInt elements = countIn(arguments, "In msg nelems");
    if (const MaybeInt elementBytes = bytesOfScalarType(textIn(arguments, "dtype")); elements && elementBytes) {
        facts.bytes = *elements * *elementBytes;
    }
    Channel& channel = facts.channel;
    channel.name = textIn(arguments, "Process Group Name");
    channel.size = countIn(arguments, "Group size", kMostGroupSize);
    // Older versions list the ranks, and give no name.
    if (const std::string ranks = textIn(arguments, "Process Group Ranks"); !channel.name.empty() || ranks.size() > 2) {
        channel.key = fmt::format("torch {} {:x}", channel.name, std::hash<std::string>()(ranks));
    }
    if (facts.op == CollectiveOp::Send || facts.op == CollectiveOp::Recv) {
        channel.peer = countIn(arguments, facts.op == CollectiveOp::Send ? "Dst Rank" : "Src Rank");
    }
    return facts;
}

CallFacts factsOfTorchRange(CollectiveOp op, const Arguments& arguments) {
    const auto inputs = operators::costs::Inputs::read(arguments);
    if (!inputs || inputs->size() == 0) {
        return {.op = op};
    }
    double bytes = 0;
    for (const operators::costs::Input& input : *inputs) {
        if (!input.isTensor() || input.type == nullptr) {
            return {.op = op};
        }
        bytes += input.elements() * input.type->bytes;
    }
    return {.op = op, .bytes = bytes <= kMostMessageBytes ? MaybeInt(static_cast<std::int64_t>(bytes)) : std::nullopt};
}

CallFacts factsOfNcclCall(CollectiveOp op, const Arguments& arguments) {
    CallFacts facts{.op = op,
                    .bytes = countIn(arguments, "Message size [bytes]"),
                    .areBytesPerRank = op == CollectiveOp::ReduceScatter || op == CollectiveOp::AllToAll ||
                                       op == CollectiveOp::Scatter};
    facts.channel.name = textIn(arguments, kNcclCommunicator);
    facts.channel.key = facts.channel.name.empty() ? "" : "nccl " + facts.channel.name;
    // That rank is the communicator's own, so it only tells one partner from another.
    facts.channel.lane = textIn(arguments, "Peer rank");
    return facts;
}

CallFacts factsOfNcclGroup(const std::vector<CallFacts>& calls) {
    CallFacts all = calls.front();
    const bool sends = std::ranges::count(calls, CollectiveOp::Send, &CallFacts::op) > 0;
    std::set<std::string_view> peers;
    all.bytes = 0;
    for (const CallFacts& call : calls) {
        if (call.op != all.op) {
            all.op = isPointToPoint(call.op) && isPointToPoint(all.op) ? CollectiveOp::SendRecv : CollectiveOp::Unknown;
        }
        if (call.channel.key != all.channel.key) {
            all.channel = {};
        }
        if (call.op != CollectiveOp::Recv || !sends) {
            const bool addsUp = all.bytes && call.bytes && call.areBytesPerRank == all.areBytesPerRank;
            all.bytes = addsUp ? MaybeInt(std::min(*all.bytes + *call.bytes, kMostMessageBytes)) : std::nullopt;
        }
        peers.insert(call.channel.lane);
    }
    all.channel.lane = fmt::to_string(fmt::join(peers, " "));
    return all;
}

std::optional<std::pair<std::string, std::int64_t>> ncclCommunicatorIn(const Arguments& arguments) {
    const MaybeInt size = countIn(arguments, "No. of ranks", kMostGroupSize);
    const std::string key = factsOfNcclCall(CollectiveOp::Unknown, arguments).channel.key;
    return size && !key.empty() ? std::optional(std::pair(key, *size)) : std::nullopt;
}

std::vector<CallFacts> factsOfMpiCall(CollectiveOp op, const Arguments& arguments) {
    if (arguments.find(mpi_key::kErrorClass) && !arguments.find(mpi_key::kCommunicator)) {
        return {};
    }
    CallFacts facts{
        .op = op, .bytes = countIn(arguments, mpi_key::kSize), .sequence = countIn(arguments, mpi_key::kSequence)};
    Channel& channel = facts.channel;
    channel.name = textIn(arguments, mpi_key::kCommunicator);
    channel.key = channel.name.empty() ? "" : "mpi " + channel.name;
    channel.lane = channel.name.empty() ? textIn(arguments, mpi_key::kCommHandle) : "";
    channel.size = countIn(arguments, mpi_key::kCommSize, kMostGroupSize);
    if (!isPointToPoint(op)) {
        // Nsight Systems gives a broadcast's size as sent on the root, and as received on the others.
        if (op == CollectiveOp::Broadcast) {
            facts.bytes = std::max(facts.bytes, countIn(arguments, mpi_key::kRecvSize));
        }
        return {facts};
    }
    channel.lane.clear();
    channel.peer = countIn(arguments, mpi_key::kRemoteRank);
    channel.tag = countIn(arguments, mpi_key::kTag);
    std::vector<CallFacts> halves{facts};
    if (op == CollectiveOp::SendRecv) {
        halves.front().op = CollectiveOp::Send;
        facts.op = CollectiveOp::Recv;
        facts.bytes = countIn(arguments, mpi_key::kRecvSize);
        channel.peer = countIn(arguments, mpi_key::kRecvRank);
        channel.tag = countIn(arguments, mpi_key::kRecvTag);
        halves.push_back(facts);
    }
    // With its communicator known, a call that names no partner had MPI_PROC_NULL.
    std::erase_if(halves, [](const CallFacts& half) { return !half.channel.key.empty() && !half.channel.peer; });
    return halves;
}

} // namespace wg::collectives
