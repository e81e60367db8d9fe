#include "core/storage/index/record_checker.h"

#include "core/base/text.h"

#include <fmt/format.h>

namespace wg {
namespace {

constexpr std::string_view kImpossibleDuration = "impossible_duration";
constexpr std::string_view kSharedProcess = "ranks_share_process";
constexpr std::string_view kWholeGraphs = "graphs_without_nodes";

/// Dependent launches and rounded times let the work of a stream overlap a little.
constexpr std::int64_t kOverlapSlackNs = 50'000;
/// By then an idle GPU has started whatever was launched.
constexpr std::int64_t kLongestLatencyNs = 10'000'000;
/// A stream whose work ends within this share of its process's GPU time from the end may have had more queued.
constexpr std::int64_t kTailsPerRun = 20;

/// When the recording of a process's GPU work stopped.
struct GpuEnd {
    std::optional<std::int64_t> ns;
    /// Correlations rise with each call. Launches after this one may still have been queued.
    std::uint32_t lastStartedLaunch = 0;
};

} // namespace

bool RecordChecker::reports(std::string_view code) {
    return code == kLostKernels || code == kImpossibleDuration || code == kSharedProcess || code == kWholeGraphs;
}

RecordChecker::RecordChecker(const Catalog& catalog, LaunchCensus& census, std::span<const EventId> failedCalls)
    : m_catalog(catalog), m_census(census), m_failedCalls(failedCalls), m_processes(catalog.processes.size()),
      m_tracks(catalog.tracks.size()), m_mayBeJoined(std::ranges::count(catalog.info.profilers(), "pytorch") > 0) {}

void RecordChecker::addWork(const IndexEntry& work) {
    m_wholeGraphs += work.kind == EventKind::Graph ? 1 : 0;
    TrackState& stream = m_tracks[indexOf(work.track)];
    if (!stream.latestWork || work.span.endNs >= stream.latestWork->span.endNs) {
        stream.latestWork = work;
        stream.isLatestOverrun = false;
        return;
    }
    // The nodes of one graph share a correlation, and may run side by side.
    const IndexEntry& earlier = *stream.latestWork;
    if (earlier.correlation != work.correlation && earlier.span.endNs - work.span.endNs > kOverlapSlackNs &&
        !std::exchange(stream.isLatestOverrun, true)) {
        ++m_overruns;
        if (!m_longestOverrun || earlier.span.durationNs() > m_longestOverrun->span.durationNs()) {
            m_longestOverrun = earlier;
        }
    }
}

void RecordChecker::addCall(const IndexEntry& call) {
    const ProcessId id = m_catalog.tracks[indexOf(call.track)].process;
    ProcessState& process = m_processes[indexOf(id)];
    process.lastCallNs = call.span.startNs;
    const std::uint64_t key = LaunchCensus::keyOf(id, call.correlation);
    process.hasWorkOfACall = process.hasWorkOfACall || m_census.hasWork(key);
    const KernelCall effect = m_catalog.names[indexOf(call.name)].meaning.kernelCall;
    if (effect == KernelCall::None) {
        return;
    }
    std::int64_t& launchingUntilNs = m_tracks[indexOf(call.track)].launchingUntilNs;
    if (effect == KernelCall::BeginsCapture) {
        ++process.openCaptures;
    } else if (effect == KernelCall::EndsCapture && process.openCaptures > 0) {
        --process.openCaptures;
    } else if (effect == KernelCall::EndsCapture) {
        // It began before the trace did.
        process.bareLaunches.clear();
    } else if (m_census.hasWork(key)) {
        if (m_mayBeJoined && call.kind == EventKind::RuntimeCall) {
            m_repeatedLaunches += m_seenLaunches.hasWork(key) ? 1 : 0;
            m_seenLaunches.addGpuWork(key);
        }
        launchingUntilNs = std::max(launchingUntilNs, call.span.endNs);
    } else if (call.correlation != 0 && process.openCaptures == 0 && call.span.startNs >= launchingUntilNs &&
               !std::ranges::binary_search(m_failedCalls, call.id)) {
        process.bareLaunches.push_back({call.span, call.correlation});
        launchingUntilNs = call.span.endNs;
    }
}

void RecordChecker::reportLostKernels(std::vector<Diagnostic>& found) const {
    // Then GPU work was not traced, or cannot be joined to its calls.
    if (std::ranges::none_of(m_processes, &ProcessState::hasWorkOfACall) ||
        std::ranges::count(m_catalog.diagnostics, kRanksGuessed, &Diagnostic::code) > 0) {
        return;
    }
    std::vector<GpuEnd> ends(m_processes.size());
    const auto forEachStream = [&](auto visit) {
        for (const TrackState& track : m_tracks) {
            if (track.latestWork) {
                visit(ends[indexOf(m_catalog.track(track.latestWork->track).process)], *track.latestWork);
            }
        }
    };
    forEachStream([](GpuEnd& end, const IndexEntry& last) {
        end = {std::max(end.ns.value_or(0), last.span.endNs), std::numeric_limits<std::uint32_t>::max()};
    });
    forEachStream([](GpuEnd& end, const IndexEntry& last) {
        if (const std::int64_t endNs = end.ns.value_or(0); endNs - last.span.endNs <= endNs / kTailsPerRun) {
            end.lastStartedLaunch = std::min(end.lastStartedLaunch, last.correlation);
        }
    });
    std::int64_t lost = 0;
    std::optional<TimeSpan> span;
    for (auto end = ends.begin(); const ProcessState& process : m_processes) {
        for (const BareLaunch& launch : process.bareLaunches) {
            const bool isAfterAllWork = launch.span.endNs > end->ns;
            if (isAfterAllWork ? process.lastCallNs - launch.span.endNs > kLongestLatencyNs
                               : launch.correlation < end->lastStartedLaunch) {
                ++lost;
                extend(span, launch.span);
            }
        }
        ++end;
    }
    // Kernels that were recorded without their times have a warning already.
    if (span && lost > m_catalog.info.untimed) {
        found.push_back({Severity::Warning, std::string(kLostKernels),
                         fmt::format("The profiler lost the kernels of {} {} between {} and {}. GPU time is too low, "
                                     "and the GPU may not have been idle there.",
                                     formatCount(lost), lost == 1 ? "launch" : "launches",
                                     formatDuration(span->startNs), formatDuration(span->endNs)),
                         lost});
    }
}

std::vector<Diagnostic> RecordChecker::finish() {
    std::vector<Diagnostic> found;
    // These two report their own losses. One also leaves kernels out while paused, and the other hides graph captures.
    if (std::ranges::none_of(m_catalog.info.profilers(), [](const std::string& profiler) {
            return profiler == "warpglass" || profiler == "xla";
        })) {
        reportLostKernels(found);
    }
    if (m_longestOverrun) {
        found.push_back(
            {Severity::Warning, std::string(kImpossibleDuration),
             fmt::format("{} over later work of the same stream, which is impossible, so GPU time is too high. The "
                         "longest is {}, at {}, said to take {}.",
                         counted(m_overruns, "duration") + (m_overruns == 1 ? " runs" : " run"),
                         m_catalog.name(m_longestOverrun->name).brief, formatDuration(m_longestOverrun->span.startNs),
                         formatDuration(m_longestOverrun->span.durationNs())),
             m_overruns});
    }
    if (m_repeatedLaunches > 0) {
        found.push_back({Severity::Warning, std::string(kSharedProcess),
                         "Launches of one process repeat their correlations, as when ranks with the same pid are "
                         "joined. The GPU time of ranges and operators is wrong. Open the ranks' own files together.",
                         m_repeatedLaunches});
    }
    if (m_wholeGraphs > 0) {
        found.push_back(
            {Severity::Note, std::string(kWholeGraphs),
             fmt::format("The kernels inside {} are in no kernel total, since each graph was traced as a "
                         "whole. To see them, use 'warpglass record', or nsys with --cuda-graph-trace=node.",
                         counted(m_wholeGraphs, "graph run")),
             m_wholeGraphs});
    }
    return found;
}

} // namespace wg
