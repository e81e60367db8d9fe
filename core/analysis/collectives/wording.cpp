#include "core/analysis/collectives/wording.h"

#include "core/base/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace wg::collectives {
namespace {

/// "Rank 5 ran 1.2 ms behind, Rank 3 ran 700.0 us ahead".
std::string listOffsets(const Job& job, const std::vector<std::int64_t>& offsetsNs) {
    constexpr std::size_t kMostListed = 3;
    std::vector<RankIndex> ranks;
    for (RankIndex rank = 0; rank < offsetsNs.size(); ++rank) {
        if (offsetsNs[rank] != 0) {
            ranks.push_back(rank);
        }
    }
    std::ranges::stable_sort(ranks, std::greater(), [&](RankIndex rank) { return std::abs(offsetsNs[rank]); });
    std::vector<std::string> parts;
    for (const RankIndex rank : std::span(ranks).first(std::min(ranks.size(), kMostListed))) {
        parts.push_back(fmt::format("{} ran {} {}", rankTitle(job, rank), formatDuration(std::abs(offsetsNs[rank])),
                                    offsetsNs[rank] > 0 ? "ahead" : "behind"));
    }
    if (ranks.size() > kMostListed) {
        parts.push_back(
            fmt::format("and {} more differed by less", formatCount(std::ssize(ranks) - std::ssize(parts))));
    }
    return fmt::to_string(fmt::join(parts, ", "));
}

} // namespace

std::string rankTitle(const Job& job, RankIndex index) {
    const Rank& rank = job.ranks[index];
    if (rank.givenNumber) {
        return rank.device ? fmt::format("Rank {}, GPU {}", *rank.givenNumber, *rank.device)
                           : fmt::format("Rank {}", *rank.givenNumber);
    }
    if (!rank.device) {
        return rank.pid > 0 ? fmt::format("Process {}", *rank.pid) : fmt::format("Rank {}", job.numbers[index]);
    }
    return job.ranks.front().pid == job.ranks.back().pid
               ? fmt::format("GPU {}", *rank.device)
               : fmt::format("Process {}, GPU {}", rank.pid.value_or(0), *rank.device);
}

std::string groupTitle(const Group& group) {
    if (group.isPair) {
        return fmt::format("the pair '{:.80}'", group.name);
    }
    const std::string ranks =
        std::ssize(group.ranks) < group.size
            ? fmt::format("{} of {} ranks traced", formatCount(std::ssize(group.ranks)), formatCount(group.size))
            : counted(group.size, "rank");
    // NCCL's only name for a communicator is a 64-bit hash, which means nothing to a reader.
    const bool isHash = group.name.size() > 15 && group.name.find_first_not_of("-0123456789") == std::string::npos;
    return group.isInferred || isHash ? fmt::format("a group of {}", ranks)
                                      : fmt::format("the group '{:.60}' ({})", group.name, ranks);
}

std::string formatBandwidth(double bytesPerS) {
    constexpr double kThousand = 1000;
    constexpr auto kUnits = std::to_array<std::string_view>({"B/s", "kB/s", "MB/s", "GB/s", "TB/s"});
    std::size_t unit = 0;
    for (; bytesPerS >= kThousand && unit + 1 < kUnits.size(); ++unit) {
        bytesPerS /= kThousand;
    }
    return fmt::format("{:.1f} {}", bytesPerS, kUnits.at(unit));
}

std::string describeJob(const Job& job) {
    return fmt::format(
        "{}{}, with {}{}.{}", counted(std::ssize(job.ranks), "rank"),
        job.groups.size() > 1 && job.ranks.size() > 1 ? " in " + counted(std::ssize(job.groups), "group") : "",
        counted(std::ssize(job.collectives), "collective"),
        job.steps.empty() || job.isEachCallAStep ? "" : " in " + counted(std::ssize(job.steps), "step"),
        job.unmatched.empty() ? ""
                              : fmt::format(" {} could not be matched.", counted(std::ssize(job.unmatched), "call")));
}

std::string describeGroups(const Job& job) {
    if (job.ranks.size() == 1) {
        return "Open the other ranks' files with this one to see who waits for whom.";
    }
    return std::ranges::any_of(job.groups, &Group::isInferred)
               ? "Where the trace names no group, the ranks whose calls end together are taken to be one."
               : "";
}

std::string describeCollective(const Job& job, const Collective& collective) {
    const std::string title = fmt::format("{} {} of {}", titleOf(collective.op), collective.sequence,
                                          groupTitle(job.groups[collective.group]));
    return collective.isMatched()
               ? fmt::format("{}: {} comes last, after {}. The transfer takes {}.", title,
                             rankTitle(job, collective.lastRank()), formatDuration(collective.waitNs()),
                             formatDuration(collective.transferNs()))
               : title;
}

std::string describeClocks(const Job& job) {
    std::vector<std::int64_t> appliedNs;
    std::ranges::transform(job.ranks, std::back_inserter(appliedNs), &Rank::clockOffsetNs);
    if (const std::string applied = listOffsets(job, appliedNs); !applied.empty()) {
        return fmt::format("The clocks were aligned by the collectives that end together: {}.", applied);
    }
    if (const std::string remaining = listOffsets(job, job.remainingOffsetsNs); !remaining.empty()) {
        return fmt::format("The clocks are as recorded, though the collectives suggest that {}.", remaining);
    }
    if (job.ranks.size() == 1) {
        return "";
    }
    const auto showsClocks = [](const Collective& each) {
        return each.isMatched() && (needsAllRanks(each.op) || each.op == CollectiveOp::Unknown);
    };
    return std::ranges::any_of(job.collectives, showsClocks)
               ? "The clocks are as recorded, as no collective shows that they differ."
               : "The clocks are as recorded. No collective here ends together on all its ranks, so they may differ "
                 "unnoticed.";
}

} // namespace wg::collectives
