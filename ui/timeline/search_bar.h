#pragma once

#include "ui/timeline/timeline_view.h"

class QLabel;
class QLineEdit;
class QMenu;
class QToolBar;

namespace wg::ui {

/// Highlights the events whose names match, and steps through whatever is highlighted.
class SearchBar : public QObject {
    Q_OBJECT

public:
    /// Puts its controls into `bar` and its commands into `menu`.
    SearchBar(TimelineView& view, QToolBar& bar, QMenu& menu);

private:
    void search();
    void step(Direction direction);
    void onHighlightChanged();

    TimelineView& m_view;
    Document& m_document;
    QLineEdit* m_field;
    QAction* m_isRegex;
    QLabel* m_count;
    bool m_isSearching = false;
    bool m_isApplying = false;
    /// Enter came before the search had its answer.
    std::optional<Direction> m_pendingStep;
    ReaderQueue m_reader;
};

} // namespace wg::ui
