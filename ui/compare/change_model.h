#pragma once

#include "core/output/report/change_columns.h"
#include "ui/common/column_model.h"

namespace wg::ui {

/// One group of a comparison's rows, or the metrics of its kernels.
class ChangeModel : public ColumnModel<ChangeLine> {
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

    ChangeModel();

    /// With no group, the metrics. `comparison` must outlive its rows here.
    void setRows(const Comparison& comparison, std::optional<SummaryGroup> group, const std::string& filter);

    /// Among the comparison's rows; for a metric, its kernel's.
    [[nodiscard]] std::size_t rowAt(int position) const { return row(position).rowNumber; }
    [[nodiscard]] std::optional<int> positionOf(std::size_t rowNumber) const;

    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;
};

} // namespace wg::ui
