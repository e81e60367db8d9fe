#include "core/analysis/summary/iterations.h"

#include "core/analysis/paging/order_statistic.h"
#include "core/analysis/summary/frameworks.h"
#include "core/analysis/summary/kernel_loops.h"
#include "core/base/text.h"

namespace wg {
namespace {

/// Loops that cover this much are told apart by their counts.
constexpr double kAlikeCover = 0.95;

struct RangeFamily {
    std::int64_t calls = 0;
    std::int64_t hostNs = 0;
    std::int64_t launchedNs = 0;
};

/// Layers repeat as iterations do, and so do a library's and a framework's own ranges.
bool mayMarkLoop(const Name& name, bool isTensorFlow) {
    const NameClass& meaning = name.meaning;
    // Older PyTorch writes its steps as operators.
    if (meaning.isProfilerStep || name.kind != EventKind::Range) {
        return meaning.isProfilerStep;
    }
    return meaning.origin == Origin::Program && name.full.find("::") == std::string::npos &&
           ((meaning.activity != HostActivity::Layer && !isTensorFlow) || soundsLikeAnIteration(name.full));
}

std::string mainLoopRange(const Session& session) {
    std::map<std::string_view, RangeFamily> families;
    // Its operations are ranges with plain names.
    const bool isTensorFlow = usesCodeOf(session.catalog, Origin::TensorFlow) || session.catalog.mayHideGpuWork();
    std::int64_t gpuNs = 0;
    for (const NameStats& stats : session.index.stats) {
        const Name& name = session.catalog.name(stats.name);
        gpuNs = saturatingAdd(gpuNs, isGpuWork(name.kind) ? stats.totalNs : 0);
        if (mayMarkLoop(name, isTensorFlow)) {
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

/// A recording may begin or end within an iteration, and PyTorch's profiler leaves an empty step at its end.
PagedArray<RangeInstance> withoutStubs(PagedArray<RangeInstance> instances) {
    constexpr std::int64_t kUsualPerStub = 4;
    const auto workNsOf = [](const RangeInstance& each) { return each.gpu.value_or(TimeSpan()).durationNs(); };
    if (instances.size() < 2) {
        return instances;
    }
    const auto worksNs = instances | std::views::transform(workNsOf);
    // Of two, one may just as well be a long warm-up.
    const std::int64_t leastNs = instances.size() == 2
                                     ? std::min<std::int64_t>(valueOfRank(worksNs, 1), 1)
                                     : valueOfRank(worksNs, (instances.size() - 1) / 2) / kUsualPerStub;
    const std::size_t first = workNsOf(instances.front()) < leastNs ? 1 : 0;
    const std::size_t end = instances.size() - (workNsOf(instances.back()) < leastNs ? 1 : 0);
    for (std::size_t number = first; first > 0 && number < end; ++number) {
        instances[number - first] = instances[number];
    }
    instances.truncate(end - first);
    return instances;
}

/// A range may fill the host's time, as loading does, while the kernels run elsewhere or within just one of its turns.
bool holdsTheKernels(SessionReader& reader, const PagedArray<TimeSpan>& turns) {
    constexpr double kLeastShare = 0.1;
    const TimeSpan whole = turns.front().united(turns.back());
    const TimeSpan longest = std::ranges::max(turns, {}, &TimeSpan::durationNs);
    std::int64_t allNs = 0;
    std::int64_t withinNs = 0;
    for (std::uint32_t id = 0; const Row& row : reader.session().index.rows) {
        if (const auto rowId = static_cast<RowId>(id++); row.kind == RowKind::Compute) {
            allNs = saturatingAdd(allNs, row.totalNs);
            reader.forEachBar(rowId, [&](const Bar& bar) {
                withinNs = saturatingAdd(withinNs, bar.span.overlapNs(whole) - bar.span.overlapNs(longest));
            });
        }
    }
    return allNs == 0 || shareOf(withinNs, allNs) >= kLeastShare;
}

/// A profiler's last step may stay open until the program ends.
void endWithActivity(TimeSpan& last, const IndexTop& index) {
    std::int64_t activeUntilNs = 0;
    for (const Row& row : index.rows) {
        if (row.kind != RowKind::Ranges && row.kind != RowKind::Marks && row.kind != RowKind::Counter) {
            activeUntilNs = std::max(activeUntilNs, row.span.endNs);
        }
    }
    if (activeUntilNs > last.startNs && last.endNs - activeUntilNs > last.durationNs() / 2) {
        last.endNs = activeUntilNs;
    }
}

/// On the GPU, or with no GPU work, in the first operator.
std::int64_t startOfComputing(const IndexTop& index) {
    std::optional<TimeSpan> operators;
    for (const Row& row : index.rows) {
        if (row.kind == RowKind::Operators && !index.gpuSpan) {
            extend(operators, row.span);
        }
    }
    return operators.value_or(mainGpuSpan(index)).startNs;
}

/// In training that has no range around its steps, each ends with the optimizer's.
Iterations iterationsOfOptimizer(SessionReader& reader) {
    const Session& session = reader.session();
    for (const NameStats& stats : session.index.stats) {
        if (const Name& name = session.catalog.name(stats.name);
            name.meaning.isOptimizerStep && (stats.launchedNs > 0 || !session.index.gpuSpan)) {
            Iterations iterations =
                iterationsOf(rangeInstances(reader, rangesNamed(session.catalog, name.full)), name.full);
            if (std::ssize(iterations.spans) >= kLeastIterations) {
                TimeSpan& first = iterations.spans.front();
                first.startNs = std::min(first.startNs, startOfComputing(session.index));
                return iterations;
            }
        }
    }
    return {};
}

} // namespace

bool soundsLikeAnIteration(std::string_view name) {
    return std::ranges::any_of(std::array{"step", "iter", "batch", "frame"},
                               [&](std::string_view word) { return containsIgnoringCase(name, word); });
}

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

Iterations iterationsOf(const PagedArray<RangeInstance>& instances, std::string range) {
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
            iterations.spans.add({startNs, std::max(startNs, instance.endNs())});
        }
    }
    return iterations;
}

Iterations findIterations(SessionReader& reader) {
    if (const std::string range = mainLoopRange(reader.session()); !range.empty()) {
        Iterations iterations =
            iterationsOf(withoutStubs(rangeInstances(reader, rangesNamed(reader.session().catalog, range))), range);
        if (range == "ProfilerStep" && !iterations.spans.empty()) {
            endWithActivity(iterations.spans.back(), reader.session().index);
            return iterations;
        }
        if (std::ssize(iterations.spans) >= kLeastIterations && holdsTheKernels(reader, iterations.spans)) {
            return iterations;
        }
    }
    Iterations iterations = iterationsOfOptimizer(reader);
    return iterations.spans.empty() ? iterationsOfKernels(reader) : std::move(iterations);
}

} // namespace wg
