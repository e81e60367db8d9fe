#pragma once

#include "core/analysis/compare/kernel_changes.h"

#include <QSortFilterProxyModel>
#include <QStandardItemModel>
#include <QWidget>

class QTableView;

namespace wg::ui {

/// Every metric of a kernel, filtered by name or meaning.
class MetricTable : public QWidget {
    Q_OBJECT

public:
    MetricTable();

    void setMetrics(const KernelMetrics& counters);
    /// Against the baseline. With none, their column is hidden.
    void setChanges(const std::vector<MetricChange>& changes);
    [[nodiscard]] QTableView& table() const { return *m_table; }

private:
    void showChanges();

    std::map<QString, MetricChange> m_changes;
    QStandardItemModel m_model;
    QSortFilterProxyModel m_filtered;
    QTableView* m_table;
};

} // namespace wg::ui
