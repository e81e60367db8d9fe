#include "core/analysis/bottlenecks/call_sites.h"

#include "core/analysis/host/heaviest.h"
#include "core/analysis/host/host_profile.h"
#include "core/analysis/host/wording.h"

#include <utility>

namespace wg::bottlenecks {
namespace {

/// A line with less of the calls' time is one of many.
constexpr double kLeastSiteShare = 0.25;

/// What the thread that spends longest in these calls does during them.
host::HostProfile profileOfCalls(const Evidence& evidence, const std::vector<ThreadSpan>& calls) {
    host::Heaviest<ScopedId> busiest;
    for (const ThreadSpan& call : calls) {
        busiest.add(host::threadOf(evidence.catalog(), call.track), std::max<std::int64_t>(call.span.durationNs(), 1));
    }
    std::vector<TimeSpan> spans;
    for (const ThreadSpan& call : calls) {
        if (host::threadOf(evidence.catalog(), call.track) == busiest.key()) {
            spans.push_back(call.span);
        }
    }
    return host::profileOf(evidence.reader, {.part = SpanSet::of(std::move(spans)), .threads = {*busiest.key()}},
                           ignoreProgress);
}

} // namespace

void nameCallSite(const Evidence& evidence, Finding& finding) {
    const std::vector<ThreadSpan> calls = std::exchange(finding.calls, {});
    if (calls.empty() || !(evidence.program.hasSamples || evidence.program.hasPythonFrames)) {
        return;
    }
    const host::HostProfile profile = profileOfCalls(evidence, calls);
    std::map<host::FrameIndex, host::Times> byLine;
    for (std::size_t number = 0; number < profile.times.size(); ++number) {
        if (const host::Stack& stack = profile.table.stacks[number]; stack.usersDepth) {
            byLine[stack.frames[*stack.usersDepth]] += profile.times[number];
        }
    }
    const auto longest = std::ranges::max_element(byLine, {}, [](const auto& entry) { return entry.second.ns; });
    if (longest == byLine.end()) {
        return;
    }
    const SourceFrame& line = profile.table.frames[longest->first].source;
    const double share = shareOf(longest->second.ns, profile.all.ns);
    const std::int64_t samples = longest->second.samples;
    if (line.file.empty() || share < kLeastSiteShare ||
        (profile.all.samples > 0 && samples < threshold::kLeastSamples)) {
        return;
    }
    finding.place = line;
    // A percentage would claim too much for a handful of samples.
    finding.evidence += samples > 0
                            ? fmt::format(" Of the {} taken during these calls, {} in {:.120}.",
                                          counted(profile.all.samples, "CPU sample"),
                                          samples == profile.all.samples ? "all are" : formatCount(samples) + " are",
                                          host::titleOf(line))
                            : fmt::format(" Those made by {:.120} take {:.0f}% of the host's time in these calls.",
                                          host::titleOf(line), 100 * share);
}

} // namespace wg::bottlenecks
