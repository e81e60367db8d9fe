#pragma once

#include "core/analysis/compare/comparison.h"

#include <QAbstractTableModel>

namespace wg::ui {

/// One group of a comparison's rows, or the metrics of its kernels.
class ChangeModel : public QAbstractTableModel {
    Q_OBJECT

public:
    enum Column : std::uint8_t {
        Title,
        Kernel,
        Status,
        Delta,
        Percent,
        Spread,
        Base,
        Next,
        Calls,
        Median,
        FromCalls,
        FromDuration,
        ColumnCount
    };

    /// With no group, the metrics. `comparison` must outlive its rows here.
    void setRows(const Comparison& comparison, std::optional<SummaryGroup> group, const std::string& filter);

    /// Among the comparison's rows; for a metric, its kernel's.
    [[nodiscard]] std::size_t rowAt(int position) const { return m_lines.at(static_cast<std::size_t>(position)).row; }
    [[nodiscard]] std::optional<int> positionOf(std::size_t row) const;

    [[nodiscard]] int rowCount(const QModelIndex& parent = {}) const override;
    [[nodiscard]] int columnCount(const QModelIndex& parent = {}) const override;
    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;
    [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
    void sort(int column, Qt::SortOrder order) override;

private:
    struct Line {
        std::size_t row = 0;
        const MetricChange* metric = nullptr;
        /// In the comparison's own order.
        std::size_t rank = 0;
    };

    [[nodiscard]] QString text(const Line& line, Column column) const;
    [[nodiscard]] QString metricText(const Line& line, Column column) const;
    [[nodiscard]] double sortValue(const Line& line) const;
    void sortLines();

    const Comparison* m_comparison = nullptr;
    std::vector<Line> m_lines;
    Column m_sortColumn = Delta;
    Qt::SortOrder m_sortOrder = Qt::DescendingOrder;
};

} // namespace wg::ui
