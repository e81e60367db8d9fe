#include "core/analysis/bottlenecks/wording.h"

#include "core/analysis/host/wording.h"
#include "core/base/progress.h"
#include "core/base/text.h"

#include <fmt/format.h>

namespace wg::bottlenecks {
namespace {

constexpr std::array<CauseTerms, kCauseCount> kTerms{{
    {"compute", "Compute", 0x3F86D0},
    {"exposed_communication", "Exposed communication", 0x1FA187},
    {"exposed_copies", "Exposed copies", 0xE9A830},
    {"idle_startup", "Start-up and set-up", 0xAAB2BD},
    {"idle_launch_overhead", "Launch overhead", 0x8FDCE8},
    {"idle_synchronisation", "Host blocked in synchronisation", 0xD896B8},
    {"idle_allocation", "Allocation", 0x7B6FD6},
    {"idle_other_stream", "Waiting on another stream", 0xB5C98A},
    {"idle_host_code", "Host code", 0xC9560A},
    {"idle_page_faults", "Page faults", 0xA8743A},
    {"idle_profiler", "Profiler overhead", 0x8A3A50},
    {"idle_teardown", "Teardown", 0x8791A0},
    {"idle_unknown", "Unknown", 0x6B7380},
    {"not_recorded", "Not recorded", 0x33373D},
}};

std::string roundShare(std::int64_t ns, std::int64_t wholeNs) {
    const double percent = shareOf(ns, wholeNs) * 100;
    return ns > 0 && percent < 0.5 ? "under 1%" : fmt::format("{:.0f}%", percent);
}

bool isPartlyMissing(const Focus& focus) {
    return shareOf(focus.ns - focus.recordedNs(), focus.ns) >= kLeastSavingShare;
}

/// "In the steady state (342.1 ms, 10 iterations)".
std::string openingOf(const Analysis& analysis, std::int64_t recordedNs) {
    const Focus& focus = analysis.focus;
    std::string extent = formatDuration(focus.ns);
    if (isPartlyMissing(focus)) {
        extent = fmt::format("{} that were recorded of {}", formatDuration(recordedNs), extent);
    }
    if (focus.kind == Focus::Kind::Steady) {
        const bool hasWarmUp = focus.span.startNs < analysis.iterations.steady.startNs;
        extent +=
            ", " + counted(analysis.iterations.count - (hasWarmUp ? 0 : analysis.iterations.warmUps), "iteration");
    }
    return fmt::format("In {} ({})", nameOf(focus), extent);
}

/// Where the rest outweighs the focus, its largest part is worth a name.
std::string describeLargestOutside(const Analysis& analysis, const Catalog& catalog) {
    constexpr std::int64_t kOutsidePerPart = 5;
    const std::int64_t outsideNs = analysis.focus.beforeNs + analysis.focus.afterNs;
    const auto outsideOf = [](const NamedTime& time) { return time.name ? time.ns - time.focusNs : 0; };
    const std::vector<NamedTime>& path = analysis.criticalPath.byName;
    const auto largest = std::ranges::max_element(path, {}, outsideOf);
    if (outsideNs < analysis.focus.ns || largest == path.end() || outsideOf(*largest) <= outsideNs / kOutsidePerPart) {
        return "";
    }
    if (analysis.focus.profilerOutsideNs > outsideOf(*largest) / 4 * 3) {
        return fmt::format(" The profiler's own work takes {} outside it.",
                           formatDuration(analysis.focus.profilerOutsideNs));
    }
    return fmt::format(" The largest part outside it is {} in {:.120}.", formatDuration(outsideOf(*largest)),
                       titleOf(analysis, catalog, largest->name));
}

/// What holds most of the host code's time: a name in the trace, or else a sampled function. Empty if nothing does.
std::string mainHostCodeOf(const Analysis& analysis, const Catalog& catalog) {
    const std::int64_t halfNs = analysis.focus.breakdown[indexOf(Cause::HostCode)] / 2;
    if (const std::vector<NamedTime> code = withinFocus(analysis.hostCode);
        !code.empty() && code.front().name && code.front().focusNs > halfNs) {
        return shortTitleOf(analysis, catalog, code.front().name);
    }
    const auto sampled = std::ranges::find_if(analysis.findings, [halfNs](const Finding& finding) {
        return !finding.name && !finding.place.function.empty() && finding.saving.ns > halfNs;
    });
    return sampled == analysis.findings.end() ? "" : host::titleOf(sampled->place);
}

std::string describeLoss(const Analysis& analysis, const Catalog& catalog, Cause cause, const std::string& share) {
    if (cause == Cause::Unknown) {
        return fmt::format("For {} it is idle, and the trace does not show why.", share);
    }
    std::string title(cause == Cause::StartUp && analysis.focus.kind != Focus::Kind::Asked ? "Set-up"
                                                                                           : termsOf(cause).title);
    title.front() = static_cast<char>(std::tolower(title.front()));
    const std::string place = cause == Cause::HostCode ? mainHostCodeOf(analysis, catalog) : "";
    return fmt::format("The largest loss is {}, at {}{}{:.120}.", title, share, place.empty() ? "" : ", mostly in ",
                       place);
}

} // namespace

const CauseTerms& termsOf(Cause cause) {
    return kTerms.at(indexOf(cause));
}

std::string labelOf(Cause cause) {
    return fmt::format("{}{}", isIdle(cause) ? "Idle: " : "", termsOf(cause).title);
}

std::string deviceTitle(const Catalog& catalog, TrackId id) {
    const Track& track = catalog.track(id);
    const Process& process = catalog.process(track.process);
    std::string owner;
    const auto isOfOtherGpuProcess = [&](const Track& other) { return other.device && other.process != track.process; };
    if (std::ranges::any_of(catalog.tracks, isOfOtherGpuProcess)) {
        owner = process.rank ? fmt::format("Rank {}, ", *process.rank) : fmt::format("Process {}, ", process.key);
    }
    return fmt::format("{}GPU {}", owner, track.device.value_or(0));
}

std::string titleOf(const Name& name) {
    const SourceFrame frame = name.kind == EventKind::PythonFrame ? pythonFrameOf(name.full) : SourceFrame();
    return frame.file.empty() ? name.brief : fmt::format("{} ({})", frame.function, frame.place());
}

std::string titleOf(const Analysis& analysis, const Catalog& catalog, std::optional<NameId> name) {
    if (name && std::ranges::binary_search(analysis.series, *name)) {
        return std::string(catalog.name(*name).stem());
    }
    return name ? titleOf(catalog.name(*name)) : "Host code outside ranges";
}

std::string titleOnPath(const Analysis& analysis, const Catalog& catalog, std::optional<NameId> name) {
    const std::string title = titleOf(analysis, catalog, name);
    const auto isNamesake = [&](const NamedTime& other) {
        return other.name && isGpuWork(catalog.name(*other.name).kind) && catalog.name(*other.name).brief == title;
    };
    const bool isRange = name && catalog.name(*name).kind == EventKind::Range;
    return title + (isRange && std::ranges::any_of(analysis.criticalPath.byName, isNamesake) ? " (range)" : "");
}

std::string shortTitleOf(const Analysis& analysis, const Catalog& catalog, std::optional<NameId> name) {
    const std::string title = titleOf(analysis, catalog, name);
    return title.starts_with("enumerate(DataLoader)#") ? title.substr(0, title.find('#')) : title;
}

std::string_view nameOf(const Focus& focus) {
    return std::to_array({"the steady state", "the working stretch", "the chosen stretch", "the recording"})
        .at(indexOf(focus.kind));
}

std::string_view nameOfRecorded(const Focus& focus) {
    return isPartlyMissing(focus) ? "what was recorded" : nameOf(focus);
}

std::string describeShare(std::int64_t ns, const Focus& focus) {
    return fmt::format("{} ({} of {})", formatDuration(ns), formatShare(shareOf(ns, focus.recordedNs())),
                       nameOfRecorded(focus));
}

std::string_view gpuIs(const Analysis& analysis) {
    return analysis.devices.size() > 1 ? "A GPU is on average" : "The GPU is";
}

std::string headlineOf(const Analysis& analysis, const Catalog& catalog) {
    constexpr double kLeastLoss = 0.005;
    Breakdown parts = analysis.focus.breakdown;
    const std::int64_t recordedNs = analysis.focus.ns - std::exchange(parts[indexOf(Cause::NotRecorded)], 0);
    if (analysis.devices.empty()) {
        if (catalog.mayHideGpuWork()) {
            return "This session seems to hold GPU work, but in a format that Warpglass does not recognise.";
        }
        return analysis.breakdown[indexOf(Cause::NotRecorded)] > 0
                   ? "No GPU work was recorded, and there may have been some."
                   : "This session has no GPU work.";
    }
    const auto share = [&](std::int64_t ns) { return roundShare(ns, recordedNs); };
    if (analysis.breakdown[indexOf(Cause::Compute)] == 0 && parts[indexOf(Cause::Communication)] > 0) {
        return fmt::format("The only kernels in this session are collectives. {} they run for {} of the time.",
                           openingOf(analysis, recordedNs), share(parts[indexOf(Cause::Communication)]));
    }
    const auto* const loss = std::max_element(parts.begin() + 1, parts.end());
    std::string text = fmt::format("{} {} for {} of the time.", openingOf(analysis, recordedNs),
                                   analysis.devices.size() > 1 ? "the GPUs compute on average" : "the GPU computes",
                                   share(parts.front()));
    if (shareOf(*loss, recordedNs) >= kLeastLoss) {
        text += ' ' + describeLoss(analysis, catalog, static_cast<Cause>(loss - parts.begin()), share(*loss));
    }
    return text;
}

std::string describeCompute(const Focus& focus) {
    return fmt::format("{} of {}", roundShare(focus.breakdown[indexOf(Cause::Compute)], focus.recordedNs()),
                       nameOfRecorded(focus));
}

std::string describeRest(const Analysis& analysis, const Catalog& catalog) {
    const Focus& focus = analysis.focus;
    if (shareOf(focus.beforeNs + focus.afterNs, analysis.wallNs) < kLeastSavingShare) {
        return "";
    }
    const bool hasWarmUp = focus.kind == Focus::Kind::Steady && focus.span.startNs > analysis.iterations.span.startNs;
    const std::int64_t missingNs =
        analysis.breakdown[indexOf(Cause::NotRecorded)] - focus.breakdown[indexOf(Cause::NotRecorded)];
    const bool isMuchMissing = shareOf(missingNs, analysis.wallNs) >= kLeastSavingShare;
    const bool arePhasesKnown = focus.followsStartUp && !isMuchMissing;
    const char* afterWithoutWork =
        arePhasesKnown && focus.endsInTeardown ? "teardown takes {} after {}" : "{} come after {}";
    const std::string_view focusName = focus.kind == Focus::Kind::Recording ? "the traced part" : nameOf(focus);
    std::vector<std::string> parts;
    if (focus.beforeNs > 0) {
        const std::string time = formatDuration(focus.beforeNs);
        parts.push_back(
            arePhasesKnown
                ? fmt::format("{} {} before {}", hasWarmUp ? "start-up and warm-up take" : "start-up takes", time,
                              focusName)
                : fmt::format("{}{} come before {}", time, hasWarmUp ? " (warm-up included)" : "", focusName));
    }
    if (focus.afterNs > 0) {
        parts.push_back(
            fmt::format(fmt::runtime(focus.hasWorkAfter ? "{} with other GPU work come after {}" : afterWithoutWork),
                        formatDuration(focus.afterNs), parts.empty() ? focusName : "it"));
    }
    const std::int64_t activeNs = focus.beforeNs + focus.ns + focus.afterNs;
    std::string text =
        fmt::format("Of the {} {}, {}.{}", formatDuration(activeNs), focus.followsStartUp ? "run" : "session",
                    fmt::join(parts, ", and "), describeLargestOutside(analysis, catalog));
    if (isMuchMissing) {
        text += fmt::format(" For {} of that, GPU work was not recorded.", formatDuration(missingNs));
    }
    if (const std::int64_t sleepingNs = analysis.wallNs - activeNs;
        shareOf(sleepingNs, analysis.wallNs) >= kLeastSavingShare) {
        text += fmt::format(" A sleeping thread's wait makes the timeline {} longer.", formatDuration(sleepingNs));
    }
    return text;
}

std::string describeNoFindings(const Analysis& analysis) {
    if (analysis.focus.ns > 0 && shareOf(kLeastSavingNs, analysis.focus.ns) > kLeastSavingShare) {
        return fmt::format("No finding would save {} or more.", formatDuration(kLeastSavingNs));
    }
    return fmt::format("No finding would save 1% of {}.", nameOf(analysis.focus));
}

std::string describe(const IterationTimes& iterations) {
    return iterations.count == 0
               ? ""
               : fmt::format("{} of {}, with a median of {}; {} and {}.", counted(iterations.count, "iteration"),
                             iterations.source, formatDuration(iterations.medianNs),
                             iterations.warmUps > 0 ? formatCount(iterations.warmUps) + " of warm-up" : "no warm-up",
                             iterations.outliers > 0 ? counted(iterations.outliers, "outlier") : "no outliers");
}

} // namespace wg::bottlenecks
