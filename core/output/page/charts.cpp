#include "core/output/page/charts.h"

#include "core/analysis/bottlenecks/wording.h"
#include "core/analysis/compare/wording.h"
#include "core/analysis/operators/wording.h"
#include "core/base/text.h"
#include "core/output/page/svg.h"
#include "core/output/report/tree_report.h"
#include "core/output/table/text_page.h"
#include "core/timeline/ruler.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <numeric>
#include <set>
#include <string>
#include <vector>

namespace wg::page {
namespace {

using bottlenecks::Breakdown;
using bottlenecks::Cause;
using bottlenecks::Iteration;

constexpr double kChartRowPx = 20;
constexpr double kChartPitchPx = kChartRowPx + 2;

void drawCauses(Svg& svg, Box whole, const Breakdown& breakdown) {
    const Breakdown parts = bottlenecks::recordedPartOf(breakdown);
    const std::int64_t recordedNs = std::reduce(parts.begin(), parts.end());
    double leftPx = whole.leftPx;
    for (std::size_t number = 0; number < parts.size(); ++number) {
        if (parts[number] <= 0) {
            continue;
        }
        const auto cause = static_cast<Cause>(number);
        const double share = shareOf(parts[number], recordedNs);
        const Box box{leftPx, whole.topPx, share * whole.widthPx, whole.heightPx};
        const std::string label = fmt::format("{} {}", labelOf(cause), formatShare(share));
        svg.bar(box, termsOf(cause).colour, Svg::fits(label, box.widthPx) ? label : formatShare(share),
                fmt::format("{}: {}", labelOf(cause), formatDuration(parts[number])));
        leftPx += box.widthPx;
    }
}

std::vector<Iteration> longestOfEachFew(const std::vector<Iteration>& all, std::size_t most) {
    const std::size_t few = (all.size() + most - 1) / most;
    std::vector<Iteration> kept;
    for (std::size_t first = 0; first < all.size(); first += few) {
        kept.push_back(std::ranges::max(std::span(all).subspan(first, std::min(few, all.size() - first)), {},
                                        [](const Iteration& each) { return each.span.durationNs(); }));
    }
    return kept;
}

LegendEntry legendOf(Iteration::Kind kind) {
    return std::to_array<LegendEntry>({{"#3f86d0", "Usual"}, {"#aab2bd", "Warm-up"}, {"#e07b28", "Unusually slow"}})
        .at(indexOf(kind));
}

class TreeChart {
public:
    TreeChart(const Catalog& catalog, const operators::WorkTree& tree) : m_catalog(catalog), m_tree(tree) {}

    void write(std::ostream& out) {
        drawChildren(m_tree.root(), 0);
        m_svg.write(out, static_cast<double>(m_depth) * kChartPitchPx, "The top of the tree");
    }

private:
    static constexpr std::size_t kMostLevels = 8;
    static constexpr double kLeastWidthPx = 3;
    static constexpr Argb kUnnamedColour = 0xAAB2BD;

    // NOLINTNEXTLINE(misc-no-recursion): `kMostLevels` bounds it.
    void drawChildren(const operators::TreeNode& parent, double leftPx) {
        for (const std::size_t number : parent.children) {
            const operators::TreeNode& node = m_tree.nodes[number];
            const double widthPx = shareOfAll({&m_tree, &m_catalog, number}) * kPictureWidthPx;
            if (widthPx < kLeastWidthPx || node.depth > kMostLevels) {
                continue;
            }
            const std::string title = titleOf(node, m_catalog);
            m_svg.bar({leftPx, static_cast<double>(node.depth - 1) * kChartPitchPx, widthPx - 1, kChartRowPx},
                      node.text && node.name ? colourOf(m_catalog.name(*node.name)) : kUnnamedColour, title,
                      fmt::format("{}: {}", title, formatDuration(node.gpuNs > 0 ? node.gpuNs : node.hostNs)));
            m_depth = std::max(m_depth, node.depth);
            drawChildren(node, leftPx);
            leftPx += widthPx;
        }
    }

