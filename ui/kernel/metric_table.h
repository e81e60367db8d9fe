#pragma once

#include "core/analysis/kernel_report.h"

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
    [[nodiscard]] QTableView& table() const { return *m_table; }

private:
    QStandardItemModel m_model;
    QSortFilterProxyModel m_filtered;
    QTableView* m_table;
};

} // namespace wg::ui
