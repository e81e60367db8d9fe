#include "ui/panels/summary_model.h"

#include "core/output/report/summary_columns.h"
#include "ui/common/event_colours.h"

#include <QColor>

namespace wg::ui {

SummaryModel::SummaryModel(const Catalog& catalog)
    : ColumnModel(table::pick(summaryColumns(catalog), {"name", "share", "total_ns", "calls", "mean_ns", "median_ns",
                                                        "min_ns", "max_ns", "Size", "self_ns", "gpu_ns", "kernels"})),
      m_catalog(catalog) {
    ColumnModel::sort(Total, Qt::DescendingOrder);
}

void SummaryModel::setRows(const Summary& summary, SummaryGroup group, const std::string& filter) {
    std::vector<SummaryRow> wanted;
    std::ranges::copy_if(summary.rows(group), std::back_inserter(wanted), [&](const SummaryRow& each) {
        const Name& name = m_catalog.name(each.name);
        return containsIgnoringCase(name.brief, filter) || containsIgnoringCase(name.full, filter);
    });
    m_hasSpread = summary.hasSpread;
    showRows(std::move(wanted));
}

std::optional<int> SummaryModel::positionOf(NameId name) const {
    const auto found = std::ranges::find(rows(), name, &SummaryRow::name);
    return found == rows().end() ? std::nullopt : std::optional(static_cast<int>(found - rows().begin()));
}

QVariant SummaryModel::data(const QModelIndex& index, int role) const {
    const SummaryRow& shown = row(index.row());
    const int column = index.column();
    const bool leadsToEvent = column == Min || column == Max;
    if (role == Qt::DisplayRole && !m_hasSpread && (leadsToEvent || column == Median)) {
        return QString("…");
    }
    if (role == Qt::DecorationRole && column == Title) {
        return QColor(colourOf(m_catalog.name(shown.name)));
    }
    if (role == Qt::ToolTipRole && column != Title) {
        return leadsToEvent ? tr("Click to go to this event")
                            : tr("Click to highlight these events; double-click to list them");
    }
    return role == kShareRole ? shown.share : ColumnModel::data(index, role);
}

QVariant SummaryModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (section == Share && orientation == Qt::Horizontal && role == Qt::DisplayRole) {
        return tr("Of all rows");
    }
    if (section == Share && role == Qt::ToolTipRole) {
        return tr("This row's share of the total time of all rows, before filtering");
    }
    return ColumnModel::headerData(section, orientation, role);
}

} // namespace wg::ui
