#include "core/output/page/timeline_picture.h"

#include "core/analysis/bottlenecks/wording.h"
#include "core/base/text.h"
#include "core/model/span_set.h"
#include "core/output/page/picture_rows.h"
#include "core/output/page/svg.h"
#include "core/output/table/text_page.h"
#include "core/timeline/idle_columns.h"
#include "core/timeline/ruler.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <vector>

namespace wg::page {
namespace {

using bottlenecks::Cause;

constexpr double kRowTitlesPx = 144;
constexpr double kLanePx = 16;
constexpr double kLanePitchPx = kLanePx + 2;
constexpr double kStripPitchPx = 14;
constexpr std::size_t kMarkedFindings = 3;
/// A narrower bar is too small to point at.
constexpr int kLeastTooltipPx = 10;

/// Boxes by colour. One that continues the box before it only widens that.
class PixelRuns {
public:
    void add(Argb colour, Box box) {
        std::vector<Box>& boxes = m_boxes[colour];
        if (!boxes.empty() && boxes.back().leftPx + boxes.back().widthPx == box.leftPx &&
            boxes.back().heightPx == box.heightPx) {
            boxes.back().widthPx += box.widthPx;
        } else {
            boxes.push_back(box);
        }
    }
    void drawOn(Svg& svg) const {
        for (const auto& [colour, boxes] : m_boxes) {
            svg.fillAll(boxes, cssColour(colour));
        }
    }

private:
    std::map<Argb, std::vector<Box>> m_boxes;
};

Viewport viewportOf(const Session& session, const TimelineView& view) {
    const TimeSpan scale{view.span.startNs, view.span.startNs + view.scaleNs};
    Viewport viewport(std::max(session.index.wallNs, scale.endNs), kPictureWidthPx - static_cast<int>(kRowTitlesPx));
    viewport.show(scale);
    return viewport;
}

class TimelinePicture {
public:
    TimelinePicture(SessionReader& reader, const TimelineView& view)
        : m_session(reader.session()), m_view(view), m_viewport(viewportOf(m_session, view)),
          m_rows(pictureRowsOf(reader, view.analysis, m_viewport, view.span)),
          m_firstPx(std::max(m_viewport.columnOf(view.span.startNs), 0)),
          m_endPx(std::min(m_viewport.columnOf(view.span.endNs), m_viewport.widthPx())) {}

    void write(std::ostream& out) {
        drawRuler();
        drawFindings();
        std::ranges::for_each(m_rows.groups, [this](const PictureGroup& group) { drawGroup(group); });
        m_svg.write(out, m_topPx, "Timeline");
        std::vector<LegendEntry> legend;
        legend.reserve(m_causes.size());
        for (const Cause cause : m_causes) {
            legend.push_back({cssColour(termsOf(cause).colour), labelOf(cause)});
        }
        writeLegend(out, legend);
        if (const std::string omissions = describeOmissions(); !omissions.empty()) {
            table::TextPage(out, ReportFormat::Html).line(omissions);
        }
    }

private:
    [[nodiscard]] Box boxOf(int leftPx, int rightPx) const {
        return {kRowTitlesPx + leftPx, m_topPx, static_cast<double>(rightPx - leftPx), kLanePx};
    }

    /// As high as the pixel is filled, but never too low to see.
    [[nodiscard]] Box columnAt(int px, double share) const {
        const double heightPx = std::max(std::round(share * kLanePx), 3.0);
        return {kRowTitlesPx + px, m_topPx + kLanePx - heightPx, 1, heightPx};
    }

    void drawRowTitle(std::string_view title, double heightPx = kLanePx) {
        m_svg.label({6, m_topPx, kRowTitlesPx - 4, heightPx}, title, Align::Left, kFaintColour);
    }

    void drawRuler() {
        constexpr double kLabelPx = 70;
        for (const Tick& tick : rulerOf({0, m_view.scaleNs}, m_viewport.nsPerPx() * kLabelPx).ticks) {
            const double leftPx = kRowTitlesPx + m_viewport.columnOf(m_view.span.startNs + tick.ns);
            const double heightPx = tick.label.empty() ? 3 : kLanePx;
            m_svg.fill({leftPx, kLanePx - heightPx, 1, heightPx}, kLineColour);
            if (leftPx + kLabelPx * 0.7 < kPictureWidthPx) {
                m_svg.label({leftPx + 4, 0, kLabelPx - 4, 13}, tick.label, Align::Left, kFaintColour);
            }
        }
        m_topPx = kLanePitchPx + 2;
    }

    /// It takes no room if none of the spans is in view.
    void drawStrip(std::string_view title, std::span<const TimeSpan> spans, std::string_view colour) {
        std::vector<Box> boxes;
        const std::vector<bool> isTouched = touchedColumns(spans, m_viewport);
        const auto end = isTouched.begin() + m_endPx;
        for (auto run = std::find(isTouched.begin() + m_firstPx, end, true); run != end;) {
            const auto runEnd = std::find(run, end, false);
            boxes.push_back({kRowTitlesPx + static_cast<double>(run - isTouched.begin()), m_topPx + 4,
                             static_cast<double>(runEnd - run), 6});
            run = std::find(runEnd, end, true);
        }
        if (boxes.empty()) {
            return;
        }
        drawRowTitle(title, kStripPitchPx);
        m_svg.fillAll(boxes, colour);
        m_topPx += kStripPitchPx;
    }

