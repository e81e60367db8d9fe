#include "core/analysis/summary/iterations.h"

#include "core/analysis/kernel/occupancy.h"
#include "core/base/text.h"

namespace wg {
namespace {

constexpr std::int64_t kLeastIterations = 3;
/// Of the work, for a loop to count as the main one.
constexpr double kLeastCover = 0.6;
/// Loops that cover this nearly as much as each other are told apart by their counts.
constexpr double kAlikeCover = 0.95;
constexpr std::size_t kMostLoopKernels = 500;

struct RangeFamily {
    std::int64_t calls = 0;
    std::int64_t hostNs = 0;
    std::int64_t launchedNs = 0;
};

bool soundsLikeAnIteration(std::string_view name) {
    return std::ranges::any_of(std::array{"step", "iter", "batch", "frame"},
                               [&](std::string_view word) { return containsIgnoringCase(name, word); });
}

std::string mainLoopRange(const Session& session) {
    std::map<std::string_view, RangeFamily> families;
    std::int64_t gpuNs = 0;
    for (const NameStats& stats : session.index.stats) {
        const Name& name = session.catalog.name(stats.name);
        gpuNs = saturatingAdd(gpuNs, isGpuWork(name.kind) ? stats.totalNs : 0);
        // Older PyTorch writes its steps as operators.
        if (name.meaning.isProfilerStep || (name.kind == EventKind::Range && !name.meaning.isOperatorRange)) {
            RangeFamily& family = families[name.stem()];
            family.calls += stats.calls;
            family.hostNs = saturatingAdd(family.hostNs, stats.totalNs);
            family.launchedNs = saturatingAdd(family.launchedNs, stats.launchedNs);
        }
    }
    if (const auto steps = families.find("ProfilerStep"); steps != families.end()) {
        return std::string(steps->first);
    }
    const std::int64_t runNs = mainGpuSpan(session.index).durationNs();
    std::string_view best;
    std::tuple<bool, double, std::int64_t> bestMerit;
    for (const auto& [name, family] : families) {
        const double cover = std::max(shareOf(family.launchedNs, gpuNs), shareOf(family.hostNs, runNs));
        const std::tuple merit(soundsLikeAnIteration(name), std::min(cover, kAlikeCover), -family.calls);
        if (family.calls >= kLeastIterations && cover >= kLeastCover && merit > bestMerit) {
            best = name;
            bestMerit = merit;
        }
    }
    return std::string(best);
}

/// The rows of the busiest device's kernels, the largest first.
std::vector<const Row*> mainKernelRows(const Session& session) {
    std::map<std::pair<ProcessId, MaybeInt>, std::pair<std::int64_t, std::vector<const Row*>>> byDevice;
    for (const Row& row : session.index.rows) {
        if (row.kind == RowKind::Kernel) {
            const Track& track = session.catalog.track(row.track);
            auto& [totalNs, rows] = byDevice[{track.process, track.device}];
            totalNs = saturatingAdd(totalNs, row.totalNs);
            rows.push_back(&row);
        }
    }
    if (byDevice.empty()) {
        return {};
    }
    std::vector<const Row*> rows =
        std::ranges::max_element(byDevice, {}, [](const auto& device) { return device.second.first; })->second.second;
    std::ranges::stable_sort(rows, std::greater(), &Row::totalNs);
    rows.resize(std::min(rows.size(), kMostLoopKernels));
    return rows;
}

struct KernelLoop {
    std::int64_t iterations = 0;
    std::vector<const Row*> rows;
    double cover = 0;
};

/// In a loop of N iterations, each kernel runs a multiple of N times, and all of them over about the same stretch.
KernelLoop mainKernelLoop(const std::vector<const Row*>& rows) {
    std::int64_t totalNs = 0;
    for (const Row* row : rows) {
        totalNs = saturatingAdd(totalNs, row->totalNs);
    }
    KernelLoop best;
    for (const Row* once : rows) {
        KernelLoop loop{once->bars};
        for (const Row* row : once->bars >= kLeastIterations ? std::span(rows) : std::span<const Row* const>()) {
            if (row->bars % loop.iterations == 0 &&
                row->span.overlapNs(once->span) >= row->span.united(once->span).durationNs() / 2) {
                loop.rows.push_back(row);
                loop.cover = std::min(loop.cover + shareOf(row->totalNs, totalNs), kAlikeCover);
            }
        }
        if (loop.cover >= kLeastCover &&
            std::pair(loop.cover, loop.iterations) > std::pair(best.cover, best.iterations)) {
            best = std::move(loop);
        }
    }
    return best;
}

Iterations iterationsOfKernels(SessionReader& reader) {
    const Session& session = reader.session();
    const KernelLoop loop = mainKernelLoop(mainKernelRows(session));
    Iterations iterations;
    if (loop.rows.empty()) {
        return iterations;
    }
    const auto idOf = [&](const Row* row) { return static_cast<RowId>(row - session.index.rows.data()); };
    TimeSpan whole = loop.rows.front()->span;
    for (const Row* row : loop.rows) {
        whole = whole.united(row->span);
        const std::optional<Bar> first = reader.neighbour(idOf(row), {}, {{0, kMaxSessionNs}}, Direction::Later);
        iterations.kernels[session.catalog.name(row->name).full] = {
            row->bars / loop.iterations,
            first ? fitOf(reader.events().launch(reader.events().event(first->event)), {}).gridBlocks : std::nullopt};
    }
    const Row* opener = std::ranges::min(loop.rows, {}, [](const Row* row) { return row->span.startNs; });
    std::vector<std::int64_t> startsNs;
    reader.forEachBar(idOf(opener), [&](const Bar& bar) { startsNs.push_back(bar.span.startNs); });
    std::ranges::sort(startsNs);
    const auto stride = static_cast<std::size_t>(opener->bars / loop.iterations);
    for (std::size_t at = 0; at < startsNs.size(); at += stride) {
        iterations.spans.push_back({startsNs[at], at + stride < startsNs.size() ? startsNs[at + stride] : whole.endNs});
    }
    return iterations;
}

} // namespace

bool Iterations::isMarkedBy(const Name& name) const {
    return ownsWork(name.kind) && !range.empty() && name.stem() == range;
}

bool Iterations::isSameLoop(const Iterations& other) const {
    if (spans.empty() || other.spans.empty() || range != other.range) {
        return false;
    }
    // One kernel launched more often is just more calls, and so is the same work cut into smaller grids.
    int alike = 0;
    for (const auto& [name, launches] : kernels) {
        if (const auto twin = other.kernels.find(name); twin != other.kernels.end()) {
            if (twin->second != launches) {
                return false;
            }
            ++alike;
        }
    }
    return !range.empty() || alike >= 2;
}

std::string Iterations::describeSource() const {
    return range.empty() ? "the repeating kernels" : fmt::format("the range '{}'", range);
}

Iterations iterationsOf(std::span<const RangeInstance> instances, std::string range) {
    std::map<TrackId, std::int64_t> counts;
    for (const RangeInstance& instance : instances) {
        ++counts[instance.track];
    }
    const auto busiest = std::ranges::max_element(counts, {}, [](const auto& count) { return count.second; });
    Iterations iterations{.range = std::move(range)};
    std::int64_t hostEndNs = 0;
    for (const RangeInstance& instance : instances) {
        if (instance.track == busiest->first && instance.host.startNs >= hostEndNs) {
            hostEndNs = instance.host.endNs;
            // The host may run far ahead of the GPU, so an iteration lasts until its work is done.
            const std::int64_t startNs =
                iterations.spans.empty() ? instance.host.startNs : iterations.spans.back().endNs;
            iterations.spans.push_back({startNs, std::max(startNs, instance.endNs())});
        }
    }
    return iterations;
}

Iterations findIterations(SessionReader& reader) {
    if (const std::string range = mainLoopRange(reader.session()); !range.empty()) {
        Iterations iterations =
            iterationsOf(rangeInstances(reader, rangesNamed(reader.session().catalog, range)), range);
        if (std::ssize(iterations.spans) >= kLeastIterations || range == "ProfilerStep") {
            return iterations;
        }
    }
    return iterationsOfKernels(reader);
}

} // namespace wg
