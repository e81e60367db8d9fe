#include "core/analysis/summary/kernel_loops.h"

#include "core/analysis/kernel/occupancy.h"
#include "core/analysis/summary/frameworks.h"
#include "core/model/cuda_terms.h"
#include "core/storage/event_filter.h"

#include <unordered_set>

namespace wg {
namespace {

constexpr std::size_t kMostLoopKernels = 500;
constexpr std::int64_t kMostLayers = 256;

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
    /// Of those whose launches are an exact multiple of the iterations.
    double exactCover = 0;
};

/// A kernel may also run once before the loop, and a profiler may lose a few.
bool isNearMultiple(std::int64_t launches, std::int64_t iterations) {
    constexpr std::int64_t kStraysFromIterations = 10;
    constexpr std::int64_t kIterationsPerStray = 5;
    constexpr std::int64_t kMostStrays = 5;
    const std::int64_t strays = std::min(launches % iterations, iterations - launches % iterations);
    const std::int64_t allowed =
        iterations < kStraysFromIterations ? 0 : std::min(iterations / kIterationsPerStray, kMostStrays);
    return launches * 2 > iterations && strays <= allowed;
}

/// In a loop of N iterations, each kernel runs a multiple of N times, and all of them over about the same stretch.
KernelLoop mainKernelLoop(const std::vector<const Row*>& rows) {
    std::int64_t totalNs = 0;
    for (const Row* row : rows) {
        totalNs = saturatingAdd(totalNs, row->totalNs);
    }
    std::vector<KernelLoop> loops;
    double mostCover = kLeastCover;
    for (const Row* once : rows) {
        KernelLoop& loop = loops.emplace_back(KernelLoop{once->bars});
        for (const Row* row : once->bars >= kLeastIterations ? std::span(rows) : std::span<const Row* const>()) {
            if (isNearMultiple(row->bars, loop.iterations) &&
                row->span.overlapNs(once->span) >= row->span.united(once->span).durationNs() / 2) {
                loop.rows.push_back(row);
                loop.cover += shareOf(row->totalNs, totalNs);
                loop.exactCover += row->bars % loop.iterations == 0 ? shareOf(row->totalNs, totalNs) : 0;
            }
        }
        mostCover = std::max(mostCover, loop.cover);
    }
    // Kernels that run only in every second turn make two turns one iteration, unless they are slight.
    constexpr double kSlightCover = 0.02;
    std::erase_if(loops, [](const KernelLoop& loop) { return loop.cover < kLeastCover; });
    std::int64_t most = 0;
    for (const KernelLoop& loop : loops) {
        most = loop.cover >= mostCover - kSlightCover ? std::max(most, loop.iterations) : most;
    }
    // Counts that differ only by strays are one loop.
    const auto best = std::ranges::max_element(loops, {}, [most](const KernelLoop& loop) {
        return std::pair(loop.iterations * 2 < most * 3 && isNearMultiple(loop.iterations, most), loop.exactCover);
    });
    return best != loops.end() ? *best : KernelLoop();
}

/// A few launches with any pauses between them are no loop yet.
bool areFewAndUneven(const PagedArray<TimeSpan>& turns) {
    constexpr std::size_t kFew = 4;
    constexpr std::int64_t kLongestPerFirst = 5;
    return turns.size() <= kFew && std::ranges::max(turns, {}, &TimeSpan::durationNs).durationNs() / kLongestPerFirst >
                                       turns.front().durationNs();
}

/// Whether the ranges or modules that are named as layers were each passed through only once or twice.
bool hasUnrepeatedLayers(const Session& session, std::int64_t turns) {
    const auto unrepeated = std::ranges::count_if(session.index.stats, [&](const NameStats& stats) {
        return session.catalog.name(stats.name).meaning.activity == HostActivity::Layer &&
               stats.calls < kLeastIterations * session.tracedProcessCount();
    });
    return unrepeated >= std::max(turns / 2, kLeastIterations);
}

/// The kernels of a model's layers repeat just as those of a loop do.
bool areLayers(SessionReader& reader, const KernelLoop& loop, const Row& opener, const PagedArray<TimeSpan>& turns) {
    const Session& session = reader.session();
    const Catalog& catalog = session.catalog;
    std::unordered_set<std::uint32_t> launches;
    bool hasUnknownLaunch = false;
    std::int64_t hostContacts = 0;
    std::int64_t kernelsOutside = 0;
    const TimeSpan whole = turns.front().united(turns.back());

    const bool hasGraphs =
        std::ranges::any_of(catalog.names, [](const Name& name) { return name.meaning.isGraphCall; });
    if (!usesCodeOf(catalog, Origin::PyTorch) && !usesCodeOf(catalog, Origin::TensorFlow)) {
        return false;
    }
    forEachAllowed(reader, {kindsOf({EventKind::Kernel, EventKind::Memcpy, EventKind::RuntimeCall})},
                   [&](const IndexEntry& entry, std::int64_t) {
                       const NameClass& meaning = catalog.name(entry.name).meaning;
                       if (entry.name == opener.name) {
                           hasUnknownLaunch = hasUnknownLaunch || entry.correlation == 0;
                           if (std::ssize(launches) < kLeastIterations) {
                               launches.insert(entry.correlation);
                           }
                       }
                       const bool isInside = entry.span.touches(whole);
                       const bool isContact = isSync(meaning.role) || meaning.direction == kHostToDevice ||
                                              meaning.direction == kDeviceToHost;
                       hostContacts += isInside && isContact ? 1 : 0;
                       kernelsOutside += !isInside && entry.kind == EventKind::Kernel ? 1 : 0;
                   });
    // One launch of a graph is one step at most.
    const bool isOnePass = !hasUnknownLaunch && std::ssize(launches) < kLeastIterations;
    // A step is fed or read by the host. A benchmark's bare loop is not, but then little else runs.
    const bool isSelfContained =
        hostContacts < loop.iterations - 1 && kernelsOutside > 0 && !hasGraphs && loop.iterations <= kMostLayers;
    return isOnePass || isSelfContained || hasUnrepeatedLayers(session, loop.iterations);
}

/// From every `stride`th launch of a row to the next, and from the last to `endNs`.
PagedArray<TimeSpan> turnsOpenedBy(SessionReader& reader, const Row& opener, std::int64_t stride, std::int64_t endNs) {
    const Catalog& catalog = reader.session().catalog;
    const Track& gpu = catalog.track(opener.track);
    EventFilter filter{kindsWhere(isGpuWork), std::vector<bool>(catalog.names.size())};
    filter.names[indexOf(opener.name)] = true;
    PagedArray<TimeSpan> turns;
    std::int64_t launches = 0;
    forEachAllowed(reader, filter, [&](const IndexEntry& entry, std::int64_t) {
        const Track& track = catalog.track(entry.track);
        if (track.process == gpu.process && track.device == gpu.device && launches++ % stride == 0) {
            if (!turns.empty()) {
                turns.back().endNs = entry.span.startNs;
            }
            turns.add({entry.span.startNs, endNs});
        }
    });
    if (turns.empty()) {
        throwDamagedIndex();
    }
    return turns;
}

} // namespace