    const Catalog& m_catalog;
    const operators::WorkTree& m_tree;
    Svg m_svg;
    std::size_t m_depth = 1;
};

} // namespace

void writeBreakdownChart(std::ostream& out, const Catalog& catalog, const bottlenecks::Analysis& analysis) {
    constexpr std::size_t kMostBars = 32;
    constexpr double kMeanPx = 28;
    const bool hasSeveral = analysis.devices.size() > 1;
    const double leftPx = hasSeveral ? 160 : 0;
    Svg svg;
    double topPx = 0;
    const auto drawRow = [&](const std::string& title, const Breakdown& breakdown, double heightPx) {
        svg.label({0, topPx, leftPx, heightPx}, title, Align::Left);
        drawCauses(svg, {leftPx, topPx, kPictureWidthPx - leftPx, heightPx}, breakdown);
        topPx += heightPx + 2;
    };
    drawRow(fmt::format("Mean of {} GPUs", analysis.devices.size()), analysis.focus.breakdown, kMeanPx);
    if (hasSeveral) {
        topPx += 6;
        for (const bottlenecks::DeviceTime& device : table::topRows(analysis.devices, kMostBars)) {
            drawRow(bottlenecks::deviceTitle(catalog, device.track), device.focusBreakdown, kChartRowPx);
        }
    }
    svg.write(out, topPx, "Where the time went");
    std::vector<LegendEntry> legend;
    const Breakdown parts = bottlenecks::recordedPartOf(analysis.focus.breakdown);
    for (std::size_t number = 0; number < parts.size(); ++number) {
        if (const auto cause = static_cast<Cause>(number); parts[number] > 0) {
            legend.push_back({cssColour(termsOf(cause).colour),
                              fmt::format("{} {} ({})", labelOf(cause), formatDuration(parts[number]),
                                          formatShare(shareOf(parts[number], analysis.focus.recordedNs())))});
        }
    }
    writeLegend(out, legend);
    table::TextPage(out, ReportFormat::Html)
        .more(analysis.devices.size() - std::min(analysis.devices.size(), kMostBars), 0);
}

void writeIterationChart(std::ostream& out, const bottlenecks::IterationTimes& iterations,
                         const std::optional<Iteration>& marked) {
    constexpr std::size_t kMostColumns = 300;
    constexpr double kLeftPx = 70;
    constexpr double kBottomPx = 130;
    constexpr double kPlotPx = 120;
    constexpr double kWidestColumnPx = 60;
    // One slow start must not flatten all the others.
    constexpr std::int64_t kMostTimesMedian = 4;
    const std::vector<Iteration> shown = longestOfEachFew(iterations.listed, kMostColumns);
    const std::int64_t longestNs = longestOfEachFew(shown, 1).front().span.durationNs();
    const std::int64_t topNs = std::max<std::int64_t>(
        longestNs / kMostTimesMedian > iterations.medianNs ? iterations.medianNs * kMostTimesMedian : longestNs, 1);
    const double pitchPx = std::min((kPictureWidthPx - kLeftPx) / static_cast<double>(shown.size()), kWidestColumnPx);
    const double widthPx = pitchPx * static_cast<double>(shown.size());
    const auto heightOf = [topNs](std::int64_t ns) { return std::min(shareOf(ns, topNs), 1.0) * kPlotPx; };
    Svg svg;
    for (const Tick& tick : rulerOf({0, topNs}, static_cast<double>(topNs) / 5).ticks) {
        if (!tick.label.empty()) {
            const double levelPx = kBottomPx - heightOf(tick.ns);
            svg.fill({kLeftPx, levelPx, widthPx, 1}, kLineColour);
            svg.label({0, levelPx - 7, kLeftPx - 6, 14}, tick.label, Align::Right, kFaintColour);
        }
    }
    std::set<Iteration::Kind> kinds;
    double leftPx = kLeftPx;
    double labelledToPx = 0;
    for (const Iteration& each : shown) {
        constexpr double kNumberPx = 58;
        const double heightPx = std::max(heightOf(each.span.durationNs()), 1.0);
        const bool isMarked = marked && marked->number == each.number;
        svg.fill({leftPx + pitchPx * 0.1, kBottomPx - heightPx, pitchPx * 0.8, heightPx},
                 isMarked ? std::string(kTextColour) : legendOf(each.kind).colour,
                 fmt::format("Iteration {}: {}", formatCount(each.number + 1), formatDuration(each.span.durationNs())));
        const Box number{leftPx + (pitchPx - kNumberPx) / 2, kBottomPx + 2, kNumberPx, 14};
        if (number.leftPx >= labelledToPx && number.leftPx + kNumberPx / 4 * 3 <= kPictureWidthPx) {
            svg.label(number, formatCount(each.number + 1), Align::Centre, kFaintColour);
            labelledToPx = number.leftPx + kNumberPx;
        }
        kinds.insert(each.kind);
        leftPx += pitchPx;
    }
    svg.write(out, kBottomPx + 18, "The time of each iteration");
    std::vector<LegendEntry> legend;
    std::ranges::transform(kinds, std::back_inserter(legend), legendOf);
    if (marked && std::ranges::count(shown, marked->number, &Iteration::number) > 0) {
        legend.push_back({std::string(kTextColour), "Shown in the timeline above"});
    }
    writeLegend(out, legend);
    table::TextPage page(out, ReportFormat::Html);
    if (std::ssize(shown) < iterations.count) {
        page.line(fmt::format("Each column is the longest of about {}.",
                              counted((iterations.count + std::ssize(shown) - 1) / std::ssize(shown), "iteration")));
    }
    if (topNs < longestNs) {
        page.line(fmt::format("Columns are cut off at {}. The longest iteration takes {}.", formatDuration(topNs),
                              formatDuration(longestNs)));
    }
}

void writeTreeChart(std::ostream& out, const Catalog& catalog, const operators::WorkTree& tree) {
    TreeChart(catalog, tree).write(out);
}

void writeWaterfallChart(std::ostream& out, const Comparison& comparison) {
    const Waterfall& waterfall = comparison.waterfall;
    constexpr double kNamesPx = 390;
    constexpr double kFiguresPx = 80;
    constexpr double kLeftPx = kNamesPx + kFiguresPx + 10;
    std::int64_t levelNs = waterfall.endsNs[kBase];
    std::int64_t lowestNs = 0;
    std::int64_t highestNs = std::max(levelNs, waterfall.endsNs[kNext]);
    for (const WaterfallStep& step : waterfall.steps) {
        levelNs += step.deltaNs;
        lowestNs = std::min(lowestNs, levelNs);
        highestNs = std::max(highestNs, levelNs);
    }
    const auto pxOf = [&](std::int64_t ns) {
        return kLeftPx + shareOf(ns - lowestNs, highestNs - lowestNs) * (kPictureWidthPx - kLeftPx - 1);
    };
    Svg svg;
    double topPx = 0;
    const auto drawRow = [&](const std::string& name, const std::string& figure, std::int64_t fromNs, std::int64_t toNs,
                             std::string_view colour) {
        svg.fill({0, topPx, kPictureWidthPx, kChartRowPx}, kBandColour, name);
        svg.label({6, topPx, kNamesPx, kChartRowPx}, name, Align::Left);
        svg.label({kNamesPx, topPx, kFiguresPx, kChartRowPx}, figure, Align::Right, colour);
        const auto [leftPx, rightPx] = std::minmax({pxOf(fromNs), pxOf(toNs)});
        svg.fill({leftPx, topPx + 3, std::max(rightPx - leftPx, 1.0), kChartRowPx - 6}, colour);
        topPx += kChartPitchPx;
    };
    levelNs = waterfall.endsNs[kBase];
    drawRow("Base", formatDuration(levelNs), 0, levelNs, kTextColour);
    for (const WaterfallStep& step : waterfall.steps) {
        const std::string_view colour = step.deltaNs > 0 ? kWorseColour : kBetterColour;
        drawRow(step.label, formatDelta(static_cast<double>(step.deltaNs)), levelNs, levelNs + step.deltaNs,
                comparison.isReal(step) ? colour : kFaintColour);
        levelNs += step.deltaNs;
    }
    drawRow("New", formatDuration(waterfall.endsNs[kNext]), 0, waterfall.endsNs[kNext], kTextColour);
    svg.write(out, topPx, "The steps from the base's time to the new one");
    writeLegend(out, std::to_array<LegendEntry>(
                         {{std::string(kBetterColour), "Less time"},
                          {std::string(kWorseColour), "More time"},
                          {std::string(kFaintColour), "Within the noise, or the sum of the other rows"}}));
}

} // namespace wg::page
