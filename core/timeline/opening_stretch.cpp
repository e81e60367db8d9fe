#include "core/timeline/opening_stretch.h"

#include <algorithm>
#include <numeric>

namespace wg {
namespace {

using bottlenecks::Iteration;

/// An iteration with fewer kernels and copies leaves room for its neighbours, which show that it repeats.
constexpr std::int64_t kSimpleIterationBars = 20;
constexpr std::int64_t kSimpleIterationsShown = 3;

std::int64_t middleNsOf(TimeSpan span) {
    return std::midpoint(span.startNs, span.endNs);
}

std::span<const Iteration> centredIn(std::span<const Iteration> iterations, TimeSpan span) {
    const auto middleNs = [](const Iteration& iteration) { return middleNsOf(iteration.span); };
    return {std::ranges::lower_bound(iterations, span.startNs, {}, middleNs),
            std::ranges::upper_bound(iterations, span.endNs, {}, middleNs)};
}

bool areIterationsSimple(const IndexTop& index, std::int64_t iterations) {
    std::int64_t mostBars = 0;
    for (const Row& row : index.rows) {
        if (row.kind == RowKind::Compute || row.kind == RowKind::Transfers) {
            mostBars = std::max(mostBars, row.bars);
        }
    }
    return mostBars / iterations < kSimpleIterationBars;
}

/// Nearest to the median among those that have a fair part of the finding.
const Iteration& typicalOf(std::span<const Iteration> iterations, std::int64_t medianNs, const SpanSet& finding) {
    std::int64_t foundNs = 0;
    for (const Iteration& iteration : iterations) {
        foundNs += finding.overlapNs(iteration.span);
    }
    const std::int64_t fairNs = (foundNs + 2 * std::ssize(iterations) - 1) / (2 * std::ssize(iterations));
    return *std::ranges::min_element(iterations, {}, [&](const Iteration& iteration) {
        // A recording may cut into the iterations at its ends.
        const bool isAtAnEnd = &iteration == &iterations.front() || &iteration == &iterations.back();
        return std::tuple(finding.overlapNs(iteration.span) < fairNs, iteration.kind != Iteration::Kind::Usual,
                          isAtAnEnd, std::abs(iteration.span.durationNs() - medianNs));
    });
}

TimeSpan typicalStretch(const Session& session, const bottlenecks::Analysis& analysis, const SpanSet& finding) {
    const std::span<const Iteration> steady = centredIn(analysis.iterations.listed, analysis.focus.span);
    if (analysis.focus.kind != bottlenecks::Focus::Kind::Steady || steady.size() < 2) {
        return analysis.focus.span;
    }
    const Iteration& typical = typicalOf(steady, analysis.iterations.medianNs, finding);
    if (!areIterationsSimple(session.index, analysis.iterations.count)) {
        return typical.span;
    }
    // Of very many, the neighbours are not listed.
    const auto spanAt = [&](std::int64_t step) {
        const auto found = std::ranges::lower_bound(steady, typical.number + step, {}, &Iteration::number);
        const std::int64_t shiftNs = step * analysis.iterations.medianNs;
        return found != steady.end() && found->number == typical.number + step
                   ? found->span
                   : TimeSpan{typical.span.startNs + shiftNs, typical.span.endNs + shiftNs};
    };
    const TimeSpan few = spanAt(-kSimpleIterationsShown / 2).united(spanAt(kSimpleIterationsShown / 2));
    return typical.span.united(
        {std::max(few.startNs, analysis.focus.span.startNs), std::min(few.endNs, analysis.focus.span.endNs)});
}

} // namespace

std::optional<Iteration> typicalIteration(const bottlenecks::IterationTimes& iterations, TimeSpan part,
                                          const SpanSet& finding) {
    const std::span<const Iteration> inPart = centredIn(iterations.listed, part);
    return inPart.empty() ? std::nullopt : std::optional(typicalOf(inPart, iterations.medianNs, finding));
}

TimeSpan openingStretch(const Session& session, const bottlenecks::Analysis& analysis) {
    if ((analysis.devices.empty() && analysis.iterations.count == 0) || analysis.focus.span.durationNs() <= 0) {
        return mainGpuSpan(session.index);
    }
    SpanSet finding = analysis.findings.empty() ? SpanSet() : SpanSet::of(analysis.findings.front().spans);
    const TimeSpan stretch = typicalStretch(session, analysis, finding);
    if (finding.spans().empty() || finding.touch(stretch)) {
        return stretch;
    }
    // It lies between the listed iterations, or beside the loop.
    const TimeSpan longest = std::ranges::max(finding.spans(), {}, &TimeSpan::durationNs);
    const std::int64_t marginNs = stretch.durationNs() / 2;
    return {std::max<std::int64_t>(longest.startNs - marginNs, 0),
            std::min(longest.endNs + marginNs, session.index.wallNs)};
}

std::span<const Iteration> iterationsIn(std::span<const Iteration> iterations, TimeSpan view) {
    if (const std::span<const Iteration> centred = centredIn(iterations, view); !centred.empty()) {
        return centred;
    }
    const auto holder = std::ranges::upper_bound(iterations, middleNsOf(view), {},
                                                 [](const Iteration& iteration) { return iteration.span.endNs; });
    return {holder, holder != iterations.end() && holder->span.startNs <= middleNsOf(view) ? 1U : 0U};
}

const Iteration* iterationBeside(std::span<const Iteration> iterations, TimeSpan view, Direction direction) {
    // A short neighbour may lie in the margin around an iteration that fills the view.
    const std::int64_t marginNs = view.durationNs() / 20;
    const std::span<const Iteration> shown = iterationsIn(iterations, {view.startNs + marginNs, view.endNs - marginNs});
    const bool isLater = direction == Direction::Later;
    if (shown.size() > 1) {
        const std::span<const Iteration> all = iterationsIn(iterations, view);
        return isLater ? &all.front() : &all.back();
    }
    const std::ptrdiff_t position = (shown.data() - iterations.data()) + (isLater ? std::ssize(shown) : -1);
    if (shown.size() == 1 && shown.front().span.durationNs() < view.durationNs() / 2) {
        return shown.data();
    }
    return position >= 0 && position < std::ssize(iterations) ? &iterations[static_cast<std::size_t>(position)]
                                                              : nullptr;
}

} // namespace wg
