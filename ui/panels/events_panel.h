#pragma once

#include "ui/common/widgets.h"
#include "ui/panels/events_table.h"

class QComboBox;
class QStackedLayout;

namespace wg::ui {

/// Every event, filtered and sorted.
class EventsPanel : public QWidget {
    Q_OBJECT

public:
    explicit EventsPanel(Document& document);

    /// Lists the events of exactly this name, until the filter is edited.
    void listName(NameId name);

private:
    QToolBar* makeToolBar();
    [[nodiscard]] EventQuery query() const;
    void requery();
    void describeList();

    Document& m_document;
    EventsModel m_model;
    QScrollBar m_scrollBar;
    EventsTable m_table;
    std::optional<NameId> m_name;
    QComboBox* m_kinds;
    QLineEdit* m_filter;
    QLabel* m_count;
    Placeholder* m_placeholder;
    QStackedLayout* m_pages;
};

} // namespace wg::ui
