#pragma once

#include "core/analysis/summary/summary.h"

#include <QAbstractTableModel>

namespace wg::ui {

/// Totals by name, filtered and sorted.
class SummaryModel : public QAbstractTableModel {
    Q_OBJECT

public:
    enum Column : std::uint8_t {
        Title,
        Share,
        Total,
        Calls,
        Mean,
        Median,
        Min,
        Max,
        Size,
        Self,
        GpuTime,
        Kernels,
        ColumnCount
    };
    /// The share from 0 to 1, for drawing a bar.
    static constexpr int kShareRole = Qt::UserRole;

    explicit SummaryModel(const Catalog& catalog) : m_catalog(catalog) {}

    void setRows(const Summary& summary, SummaryGroup group, const std::string& filter);
    [[nodiscard]] bool hasSpread() const { return m_hasSpread; }
    [[nodiscard]] const std::vector<SummaryRow>& rows() const { return m_rows; }
    [[nodiscard]] const SummaryRow& row(int position) const { return m_rows.at(static_cast<std::size_t>(position)); }
    [[nodiscard]] std::optional<int> positionOf(NameId name) const;

    [[nodiscard]] int rowCount(const QModelIndex& parent = {}) const override;
    [[nodiscard]] int columnCount(const QModelIndex& parent = {}) const override;
    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;
    [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
    void sort(int column, Qt::SortOrder order) override;

private:
    [[nodiscard]] QString text(const SummaryRow& row, Column column) const;
    void sortRows();

    const Catalog& m_catalog;
    std::vector<SummaryRow> m_rows;
    bool m_hasSpread = true;
    Column m_sortColumn = Total;
    Qt::SortOrder m_sortOrder = Qt::DescendingOrder;
};

} // namespace wg::ui
