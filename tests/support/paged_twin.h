#pragma once

#include "core/analysis/bottlenecks/analyse.h"
#include "core/analysis/bottlenecks/graph_builder.h"

#include <fmt/format.h>
#include <unistd.h>

#include <fstream>

namespace wg::test {

/// With this, a few hundred events are enough to reach the scratch file and to outrun a replay's window.
inline constexpr bottlenecks::GraphTuning kTinyGraph{.paging = {.pageBits = 6, .residentBytes = 0}, .windowNodes = 4};

/// Every figure and word of an analysis.
inline std::string wholeTextOf(const bottlenecks::Analysis& analysis) {
    std::string text = fmt::format("{} {} {} {} {} {}\n", analysis.replayedWallNs, analysis.focus.span.startNs,
                                   analysis.focus.span.endNs, analysis.focus.hasWorkAfter,
                                   fmt::join(analysis.breakdown, " "), analysis.inferred);
    const auto addSpan = [&](TimeSpan span) { text += fmt::format(" {}-{}", span.startNs, span.endNs); };
    for (const Finding& finding : analysis.findings) {
        text += fmt::format("\n{} {} {} {} {} {}", finding.title, finding.evidence, finding.change, finding.saving.ns,
                            finding.saving.lowNs, finding.saving.highNs);
        std::ranges::for_each(finding.spans, addSpan);
    }
    for (const bottlenecks::NamedTime& time : analysis.criticalPath.byName) {
        text += fmt::format("\n{} {} {}", time.name ? indexOf(*time.name) + 1 : 0, time.ns, time.focusNs);
    }
    for (const bottlenecks::DeviceTime& device : analysis.devices) {
        std::ranges::for_each(device.gaps, addSpan, &bottlenecks::Gap::span);
    }
    return text;
}

inline bottlenecks::Analysis analysisWith(SessionReader& reader, const bottlenecks::GraphTuning& tuning) {
    return bottlenecks::analyse(reader, bottlenecks::buildGraph(reader, ignoreProgress, tuning), ignoreProgress);
}

/// How much of a mapped scratch file and of the process's own memory is resident.
inline std::int64_t residentBytes() {
    std::int64_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages >> pages;
    return pages * sysconf(_SC_PAGESIZE);
}

} // namespace wg::test
