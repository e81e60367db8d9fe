#pragma once

#include "ui/timeline/timeline_view.h"

#include <QMenu>
#include <QToolBar>

namespace wg::ui {

/// Everything that can be done to a timeline, with its keys. Menus, the tool bar and the key sheet all show these.
class TimelineActions : public QObject {
    Q_OBJECT

public:
    /// In a comparison there are two timelines, so each takes keys only while it has the focus.
    enum class Place : std::uint8_t { Session, Comparison };

    explicit TimelineActions(TimelineView& view, Place place = Place::Session);

    /// Each a menu of its own.
    [[nodiscard]] const std::vector<QMenu*>& groups() const { return m_groups; }
    [[nodiscard]] QMenu& selectMenu() const { return *m_selectMenu; }
    void fill(QToolBar& bar) const;
    [[nodiscard]] QList<QAction*> zoomActions() const { return m_toolActions.first(2); }

Q_SIGNALS:
    void openingViewRequested();

private:
    /// Keys that tables and lists need work only while the timeline has the focus.
    QAction* add(const QString& text, const QList<QKeySequence>& keys, const std::function<void()>& act,
                 Qt::ShortcutContext context = Qt::WindowShortcut);
    void beginGroup(const QString& title);
    void addViewActions();
    void addIterationActions();
    void addSelectionActions();
    void addRowActions();
    void addColourActions();
    void showMenu(QPoint globalPosition);

    void fit();
    void step(Direction direction);
    void followLaunch(bool towardsGpu);
    void setRangeEdge(bool isStart);
    void clear();
    void moveRow(int steps);
    void editCurrentRow(const std::function<void(RowLayout&, std::size_t)>& edit);
    void saveImage();
    [[nodiscard]] QPixmap picture() const;

    TimelineView& m_view;
    Place m_place;
    TimelineScene& m_scene;
    Document& m_document;
    std::vector<QMenu*> m_groups;
    QList<QAction*> m_toolActions;
    QList<QAction*> m_menuActions;
    QMenu* m_selectMenu = nullptr;
    QMenu* m_colourMenu = nullptr;
};

} // namespace wg::ui
