#pragma once

#include "core/analysis/compare/comparison.h"
#include "ui/timeline/timeline_actions.h"

class QComboBox;

namespace wg::ui {

/// The first run of each side, one above the other. They zoom and pan together.
class LinkedTimelines : public QWidget {
    Q_OBJECT

public:
    explicit LinkedTimelines(const Comparison& comparison);

    /// Dims everything else in both.
    void highlight(const Match& match);
    /// Aligns them on its first occurrence in each, and goes there.
    void goTo(const Match& match);

Q_SIGNALS:
    void failed(const QString& message);

protected:
    void showEvent(QShowEvent* event) override;

private:
    struct Side {
        explicit Side(const SessionPtr& session);

        Document document;
        TimelineScene scene;
        TimelineView view;
        TimelineActions actions;
        /// As the other side last saw it.
        std::optional<Viewport> seen;
    };

    QToolBar* makeToolBar(const Comparison& comparison);
    /// Puts these two moments above each other. `leader` stays where it is.
    void align(Both<std::int64_t> ns, std::size_t leader);
    void alignOnChoice();
    void alignOnSelection();
    void lead(std::size_t leader);
    void fitGpuWork();

    Both<std::unique_ptr<Side>> m_sides;
    /// What is compared of each, on the GPU.
    Both<TimeSpan> m_compared;
    /// By entry of `m_choice`; the last is for events that the user picks.
    std::vector<Both<std::int64_t>> m_anchorsNs;
    QComboBox* m_choice;
    /// Added to the base's time to give the new side's.
    std::int64_t m_shiftNs = 0;
    bool m_isFollowing = false;
    bool m_isArranged = false;
};

} // namespace wg::ui
