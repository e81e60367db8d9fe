#pragma once

#include <QWidget>

namespace wg::ui {

/// Labelled percentages, as bars on one scale.
class BarList : public QWidget {
    Q_OBJECT

public:
    struct Bar {
        QString title;
        /// From 0 to 100.
        double percent = 0;
        QString tooltip;
        /// Drawn faint, as part of the bar above it.
        bool isDetail = false;
    };

    explicit BarList(const QString& name);
    void setBars(std::vector<Bar> bars);

protected:
    void paintEvent(QPaintEvent* event) override;
    bool event(QEvent* event) override;

private:
    [[nodiscard]] int rowHeightPx() const { return fontMetrics().height() + 4; }

    std::vector<Bar> m_bars;
};

} // namespace wg::ui