    void drawFindings() {
        if (m_view.analysis == nullptr) {
            return;
        }
        for (int number = 0; const Finding& finding : table::topRows(m_view.analysis->findings, kMarkedFindings)) {
            drawStrip(fmt::format("Finding {}", ++number), finding.spans, kBetterColour);
        }
    }

    void drawGroup(const PictureGroup& group) {
        m_topPx += 3;
        m_svg.fill({0, m_topPx, kPictureWidthPx, kLanePx}, kBandColour);
        m_svg.label({6, m_topPx, kPictureWidthPx - 12, kLanePx}, group.title, Align::Left);
        m_topPx += kLanePitchPx;
        if (!group.idle.empty()) {
            drawIdleRow(group.idle);
        } else if (group.isGpu) {
            std::vector<TimeSpan> untraced;
            for (const UntracedSpan& each : m_session.untracedOf(m_session.catalog.track(group.track).process)) {
                untraced.push_back(each.span);
            }
            drawStrip("Not recorded", SpanSet::of(std::move(untraced)).spans(), kFaintColour);
        }
        for (const PictureRow& row : group.rows) {
            drawRowTitle(row.title + (row.hiddenLanes > 0 ? " *" : ""));
            m_hidesLanes = m_hidesLanes || row.hiddenLanes > 0;
            std::ranges::for_each(row.lanes, [this](const PictureLane& lane) { drawLane(lane); });
        }
    }

    void drawIdleRow(std::span<const IdleColumn> columns) {
        const auto columnOf = [&](int px) -> const IdleColumn& { return columns[static_cast<std::size_t>(px)]; };
        PixelRuns runs;
        for (int px = m_firstPx, endPx = px; px < m_endPx; px = endPx) {
            const bottlenecks::Gap* gap = columnOf(px).gap;
            while (endPx < m_endPx && columnOf(endPx).gap == gap) {
                ++endPx;
            }
            if (gap == nullptr) {
                continue;
            }
            m_causes.insert(gap->cause);
            const Argb colour = termsOf(gap->cause).colour;
            if (endPx - px >= kLeastTooltipPx && !gap->isSeveral) {
                const std::string place = gap->name ? titleOf(*m_view.analysis, m_session.catalog, gap->name) : "";
                m_svg.bar(boxOf(px, endPx), colour, place.empty() ? termsOf(gap->cause).title : place,
                          fmt::format("{}, for {}{}{}", labelOf(gap->cause), formatDuration(gap->idleNs),
                                      place.empty() ? "" : ", during ", place));
                continue;
            }
            for (int each = px; each < endPx; ++each) {
                runs.add(colour, columnAt(each, columnOf(each).idleShare));
            }
        }
        runs.drawOn(m_svg);
        drawRowTitle("Why idle");
        m_topPx += kLanePitchPx;
    }

    void drawLane(const PictureLane& lane) {
        PixelRuns runs;
        for (const PictureBar& each : lane.bars) {
            const Name& name = m_session.catalog.name(each.bar.name);
            if (each.rightPx - each.leftPx < kLeastTooltipPx) {
                runs.add(colourOf(name), boxOf(each.leftPx, each.rightPx));
                continue;
            }
            const std::string title = bottlenecks::titleOf(name);
            // A pixel of space tells it from a neighbour of the same colour.
            m_svg.bar(boxOf(each.leftPx, each.rightPx - 1), colourOf(name), title,
                      fmt::format("{}: {}", title, formatDuration(each.bar.span.durationNs())));
        }
        for (const CrowdedPixel& pixel : lane.pixels) {
            runs.add(colourOf(m_session.catalog.name(pixel.name)), columnAt(pixel.px, pixel.busyShare));
        }
        runs.drawOn(m_svg);
        m_topPx += kLanePitchPx;
    }

    [[nodiscard]] std::string describeOmissions() const {
        std::string text = m_hidesLanes ? "* This row has more nested or overlapping events than are drawn here. " : "";
        if (m_rows.hiddenGpus > 0) {
            text += fmt::format("Not drawn: {}. ", counted(static_cast<std::int64_t>(m_rows.hiddenGpus), "more GPU"));
        }
        return std::string(trimmed(text));
    }

    const Session& m_session;
    TimelineView m_view;
    Viewport m_viewport;
    PictureRows m_rows;
    /// The columns of the view's span.
    int m_firstPx;
    int m_endPx;
    Svg m_svg;
    /// Where the next row goes.
    double m_topPx = 0;
    std::set<Cause> m_causes;
    bool m_hidesLanes = false;
};

} // namespace

void writeTimelinePicture(std::ostream& out, SessionReader& reader, const TimelineView& view) {
    TimelinePicture(reader, view).write(out);
}

} // namespace wg::page
