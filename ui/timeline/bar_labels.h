#pragma once

#include "core/storage/tables/catalog.h"

#include <QCache>
#include <QFont>
#include <QGlyphRun>
#include <QPainter>

namespace wg::ui {

/// Draws the names on bars. A frame can hold thousands, so each name is shaped once and all are drawn together.
class BarLabels {
public:
    BarLabels(const Catalog& catalog, const QFont& font);

    /// Centres the longest form of the name that fits in `box`. If none does, the shortest loses its middle, since
    /// kernels often differ only at their ends.
    void add(NameId name, const QRectF& box, QRgb colour);
    /// Draws and forgets what was added.
    void flush(QPainter& painter);

private:
    struct Shaped {
        QString text;
        /// Empty for text that needs another font or a direction; that takes Qt's slower path.
        QList<quint32> glyphs;
        /// Where each glyph starts, and lastly the width.
        std::vector<double> offsetsPx;
    };
    struct Run {
        QList<quint32> glyphs;
        QList<QPointF> positions;
        std::vector<std::pair<QRectF, QString>> otherTexts;
    };

    [[nodiscard]] Shaped shape(const QString& text) const;
    static void append(Run& run, const Shaped& shaped, qsizetype from, qsizetype to, QPointF& pen);

    const Catalog& m_catalog;
    QFont m_font;
    QRawFont m_rawFont;
    Shaped m_ellipsis;
    /// The forms of each name, the longest first.
    QCache<std::size_t, std::vector<Shaped>> m_shaped;
    std::map<QRgb, Run> m_runs;
};

} // namespace wg::ui
