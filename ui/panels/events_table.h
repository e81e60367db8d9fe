#pragma once

#include "ui/panels/events_model.h"

#include <QScrollBar>
#include <QTableView>

namespace wg::ui {

/// Scrolls an `EventsModel`'s window through its list, and keeps the marked row and the document's selection alike.
class EventsTable : public QTableView {
    Q_OBJECT

public:
    /// `scrollBar` stands beside the table and counts the rows of the whole list.
    EventsTable(Document& document, EventsModel& model, QScrollBar& scrollBar);

protected:
    void resizeEvent(QResizeEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;

private:
    [[nodiscard]] int wholeRows() const;
    void updateWindow();
    void scrollToPosition(std::int64_t position);
    void choose(std::int64_t position);
    void markSelection();
    void followSelection();

    Document& m_document;
    EventsModel& m_model;
    QScrollBar& m_scrollBar;
    /// Where in the list the keyboard is.
    MaybeInt m_position;
    /// The row at `m_position` is to be selected as soon as it has been fetched.
    bool m_isChoosing = false;
};

} // namespace wg::ui