Iterations iterationsOfKernels(SessionReader& reader) {
    const Session& session = reader.session();
    const KernelLoop loop = mainKernelLoop(mainKernelRows(session));
    Iterations iterations;
    // One kernel carries collectives of every kind and size, so those alone show no period.
    if (std::ranges::all_of(loop.rows, [&](const Row* row) {
            return session.catalog.name(row->name).meaning.role == Role::Communication;
        })) {
        return iterations;
    }
    const auto idOf = [&](const Row* row) { return static_cast<RowId>(row - session.index.rows.data()); };
    TimeSpan whole = loop.rows.front()->span;
    for (const Row* row : loop.rows) {
        whole = whole.united(row->span);
        const std::optional<Bar> first = reader.neighbour(idOf(row), {}, {{0, kMaxSessionNs}}, Direction::Later);
        iterations.kernels[session.catalog.name(row->name).full] = {
            (row->bars + loop.iterations / 2) / loop.iterations,
            first ? fitOf(reader.events().launch(reader.events().event(first->event)), {}).gridBlocks : std::nullopt};
    }
    const Row* opener = std::ranges::min(
        loop.rows, {}, [&](const Row* row) { return std::pair(row->bars % loop.iterations != 0, row->span.startNs); });
    iterations.spans = turnsOpenedBy(reader, *opener, opener->bars / loop.iterations, whole.endNs);
    if (areFewAndUneven(iterations.spans) || areLayers(reader, loop, *opener, iterations.spans)) {
        return {};
    }
    return iterations;
}

} // namespace wg
