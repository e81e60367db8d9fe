#pragma once

#include "ui/compare/change_model.h"

#include <QWidget>

class QActionGroup;
class QLineEdit;
class QTableView;

namespace wg::ui {

/// A comparison's rows, one group at a time.
class ChangeTable : public QWidget {
    Q_OBJECT

public:
    ChangeTable();

    /// It must live until the next call.
    void setComparison(const Comparison& comparison);
    /// Turns to its group if need be.
    void selectRow(std::size_t row);
    /// Among the comparison's rows.
    [[nodiscard]] std::vector<std::size_t> selectedRows() const;
    [[nodiscard]] QTableView& view() const { return *m_table; }

Q_SIGNALS:
    void selectionChanged();
    void rowActivated(std::size_t row);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void refresh();
    void fitColumns();
    [[nodiscard]] bool isWanted(int column) const;
    void selectPosition(int position);

    const Comparison* m_comparison = nullptr;
    /// Empty for the metrics.
    std::optional<SummaryGroup> m_group = SummaryGroup::Gpu;
    ChangeModel m_model;
    QActionGroup* m_groups;
    QLineEdit* m_filter;
    QTableView* m_table;
};

} // namespace wg::ui
