#include "core/analysis/bottlenecks/rules/rule.h"

#include <fmt/format.h>

namespace wg::bottlenecks {

Findings findSetUp(const Evidence& evidence) {
    constexpr std::size_t kMostNames = 3;
    const Catalog& catalog = evidence.catalog();
    Finding finding{.rule = "set_up", .remedy = "Doing this beforehand"};
    const auto [idleNs, parts] = evidence.tallyWaits(finding, Cause::StartUp, &HostWait::idleNs);
    if (parts.empty()) {
        return {};
    }
    finding.name = parts.front().second;
    std::vector<std::string> places;
    for (const auto& [ns, name] : parts) {
        if (places.empty() || (places.size() < kMostNames && evidence.isWorthSaying(ns))) {
            places.push_back(
                fmt::format("{} in {:.80}", formatDuration(ns), titleOf(evidence.analysis, catalog, name)));
        }
    }
    const Name& largest = catalog.name(*finding.name);
    const std::vector<NameStats>& stats = evidence.setting.session.index.stats;
    const auto own = std::ranges::find(stats, *finding.name, &NameStats::name);
    const std::int64_t calls = own != stats.end() ? own->calls / evidence.setting.session.tracedProcessCount() : 0;
    finding.evidence = fmt::format("{} idle for {}: {}.", gpuIs(evidence.analysis), evidence.describe(idleNs),
                                   fmt::join(places, ", "));
    if (largest.meaning.kernelCall == KernelCall::BeginsCapture) {
        finding.title = "The host is capturing a graph";
        finding.evidence = fmt::format("{} idle for {}, since launches only go into the graph meanwhile.",
                                       gpuIs(evidence.analysis), evidence.describe(idleNs));
        finding.change = "To see how the graph runs, profile its replay.";
    } else if (largest.meaning.activity == HostActivity::SetUp && calls >= threshold::kLeastRepeats) {
        finding.title = "A library is set up and torn down again and again";
        finding.evidence +=
            fmt::format(" {:.80} is called {} times in the whole run.", largest.brief, formatCount(calls));
        finding.change = fmt::format("Create the {} once, and keep it until the program ends.",
                                     largest.meaning.origin == Origin::Nccl ? "communicator" : "handle");
        finding.remedy = "Doing it once";
    } else {
        finding.title = "The GPU waits while CUDA or a library sets itself up";
        finding.change = "Such costs come once, at first use or at the end. Profile a longer run, or start after a "
                         "warm-up, to see what the rest costs.";
    }
    finding.saving = Estimate::exactly(idleNs);
    return {finding};
}

} // namespace wg::bottlenecks
