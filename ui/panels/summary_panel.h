#pragma once

#include "ui/common/widgets.h"
#include "ui/document/document.h"
#include "ui/panels/summary_model.h"

class QActionGroup;
class QStackedLayout;

namespace wg::ui {

/// Totals by name. Choosing a row highlights its events, and selecting an event chooses its row.
class SummaryPanel : public QWidget {
    Q_OBJECT

public:
    explicit SummaryPanel(Document& document);

private:
    QToolBar* makeToolBar();
    void setUpColumns();
    void refresh();
    void followDocument();
    void markFocusedRow();
    void onClicked(const QModelIndex& index);

    Document& m_document;
    SummaryModel m_model;
    SummaryGroup m_group = SummaryGroup::Gpu;
    bool m_isFollowing = false;
    QActionGroup* m_groups;
    QLineEdit* m_filter;
    QTableView* m_table;
    Placeholder* m_placeholder;
    QStackedLayout* m_pages;
    QAction* m_export = nullptr;
};

} // namespace wg::ui
