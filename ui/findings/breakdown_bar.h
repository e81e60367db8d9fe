#pragma once

#include "core/analysis/bottlenecks/analysis.h"

#include <QWidget>

namespace wg::ui {

/// The wall time as one bar of its causes, over a key to them.
class BreakdownBar : public QWidget {
    Q_OBJECT

public:
    BreakdownBar();

    /// `whole` is what the shares are of, such as "the steady state".
    void setBreakdown(const bottlenecks::Breakdown& breakdown, const QString& whole);

Q_SIGNALS:
    void causeChosen(wg::bottlenecks::Cause cause);

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    bool event(QEvent* event) override;

private:
    struct Part {
        bottlenecks::Cause cause{};
        QString label;
        QRectF bar;
        /// Empty for one that is too small for the key.
        QRectF key;
    };

    void arrange();
    [[nodiscard]] const Part* partAt(QPointF point) const;

    bottlenecks::Breakdown m_breakdown{};
    QString m_whole;
    std::vector<Part> m_parts;
};

} // namespace wg::ui
