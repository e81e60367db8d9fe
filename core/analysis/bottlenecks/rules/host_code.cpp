#include "core/analysis/bottlenecks/rules/rule.h"

namespace wg::bottlenecks {
namespace {

std::string changeFor(std::string_view name) {
    if (name.find("_SingleProcessDataLoaderIter") != std::string_view::npos) {
        return "Give the DataLoader workers (num_workers=4 or more) and pin_memory=True, so that the next batch is "
               "ready while the GPU works.";
    }
    if (containsIgnoringCase(name, "DataLoader")) {
        return "Raise num_workers and prefetch_factor, or move decoding and augmentation to the GPU.";
    }
    return std::string(
               "Launch the next GPU work before this code runs, move it to another thread, or port it to the GPU.") +
           (name.empty() ? " Put NVTX ranges around the host's phases to see which it is." : "");
}

} // namespace

Findings findHostCode(const Evidence& evidence) {
    std::vector<const HostWaits::value_type*> largest;
    for (const HostWaits::value_type& entry : evidence.hostWaits) {
        if (evidence.isWorthSaying(entry.second.idleNs) && !evidence.graph.work.empty()) {
            largest.push_back(&entry);
        }
    }
    std::ranges::stable_sort(largest, std::greater(), [](const auto* entry) { return entry->second.idleNs; });
    largest.resize(std::min(largest.size(), threshold::kMostHostFindings));
    Findings findings;
    for (const HostWaits::value_type* entry : largest) {
        const std::optional<NameId> owner = entry->first;
        const HostWait& wait = entry->second;
        const std::string name = owner ? evidence.catalog().name(*owner).brief : "";
        // Code outside all ranges has no identity, so only the part after the GPU's start counts.
        const std::int64_t fromNs = owner ? 0 : evidence.graph.nsOf(evidence.graph.work.front().start);
        const std::int64_t savingNs = evidence.savingOf([&](NodeId, const Node& node) {
            const Role role = evidence.graph.contextOf(node).role;
            const bool isOwn = (node.step == Step::Host || node.step == Step::Handoff) && node.ns > fromNs &&
                               (role == Role::HostCode || role == Role::OtherCall) &&
                               evidence.owners[node.context] == owner;
            return Edit{isOwn ? 0.0 : 1.0};
        });
        findings.push_back(
            {"host_code",
             owner ? fmt::format("The GPU waits for the host in {:.120}", name) : "The GPU waits for host code",
             fmt::format("It is idle for {} while the host is {}.", evidence.describe(wait.idleNs),
                         owner ? "in it" : "outside all ranges and CUDA calls"),
             changeFor(name), savingNs, owner, wait.spans});
    }
    return findings;
}

} // namespace wg::bottlenecks
