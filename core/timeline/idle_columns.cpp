#include "core/timeline/idle_columns.h"

#include "core/base/progress.h"

namespace wg {

std::vector<IdleColumn> idleColumns(std::span<const bottlenecks::Gap> gaps, const Viewport& viewport) {
    std::vector<IdleColumn> columns(static_cast<std::size_t>(viewport.widthPx()));
    auto first = std::ranges::upper_bound(gaps, viewport.nsAt(0), {},
                                          [](const bottlenecks::Gap& gap) { return gap.span.endNs; });
    for (int x = std::max(viewport.columnOf(0), 0); x < viewport.widthPx() && first != gaps.end(); ++x) {
        const TimeSpan pixel{viewport.nsAt(x), std::max(viewport.nsAt(x + 1), viewport.nsAt(x) + 1)};
        first = std::find_if(first, gaps.end(),
                             [&](const bottlenecks::Gap& gap) { return gap.span.endNs > pixel.startNs; });
        std::array<double, bottlenecks::kCauseCount> shares{};
        std::array<const bottlenecks::Gap*, bottlenecks::kCauseCount> longest{};
        IdleColumn& column = columns[static_cast<std::size_t>(x)];
        for (auto gap = first; gap != gaps.end() && gap->span.startNs < pixel.endNs; ++gap) {
            const std::size_t cause = indexOf(gap->cause);
            const double share =
                shareOf(gap->span.overlapNs(pixel), pixel.durationNs()) * shareOf(gap->idleNs, gap->span.durationNs());
            shares[cause] += share;
            column.idleShare = std::min(column.idleShare + share, 1.0);
            longest[cause] = longest[cause] == nullptr || gap->idleNs > longest[cause]->idleNs ? &*gap : longest[cause];
        }
        column.gap = longest[static_cast<std::size_t>(std::ranges::max_element(shares) - shares.begin())];
    }
    return columns;
}

void sharpenMergedGaps(std::span<IdleColumn> columns, std::span<const PixelColumn> busy) {
    for (std::size_t x = 0; x < std::min(columns.size(), busy.size()); ++x) {
        if (IdleColumn& column = columns[x]; column.gap != nullptr && column.gap->isSeveral) {
            column = busy[x].fill < 1 ? IdleColumn{column.gap, 1 - static_cast<double>(busy[x].fill)} : IdleColumn();
        }
    }
}

std::vector<bool> touchedColumns(std::span<const TimeSpan> spans, const Viewport& viewport) {
    std::vector<bool> columns(static_cast<std::size_t>(viewport.widthPx()));
    const TimeSpan view = viewport.span();
    for (auto span = std::ranges::lower_bound(spans, view.startNs, {}, &TimeSpan::endNs);
         span != spans.end() && span->startNs < view.endNs; ++span) {
        const int left = viewport.columnOf(span->startNs);
        const int right = std::max(viewport.columnOf(span->endNs), left + 1);
        std::fill(columns.begin() + std::clamp(left, 0, viewport.widthPx()),
                  columns.begin() + std::clamp(right, 0, viewport.widthPx()), true);
    }
    return columns;
}

} // namespace wg
