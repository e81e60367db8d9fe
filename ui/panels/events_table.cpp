#include "ui/panels/events_table.h"

#include "ui/common/widgets.h"

#include <QApplication>
#include <QHeaderView>
#include <QWheelEvent>

namespace wg::ui {

EventsTable::EventsTable(Document& document, EventsModel& model, QScrollBar& scrollBar)
    : m_document(document), m_model(model), m_scrollBar(scrollBar) {
    setAccessibleName(tr("Events"));
    setModel(&model);
    setUpTable(*this);
    setSelectionMode(SingleSelection);
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setAutoScroll(false);
    setIconSize({10, 10});

    const int digitPx = fontMetrics().horizontalAdvance('0');
    for (int column = 0; const int digits : {0, 14, 17, 12, 26, 12, 12}) {
        horizontalHeader()->resizeSection(column++, digits * digitPx);
    }
    horizontalHeader()->setSectionResizeMode(EventsModel::Title, QHeaderView::Stretch);
    horizontalHeader()->setSortIndicatorShown(true);
    horizontalHeader()->setSortIndicator(EventsModel::Start, Qt::AscendingOrder);

    connect(&scrollBar, &QScrollBar::valueChanged, this, &EventsTable::updateWindow);
    scrollBar.setAccessibleName(tr("Position in the list"));
    connect(&model, &EventsModel::modelReset, this, &EventsTable::markSelection);
    connect(&model, &EventsModel::listChanged, this, [this] {
        m_position.reset();
        updateWindow();
        followSelection();
    });
    connect(&document, &Document::selectionChanged, this, &EventsTable::followSelection);
}

int EventsTable::wholeRows() const {
    return std::max(viewport()->height() / verticalHeader()->defaultSectionSize(), 1);
}

void EventsTable::updateWindow() {
    m_scrollBar.setPageStep(wholeRows());
    m_scrollBar.setMaximum(static_cast<int>(std::max<std::int64_t>(m_model.listSize().value_or(0) - wholeRows(), 0)));
    m_model.moveWindow(m_scrollBar.value(), wholeRows() + 1);
}

void EventsTable::resizeEvent(QResizeEvent* event) {
    QTableView::resizeEvent(event);
    updateWindow();
}

void EventsTable::wheelEvent(QWheelEvent* event) {
    const QPoint angle = event->angleDelta();
    QApplication::sendEvent(std::abs(angle.x()) > std::abs(angle.y()) ? horizontalScrollBar() : &m_scrollBar, event);
    event->accept();
}

void EventsTable::scrollToPosition(std::int64_t position) {
    m_position = position;
    m_scrollBar.setValue(
        static_cast<int>(std::clamp<std::int64_t>(m_scrollBar.value(), position - wholeRows() + 1, position)));
}

void EventsTable::choose(std::int64_t position) {
    if (m_model.listSize() > 0) {
        m_isChoosing = true;
        scrollToPosition(std::clamp<std::int64_t>(position, 0, *m_model.listSize() - 1));
        markSelection();
    }
}

void EventsTable::keyPressEvent(QKeyEvent* event) {
    const std::int64_t position = m_position.value_or(m_scrollBar.value() - 1);
    switch (event->key()) {
    case Qt::Key_Up: choose(position - 1); break;
    case Qt::Key_Down: choose(position + 1); break;
    case Qt::Key_PageUp: choose(position - wholeRows()); break;
    case Qt::Key_PageDown: choose(position + wholeRows()); break;
    case Qt::Key_Home: choose(0); break;
    case Qt::Key_End: choose(m_model.listSize().value_or(0)); break;
    default: QTableView::keyPressEvent(event);
    }
}

void EventsTable::mousePressEvent(QMouseEvent* event) {
    if (const QModelIndex index = indexAt(event->pos()); index.isValid()) {
        choose(m_model.firstPosition() + index.row());
    }
}

void EventsTable::markSelection() {
    const std::vector<EventRow>& events = m_model.rows();
    if (const std::int64_t row = m_position.value_or(-1) - m_model.firstPosition();
        row >= 0 && row < std::ssize(events)) {
        setCurrentIndex(m_model.index(static_cast<int>(row), 0));
        if (std::exchange(m_isChoosing, false)) {
            m_document.selectEvent(events[static_cast<std::size_t>(row)].id, Reveal::Yes);
        }
    } else {
        clearSelection();
    }
}

void EventsTable::followSelection() {
    const std::optional<EventDetails>& selection = m_document.selection();
    const QModelIndexList marked = selectionModel()->selectedRows();
    const bool isMarked = selection && !marked.isEmpty() && m_model.row(marked.front().row()).id == selection->event.id;
    if (m_isChoosing || isMarked) {
        return;
    }
    m_position.reset();
    clearSelection();
    if (selection) {
        m_model.locate(selection->event, [this](std::int64_t position) {
            scrollToPosition(position);
            markSelection();
        });
    }
}

} // namespace wg::ui
