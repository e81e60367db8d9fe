#include "core/analysis/compare/sides.h"

#include "core/base/error.h"
#include "core/storage/event_filter.h"

#include <future>
#include <set>

namespace wg {
namespace {

/// Set-up and tear-down do not grow with the loop, so they are left out.
void narrowToLoop(Scope& scope) {
    const PagedArray<TimeSpan>& iterations = scope.iterations.spans;
    const bool isLastCut = scope.iterations.range.empty() && iterations.size() > 1;
    scope.keepWithin({iterations.front().startNs, isLastCut ? iterations.back().startNs : iterations.back().endNs});
}

/// Samples begin with the process, and the rest only with CUDA or NVTX. A run that was sampled would otherwise seem
/// slower than one that was not, and an interpreter's start-up would water down every change.
Scope withoutSampledEnds(Scope scope, SessionReader& reader) {
    const IndexTop& index = reader.session().index;
    std::optional<TimeSpan> traced;
    for (const Row& row : index.rows) {
        if (row.kind != RowKind::CpuSamples && row.kind != RowKind::Counter) {
            extend(traced, row.span);
        }
    }
    // A counter's row goes on past its last reading.
    for (const auto& [position, direction] :
         {std::pair(std::int64_t{0}, Direction::Later), {index.events, Direction::Earlier}}) {
        if (const auto reading = findAllowed(reader, {.kinds = kindsOf({EventKind::Counter})}, position, direction)) {
            extend(traced, reading->span);
        }
    }
    if (traced && traced->durationNs() > 0 && *traced != TimeSpan{0, index.wallNs}) {
        scope.keepWithin(*traced);
    }
    return scope;
}

bool goesPerIteration(const Sides& sides, Basis basis) {
    const Iterations& model = sides.runs[kBase].front().scope.iterations;
    bool isSameLoop = true;
    bool doCountsDiffer = false;
    for (const std::vector<RunProfile>& side : sides.runs) {
        for (const RunProfile& run : side) {
            const Iterations& iterations = run.scope.iterations;
            if (basis == Basis::Iteration && iterations.spans.empty()) {
                throw Error("No iterations were found in '{}'. Mark each with an NVTX range, or compare whole runs.",
                            run.session->title());
            }
            isSameLoop = isSameLoop && iterations.isSameLoop(model);
            doCountsDiffer = doCountsDiffer || iterations.spans.size() != model.spans.size();
        }
    }
    return basis == Basis::Iteration || (basis == Basis::Automatic && isSameLoop && doCountsDiffer);
}

} // namespace

bool Sides::hasTimelines() const {
    return std::ranges::all_of(runs, [](const std::vector<RunProfile>& side) {
        return std::ranges::all_of(side, [](const RunProfile& run) { return run.session->hasTimeline(); });
    });
}

Sides Sides::swapped() const {
    Sides other = *this;
    std::ranges::reverse(other.runs);
    std::ranges::reverse(other.ranges);
    std::ranges::reverse(other.iterations);
    std::ranges::reverse(other.wholeWallNs);
    return other;
}

std::string Sides::titleOf(std::size_t side) const {
    const std::string first = runs[side].front().session->title();
    return runs[side].size() > 1 ? fmt::format("{} and {} more", first, runs[side].size() - 1) : first;
}

Sides readSides(const Both<SideRequest>& requests, Basis basis, const Progress& progress) {
    Sides sides;
    for (const std::size_t side : {kBase, kNext}) {
        std::set<std::filesystem::path> files;
        for (const SessionPtr& session : requests[side].runs) {
            if (!files.insert(std::filesystem::weakly_canonical(session->sourcePath)).second) {
                throw Error("'{}' is named twice on one side, which would pass for runs with no noise.",
                            session->title());
            }
            SessionReader reader(session);
            sides.runs[side].push_back({session, withoutSampledEnds(scopeOf(reader, requests[side].limits), reader)});
        }
        sides.ranges[side] = requests[side].limits.range;
        sides.iterations[side] = std::ssize(sides.runs[side].front().scope.iterations.spans);
        sides.wholeWallNs[side] = sides.runs[side].front().scope.gpu.totalNs();
    }
    sides.isPerIteration = goesPerIteration(sides, basis);

    // Both cores are used, but progress is reported from one thread at a time, and only that of the base.
    std::mutex reporting;
    double baseShare = 0;
    const auto read = [&](std::size_t side) {
        for (double runsDone = 0; RunProfile & run : sides.runs[side]) {
            if (sides.isPerIteration) {
                narrowToLoop(run.scope);
            }
            const SessionPtr session = run.session;
            SessionReader reader(session);
            run = profileRun(reader, std::move(run.scope), [&](Stage stage, double share) {
                const std::scoped_lock lock(reporting);
                baseShare =
                    side == kBase ? (runsDone + share) / static_cast<double>(sides.runs[side].size()) : baseShare;
                progress(stage, baseShare);
            });
            run.session = session;
            ++runsDone;
        }
    };
    std::future<void> next = std::async(std::launch::async, read, kNext);
    read(kBase);
    next.get();
    return sides;
}

} // namespace wg
