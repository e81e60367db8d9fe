#pragma once

#include "ui/shell/panel_pane.h"

#include <QSplitter>

#include <array>

namespace wg::ui {

/// Where a session's panels stand. What is wrong is on the left, over the details of the selection. The timeline is on
/// the right, over the panels that look closer. So selecting something never moves the timeline.
class PanelLayout : public QSplitter {
    Q_OBJECT

public:
    enum class Area : std::uint8_t { Side, Details, Centre, Lower };

    /// What the user sees, without the sizes.
    struct State {
        std::optional<PanelId> side;
        std::optional<PanelId> lower;
        std::optional<Area> filling;
        bool isSideClosed = false;
        bool isLowerFolded = false;
        bool isLowerInUse = false;

        bool operator==(const State&) const = default;
    };

    PanelLayout();

    [[nodiscard]] PanelPane& pane(Area area) const { return *m_panes.at(static_cast<std::size_t>(area)); }
    [[nodiscard]] Area areaOf(PanelId panel) const;

    /// Brings it into sight, and leaves the keyboard and the sizes as they are.
    void uncover(PanelId panel);
    /// Also gives it the keyboard, and room to work in.
    void open(PanelId panel);
    void setDetailsShown(bool areShown);

    /// The panel that fills the window, if any.
    [[nodiscard]] std::optional<PanelId> filling() const;
    /// Empty brings the others back.
    void fill(std::optional<Area> area);
    /// For the pane that has the keyboard.
    void toggleFilling();

    [[nodiscard]] State state() const;
    void restore(const State& state);
    /// Also forgets the sizes that the user dragged.
    void reset(const State& state);

Q_SIGNALS:
    /// Another panel came into sight.
    void navigated();

protected:
    void showEvent(QShowEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    void end(Area area);
    void keepShareOf(QSplitter& splitter, const QString& key);
    void arrange();
    void divide();

    QSplitter* m_left;
    QSplitter* m_right;
    std::array<PanelPane*, 4> m_panes;
    std::optional<Area> m_filling;
    bool m_isSideClosed = false;
    bool m_areDetailsShown = false;
    bool m_isLowerFolded = false;
    /// The lower pane starts low, to leave the timeline its room.
    bool m_isLowerInUse = false;
};

} // namespace wg::ui
