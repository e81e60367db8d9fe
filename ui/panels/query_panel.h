#pragma once

#include "ui/common/widgets.h"
#include "ui/document/document.h"
#include "ui/panels/query_model.h"

class QPlainTextEdit;
class QStackedLayout;

namespace wg::ui {

/// Runs the user's SQL. A row with an `id`, a `start_ns` or a `name` leads to the timeline.
class QueryPanel : public QWidget {
    Q_OBJECT

public:
    explicit QueryPanel(Document& document);

Q_SIGNALS:
    void started();

protected:
    bool event(QEvent* event) override;

private:
    QToolBar* makeToolBar();
    QMenu* makeExamples();
    void run();
    void explain(const QString& message);
    void showResult(QueryResult result);
    void followRow(int row);

    Document& m_document;
    QueryModel m_model;
    /// What the table shows the result of.
    std::string m_sql;
    QPlainTextEdit* m_editor;
    QTableView* m_table;
    QLabel* m_count;
    Placeholder* m_placeholder;
    QStackedLayout* m_pages;
    QAction* m_cancel = nullptr;
    QAction* m_export = nullptr;
    ReaderQueue m_reader;
};

} // namespace wg::ui
