#pragma once

#include "ui/timeline/timeline_view.h"

#include <QMenu>

namespace wg::ui {

/// Names moments and measured ranges, and leads back to them.
class BookmarkMenu : public QMenu {
    Q_OBJECT

public:
    explicit BookmarkMenu(TimelineView& view);

private:
    /// The one whose span is the selected range.
    [[nodiscard]] std::optional<Bookmark> current() const;
    void askForName(const std::optional<Bookmark>& old);
    void step(Direction direction);
    void refresh();

    TimelineView& m_view;
    Document& m_document;
    QAction* m_remove;
    QList<QAction*> m_entries;
};

} // namespace wg::ui
