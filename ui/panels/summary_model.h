#pragma once

#include "core/analysis/summary/summary.h"
#include "ui/common/column_model.h"

namespace wg::ui {

/// Totals by name, filtered and sorted.
class SummaryModel : public ColumnModel<SummaryRow> {
    Q_OBJECT

public:
    /// In the order in which the constructor picks them.
    enum Column : std::uint8_t { Title, Share, Total, Calls, Mean, Median, Min, Max, Size, Self, GpuTime, Kernels };
    /// The share from 0 to 1, for drawing a bar.
    static constexpr int kShareRole = Qt::UserRole;

    explicit SummaryModel(const Catalog& catalog);

    void setRows(const Summary& summary, SummaryGroup group, const std::string& filter);
    [[nodiscard]] bool hasSpread() const { return m_hasSpread; }
    [[nodiscard]] std::optional<int> positionOf(NameId name) const;

    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;
    [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    const Catalog& m_catalog;
    bool m_hasSpread = true;
};

} // namespace wg::ui
