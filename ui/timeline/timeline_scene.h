#pragma once

#include "ui/timeline/bar_colours.h"
#include "ui/timeline/row_layout.h"
#include "ui/timeline/tile_cache.h"

#include <QFont>
#include <QRectF>

namespace wg::ui {

/// What lies under a point of the timeline.
struct Hit {
    LaneId lane;
    Bar bar;
    /// More than one where the pixel sums several events; `bar` is then the longest.
    std::uint32_t events = 0;
    float busyShare = 0;
};

QFont timelineFont();

/// The state of one timeline, and its geometry in the widget's logical pixels. Painters and input handlers share it.
class TimelineScene : public QObject {
    Q_OBJECT

public:
    TimelineScene(Document& document, const QFont& font);

    [[nodiscard]] Document& document() const { return m_document; }
    [[nodiscard]] const QFont& font() const { return m_font; }
    [[nodiscard]] const Viewport& viewport() const { return m_viewport; }
    [[nodiscard]] const RowLayout& rows() const { return m_rows; }
    /// Beside the ruler, to tell timelines apart.
    [[nodiscard]] const QString& caption() const { return m_caption; }
    void setCaption(const QString& caption) { m_caption = caption; }
    TileCache& tiles() { return m_tiles; }
    BarColours& colours() { return m_colours; }

    void resize(QSize size, double pixelRatio);
    void setHeaderWidth(int widthPx);
    [[nodiscard]] QSize size() const { return m_size; }
    [[nodiscard]] double pixelRatio() const { return m_pixelRatio; }
    /// Right of the row titles and below the ruler.
    [[nodiscard]] QRect plot() const;
    [[nodiscard]] int lineHeightPx() const { return m_lineHeightPx; }
    [[nodiscard]] double xOf(std::int64_t ns) const { return plot().left() + m_viewport.columnOf(ns) / m_pixelRatio; }
    [[nodiscard]] std::int64_t nsAt(double x) const { return m_viewport.nsAt((x - plot().left()) * m_pixelRatio); }
    [[nodiscard]] std::optional<PlacedRow> rowAt(QPointF point) const;
    /// Of a bar in a placed row; never narrower than a pixel.
    [[nodiscard]] QRectF boxOf(const PlacedRow& row, std::uint32_t lane, TimeSpan span) const;
    std::optional<Hit> hit(QPointF point);
    /// Of an event's places, the one to point at: the best that is in view, else the best that is listed.
    [[nodiscard]] std::optional<Placement> bestPlace(std::span<const Placement> places) const;

    /// Of the selected event, at its best place.
    [[nodiscard]] std::optional<TimeSpan> selectedSpan() const;

    /// Whether anything but `openOn` has changed the time in view.
    [[nodiscard]] bool isMoved() const { return m_isMoved; }
    /// Like `frame`, but as the view that the timeline starts with: there is nothing to undo.
    void openOn(TimeSpan span);
    /// Zooms and jumps can be undone; a burst of wheel steps counts as one.
    void zoom(double factor, double aboutX);
    void show(TimeSpan span);
    /// With a margin around it.
    void frame(TimeSpan span);
    void pan(double distancePx);
    void centreOn(std::int64_t ns);
    void setBounds(TimeSpan bounds) { m_viewport.setBounds(bounds); }
    /// Shows what another session's timeline shows, `shiftNs` later.
    void follow(const TimelineScene& leader, std::int64_t shiftNs);
    /// To a view that it had before.
    void returnTo(const Viewport& view, int scrollPx);
    void undoZoom();
    void redoZoom();
    /// Moves as little as it takes for an event to be seen well at one of these places.
    void reveal(std::span<const Placement> places);

    /// Applies `edit(RowLayout&)` and repaints.
    template <typename Edit>
    void editRows(Edit edit) {
        edit(m_rows);
        Q_EMIT changed();
    }
    /// The row that keys act on.
    [[nodiscard]] std::optional<std::size_t> currentNode() const { return m_currentNode; }
    void setCurrentNode(std::optional<std::size_t> node);
    void scrollToLane(std::size_t node, std::uint32_t lane);
    void setColourBy(ColourBy mode);

Q_SIGNALS:
    void changed();

private:
    [[nodiscard]] int headerWidthPx() const;
    void remember(bool isPartOfBurst);
    void travel(std::vector<Viewport>& from, std::vector<Viewport>& to);
    void followSelection();
    /// Brings its rank into view, or where there are few, its GPU or its row. Other ranks are folded.
    void revealTrack(TrackId id, bool unfolds);

    Document& m_document;
    QFont m_font;
    QString m_caption;
    int m_lineHeightPx;
    QSize m_size;
    double m_pixelRatio = 1;
    int m_digitWidthPx;
    std::optional<int> m_draggedHeaderPx;
    Viewport m_viewport;
    bool m_isMoved = false;
    std::vector<Viewport> m_earlierViews;
    std::vector<Viewport> m_laterViews;
    std::chrono::steady_clock::time_point m_burstEnd;
    RowLayout m_rows;
    std::optional<std::size_t> m_currentNode;
    BarColours m_colours;
    TileCache m_tiles;
};

} // namespace wg::ui
