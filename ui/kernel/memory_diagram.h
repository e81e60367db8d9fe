#pragma once

#include "core/analysis/kernel/kernel_facts.h"

#include <QWidget>

namespace wg::ui {

/// The levels of memory from the kernel down, with the bytes that pass between them.
class MemoryDiagram : public QWidget {
    Q_OBJECT

public:
    MemoryDiagram();
    void setTraffic(const MemoryTraffic& traffic);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    /// A box, and the link below it.
    struct Level {
        QString title;
        QString note;
        MaybeReal upBytes;
        MaybeReal downBytes;
        /// Where only the sum of the two is known.
        MaybeReal bothBytes;
    };

    void paintLink(QPainter& painter, const QRectF& gap, const Level& level, double mostBytes) const;

    std::vector<Level> m_levels;
};

} // namespace wg::ui
