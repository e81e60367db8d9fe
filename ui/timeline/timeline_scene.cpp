#include "ui/timeline/timeline_scene.h"

#include <QApplication>
#include <QFontMetrics>

namespace wg::ui {
namespace {

constexpr int kHitSlackPx = 3;
constexpr int kNarrowestHeaderPx = 80;
constexpr std::size_t kRememberedViews = 200;
constexpr std::chrono::milliseconds kPauseAfterBurst{500};
/// An event narrower than this is zoomed to when it is revealed.
constexpr double kWellSeenPx = 4;
constexpr std::int64_t kRevealedShareOfView = 12;

TimeSpan withMargin(TimeSpan span) {
    const std::int64_t marginNs = span.durationNs() / 50;
    return {span.startNs - marginNs, span.endNs + marginNs};
}

} // namespace

QFont timelineFont() {
    QFont font = QApplication::font();
    font.setPointSizeF(font.pointSizeF() * 0.92);
    return font;
}

TimelineScene::TimelineScene(Document& document, const QFont& font)
    : m_document(document), m_font(font), m_lineHeightPx(QFontMetrics(font).height() + 6),
      m_digitWidthPx(QFontMetrics(font).horizontalAdvance('0')), m_viewport(document.session().index.wallNs, 1000),
      m_rows(document.session(), m_lineHeightPx, document.explainer() != nullptr), m_colours(document),
      m_tiles(document) {
    openOn(mainGpuSpan(document.session().index));
    connect(&m_tiles, &TileCache::arrived, this, &TimelineScene::changed);
    connect(&document, &Document::analysisChanged, this, &TimelineScene::changed);
    connect(&document, &Document::jobRead, this, &TimelineScene::changed);
    connect(&document, &Document::rankRevealRequested, this, &TimelineScene::revealTrack);
    connect(&document, &Document::highlightChanged, this, &TimelineScene::changed);
    connect(&document, &Document::selectionChanged, this, &TimelineScene::followSelection);
    connect(&document, &Document::revealRequested, this, [this] { reveal(m_document.selection()->places); });
    connect(&document, &Document::rangeRevealRequested, this,
            [this](TimeSpan range) { range.durationNs() > 0 ? frame(range) : centreOn(range.startNs); });
}

int TimelineScene::headerWidthPx() const {
    // A wide screen has room for more of each kernel's name.
    return m_draggedHeaderPx.value_or(std::clamp(m_size.width() / 6, m_digitWidthPx * 34, m_digitWidthPx * 70));
}

QRect TimelineScene::plot() const {
    const int leftPx = std::min(headerWidthPx(), m_size.width() / 2);
    const int topPx = m_lineHeightPx + 3;
    return {leftPx, topPx, m_size.width() - leftPx, m_size.height() - topPx};
}

void TimelineScene::resize(QSize size, double pixelRatio) {
    m_size = size;
    m_pixelRatio = pixelRatio;
    // The painter starts the plot at a whole device pixel, and the picture ends at one.
    const int widthPx = qRound(size.width() * pixelRatio) - qRound(plot().left() * pixelRatio);
    if (widthPx != m_viewport.widthPx()) {
        m_viewport.resize(widthPx);
    }
    m_rows.setViewHeight(plot().height());
    m_rows.scrollTo(m_rows.scrollPx());
    Q_EMIT changed();
}

void TimelineScene::setHeaderWidth(int widthPx) {
    m_draggedHeaderPx = std::max(widthPx, kNarrowestHeaderPx);
    resize(m_size, m_pixelRatio);
}

std::optional<PlacedRow> TimelineScene::rowAt(QPointF point) const {
    return point.y() < plot().top() ? std::nullopt : m_rows.rowAt(static_cast<int>(point.y()) - plot().top());
}

QRectF TimelineScene::boxOf(const PlacedRow& row, std::uint32_t lane, TimeSpan span) const {
    const double left = xOf(span.startNs);
    const int topPx = row.lanes == 0 ? row.topPx : row.laneTopPx(row.nearestLane(lane));
    return {left, static_cast<double>(plot().top() + topPx), std::max(xOf(span.endNs) - left, 1.0),
            static_cast<double>(row.laneHeightPx - 1)};
}

std::optional<Hit> TimelineScene::hit(QPointF point) {
    const std::optional<PlacedRow> row = rowAt(point);
    if (!row || row->lanes == 0 || point.x() < plot().left()) {
        return std::nullopt;
    }
    const int number = (static_cast<int>(point.y()) - plot().top() - row->laneTopPx(0)) / row->laneHeightPx;
    const LaneId lane{*m_rows.nodes()[row->node].row,
                      row->nearestLane(static_cast<std::uint32_t>(std::max(number, 0)))};
    LaneRaster raster;
    m_tiles.rasterise(lane, m_viewport, raster);
    const std::optional<PixelColumn> column =
        raster.hit(static_cast<int>((point.x() - plot().left()) * m_pixelRatio), qRound(kHitSlackPx * m_pixelRatio));
    return column ? std::optional(Hit{lane, *column->bar, column->starts, column->fill}) : std::nullopt;
}

std::optional<Placement> TimelineScene::bestPlace(std::span<const Placement> places) const {
    const auto merit = [this](const Placement& place) {
        const LaneId lane = place.lane;
        const std::size_t node = m_rows.nodeOf(lane.row);
        const std::optional<PlacedRow> row = m_rows.place(node);
        const bool isDrawn = row && row->node == node && row->draws(lane.lane);
        const bool isInView =
            isDrawn && row->laneTopPx(lane.lane) >= 0 && row->laneTopPx(lane.lane + 1) <= plot().height();
        const RowKind kind = m_document.session().index.row(lane.row).kind;
        return std::tuple(isInView, isDrawn, node == m_currentNode, kind != RowKind::Kernel, kind == RowKind::Stream);
    };
    return places.empty() ? std::nullopt : std::optional(std::ranges::max(places, {}, merit));
}

std::optional<TimeSpan> TimelineScene::selectedSpan() const {
    const std::optional<EventDetails>& selection = m_document.selection();
    const std::optional<Placement> place = selection ? bestPlace(selection->places) : std::nullopt;
    return place ? std::optional(place->span) : std::nullopt;
}

void TimelineScene::remember(bool isPartOfBurst) {
    m_isMoved = true;
    const auto now = std::chrono::steady_clock::now();
    if ((!isPartOfBurst || now > m_burstEnd) && (m_earlierViews.empty() || m_earlierViews.back() != m_viewport)) {
        m_earlierViews.push_back(m_viewport);
    }
    if (m_earlierViews.size() > kRememberedViews) {
        m_earlierViews.erase(m_earlierViews.begin());
    }
    m_laterViews.clear();
    m_burstEnd = isPartOfBurst ? now + kPauseAfterBurst : now;
}

void TimelineScene::travel(std::vector<Viewport>& from, std::vector<Viewport>& to) {
    if (from.empty()) {
        return;
    }
    to.push_back(std::exchange(m_viewport, from.back()));
    from.pop_back();
    m_burstEnd = {};
    resize(m_size, m_pixelRatio);
}

void TimelineScene::returnTo(const Viewport& view, int scrollPx) {
    remember(false);
    m_viewport = view;
    m_rows.scrollTo(scrollPx);
    resize(m_size, m_pixelRatio);
}

void TimelineScene::undoZoom() {
    travel(m_earlierViews, m_laterViews);
}

void TimelineScene::redoZoom() {
    travel(m_laterViews, m_earlierViews);
}

void TimelineScene::zoom(double factor, double aboutX) {
    remember(true);
    m_viewport.zoom(factor, (aboutX - plot().left()) * m_pixelRatio);
    Q_EMIT changed();
}

void TimelineScene::show(TimeSpan span) {
    remember(false);
    m_viewport.show(span);
    Q_EMIT changed();
}

void TimelineScene::frame(TimeSpan span) {
    show(withMargin(span));
}

void TimelineScene::openOn(TimeSpan span) {
    m_viewport.show(withMargin(span));
    Q_EMIT changed();
}

void TimelineScene::pan(double distancePx) {
    m_isMoved = m_isMoved || distancePx != 0;
    m_viewport.pan(distancePx * m_pixelRatio);
    Q_EMIT changed();
}

void TimelineScene::centreOn(std::int64_t ns) {
    m_isMoved = true;
    m_viewport.centreOn(ns);
    Q_EMIT changed();
}

void TimelineScene::follow(const TimelineScene& leader, std::int64_t shiftNs) {
    setHeaderWidth(leader.headerWidthPx());
    m_viewport.follow(leader.m_viewport, shiftNs);
    Q_EMIT changed();
}

void TimelineScene::reveal(std::span<const Placement> places) {
    const std::optional<Placement> place = bestPlace(places);
    if (!place) {
        return;
    }
    const TimeSpan span = place->span;
    const TimeSpan view = m_viewport.span();
    const bool isTooSmall = span.durationNs() > 0 && span.durationNs() < view.durationNs() / kRevealedShareOfView &&
                            static_cast<double>(span.durationNs()) < kWellSeenPx * m_pixelRatio * m_viewport.nsPerPx();
    if (isTooSmall) {
        const std::int64_t marginNs = span.durationNs() * kRevealedShareOfView / 2;
        show({span.startNs - marginNs, span.endNs + marginNs});
    } else if (span.endNs < view.startNs || span.startNs >= view.endNs) {
        remember(false);
        centreOn(span.startNs + std::min(span.durationNs(), view.durationNs() / 2) / 2);
    }
    const std::size_t node = m_rows.nodeOf(place->lane.row);
    if (!m_rows.isPinned(node)) {
        m_rows.uncover(place->lane);
    }
    scrollToLane(node, place->lane.lane);
}

void TimelineScene::revealTrack(TrackId id, bool unfolds) {
    const Catalog& catalog = m_document.catalog();
    const std::vector<TreeNode>& nodes = m_rows.nodes();
    const auto found = std::ranges::find_if(nodes, [&](const TreeNode& node) { return node.row && node.track == id; });
    if (found == nodes.end()) {
        return;
    }
    auto top = static_cast<std::size_t>(found - nodes.begin());
    while (nodes[top].parent) {
        top = *nodes[top].parent;
    }
    m_rows.foldRanks(unfolds ? std::optional(top) : std::nullopt);
    if (nodes[top].kind != NodeKind::Rank && !catalog.track(id).device) {
        m_rows.uncover({*found->row, 0});
        // A stretch is about the whole rank, and a collective about its own row.
        if (!unfolds) {
            scrollToLane(static_cast<std::size_t>(found - nodes.begin()), 0);
            return;
        }
    }
    if (const std::optional<PlacedRow> row = m_rows.place(top); row && unfolds) {
        m_rows.scrollTo(m_rows.scrollPx() + row->topPx - m_rows.pinnedHeightPx());
    }
    scrollToLane(top, 0);
}

void TimelineScene::scrollToLane(std::size_t node, std::uint32_t lane) {
    if (const std::optional<PlacedRow> row = m_rows.place(node); row && !row->isPinned) {
        const int topPx = lane <= row->firstLane ? row->topPx : row->laneTopPx(lane);
        const int abovePx = std::min(topPx - m_rows.pinnedHeightPx(), 0);
        const int belowPx = std::max(topPx + m_lineHeightPx + 3 - plot().height(), 0);
        m_rows.scrollTo(m_rows.scrollPx() + abovePx + belowPx);
    }
    setCurrentNode(node);
}

void TimelineScene::setCurrentNode(std::optional<std::size_t> node) {
    m_currentNode = node;
    Q_EMIT changed();
}

void TimelineScene::followSelection() {
    const std::optional<EventDetails>& selection = m_document.selection();
    if (const std::optional<Placement> place = selection ? bestPlace(selection->places) : std::nullopt) {
        setCurrentNode(m_rows.nodeOf(place->lane.row));
    }
}

void TimelineScene::setColourBy(ColourBy mode) {
    m_colours.setMode(mode);
    Q_EMIT changed();
}

} // namespace wg::ui
