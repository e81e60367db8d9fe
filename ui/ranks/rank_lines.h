#pragma once

#include "ui/ranks/rank_rows.h"

namespace wg::ui {

/// The calls of every rank within one stretch of time, for a job whose events have not been read.
class RankLines : public RankRows {
    Q_OBJECT

public:
    explicit RankLines(JobMapsPtr maps);

    [[nodiscard]] TimeSpan view() const { return m_view; }
    void showStretch(TimeSpan view);
    /// Null for none.
    void light(const collectives::Collective* collective);

Q_SIGNALS:
    /// The collective is null where the click hit none.
    void clicked(wg::collectives::RankIndex rank, const wg::collectives::Collective* collective);
    void activated();

protected:
    void paintHeading(QPainter& painter, const QRect& box) const override;
    void paintLine(QPainter& painter, const QRect& box, int number) const override;
    [[nodiscard]] QString tooltipAt(QPoint point) const override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;

private:
    [[nodiscard]] const collectives::Collective* collectiveAt(QPoint point) const;

    TimeSpan m_view;
    const collectives::Collective* m_lit = nullptr;
};

} // namespace wg::ui
