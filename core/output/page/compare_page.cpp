#include "core/output/page/compare_page.h"

#include "core/analysis/bottlenecks/iteration_times.h"
#include "core/base/text.h"
#include "core/output/page/charts.h"
#include "core/output/page/timeline_picture.h"
#include "core/output/page/web_page.h"
#include "core/output/report/compare_report.h"
#include "core/timeline/opening_stretch.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

namespace wg {
namespace {

constexpr std::size_t kMostComparedRows = 50;

TimeSpan comparedSpanOf(const RunProfile& run) {
    const std::vector<TimeSpan>& spans = run.scope.gpu.spans();
    return spans.empty() ? TimeSpan() : spans.front().united(spans.back());
}

/// The first run of each side, on one scale.
void writeBothTimelines(std::ostream& out, table::TextPage& page, const Sides& sides) {
    const Both<const RunProfile*> runs{&sides.runs[kBase].front(), &sides.runs[kNext].front()};
    Both<TimeSpan> spans{comparedSpanOf(*runs[kBase]), comparedSpanOf(*runs[kNext])};
    Both<std::optional<bottlenecks::Iteration>> typical;
    if (runs[kBase]->scope.iterations.isSameLoop(runs[kNext]->scope.iterations)) {
        for (const std::size_t side : {kBase, kNext}) {
            typical[side] = typicalIteration(bottlenecks::timesOf(runs[side]->scope.iterations), spans[side]);
        }
    }
    const bool hasIterations = typical[kBase] && typical[kNext];
    if (hasIterations) {
        spans = {typical[kBase]->span, typical[kNext]->span};
    }
    const std::int64_t scaleNs = std::max(spans[kBase].durationNs(), spans[kNext].durationNs());
    if (scaleNs == 0) {
        return;
    }
    page.heading(hasIterations ? "A typical iteration of each, on the same scale"
                               : "Both timelines, on the same scale");
    for (const std::size_t side : {kBase, kNext}) {
        page.facts({{.label = side == kBase ? "Base" : "New",
                     .text = fmt::format("{} of {}, starting at {}", formatDuration(spans[side].durationNs()),
                                         runs[side]->session->title(), formatDuration(spans[side].startNs))}},
                   {});
        SessionReader reader(runs[side]->session);
        page::writeTimelinePicture(out, reader, {.span = spans[side], .scaleNs = scaleNs});
    }
}

} // namespace

void writeComparisonPage(std::ostream& out, const Comparison& comparison, std::size_t maxRows) {
    const Sides& sides = *comparison.sides;
    const std::string title = fmt::format("{} compared with {}", sides.titleOf(kNext), sides.titleOf(kBase));
    page::writeWebPage(out, title, [&](table::TextPage& page) {
        writeVerdict(page, comparison);
        if (comparison.outcome != Outcome::NotComparable) {
            page.heading(waterfallTitle(comparison));
            page::writeWaterfallChart(out, comparison);
        }
        if (sides.hasTimelines()) {
            writeBothTimelines(out, page, sides);
        }
        writeChanges(page, comparison, maxRows == 0 ? kMostComparedRows : std::min(maxRows, kMostComparedRows));
    });
}

} // namespace wg
