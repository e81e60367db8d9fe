#pragma once

#include <QWidget>

#include <cstdint>
#include <optional>
#include <vector>

class QActionGroup;
class QStackedWidget;
class QTabBar;
class QToolBar;
class QToolButton;

namespace wg::ui {

enum class PanelId : std::uint8_t {
    Timeline,
    Findings,
    Problems,
    Properties,
    CriticalPath,
    Tree,
    Host,
    Kernel,
    Source,
    Memory,
    Ranks,
    Summary,
    Events,
    Sql,
    Console
};

struct PanelPage {
    PanelId panel{};
    QString title;
    QWidget* content = nullptr;
    /// Panels that answer one question share a tab of this name. Empty for a tab of its own.
    QString group;
    /// Without any, it is listed only while it is in front.
    bool hasContent = true;
    /// Shown beside the tabs while it is in front.
    QList<QAction*> tools;
};

/// Panels that take turns in one part of the window, under a bar of tabs.
class PanelPane : public QWidget {
    Q_OBJECT

public:
    /// What the last button of the bar does.
    enum class Ending : std::uint8_t { None, Close, Fold };

    PanelPane(const QString& name, Ending ending);

    void add(PanelPage page);
    [[nodiscard]] bool has(PanelId panel) const;
    void setHasContent(PanelId panel, bool hasContent);
    void setTitle(PanelId panel, const QString& title);
    /// Empty while it has no panels.
    [[nodiscard]] std::optional<PanelId> front() const;
    void bringToFront(PanelId panel);
    /// Leaves only the bar.
    void setFolded(bool isFolded);
    void setFillsWindow(bool fills);
    /// For the timeline, which has a bar of its own.
    void hideBar() { m_bar->hide(); }

Q_SIGNALS:
    void chosen(wg::ui::PanelId panel);
    void fillToggled();
    void endingClicked();

private:
    struct Entry {
        PanelPage page;
        int tab = 0;
        QAction* choice = nullptr;
    };

    Entry& entryOf(PanelId panel);
    [[nodiscard]] bool isListed(const Entry& entry) const;
    void chooseTab(int tab);
    void refresh();

    Ending m_ending;
    QWidget* m_bar;
    QTabBar* m_tabs;
    QToolBar* m_choices;
    QActionGroup* m_choiceGroup;
    QToolBar* m_tools;
    QToolButton* m_fill;
    QToolButton* m_end;
    QStackedWidget* m_contents;
    std::vector<Entry> m_entries;
    /// By tab: the panel that was last in front there.
    std::vector<PanelId> m_latest;
};

} // namespace wg::ui
