#pragma once

#include "core/timeline/viewport.h"
#include "ui/preview/preview_lines.h"

#include <QCoreApplication>
#include <QPainter>

namespace wg::ui {

/// Paints one frame of the first picture. Wherever events may still be missing, the ground is hatched.
class PreviewPainter {
    Q_DECLARE_TR_FUNCTIONS(PreviewPainter)

public:
    /// `plot` lies right of the titles and below the ruler.
    PreviewPainter(QPainter& painter, const PreviewPicture& picture, const Viewport& viewport, const QRect& plot);

    void paint(std::span<const PreviewLine> lines, int scrollPx);

private:
    [[nodiscard]] int xOf(std::int64_t ns) const { return m_plot.left() + m_viewport.columnOf(ns); }
    void paintUnread(const QRect& area);
    void paintTitle(const PreviewLine& line, const QRect& box);
    void paintCells(const PreviewLine& line, const QRect& box);
    void paintLabel(const PreviewCell& cell, const QRect& bar);

    QPainter& m_painter;
    const PreviewPicture& m_picture;
    const Viewport& m_viewport;
    QRect m_plot;
    /// By name.
    std::vector<QColor> m_colours;
};

/// Empty if the preview had no room for it.
QString labelOf(const Name& name);

} // namespace wg::ui
