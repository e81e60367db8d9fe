#include "ui/panels/summary_model.h"

#include "ui/common/event_colours.h"
#include "ui/common/table_terms.h"
#include "ui/common/text.h"

#include <QColor>

namespace wg::ui {
namespace {

double valueOf(const SummaryRow& row, SummaryModel::Column column) {
    switch (column) {
    case SummaryModel::Calls: return static_cast<double>(row.calls);
    case SummaryModel::Mean: return row.meanNs();
    case SummaryModel::Median: return row.medianNs;
    case SummaryModel::Min: return static_cast<double>(row.minNs);
    case SummaryModel::Max: return static_cast<double>(row.maxNs);
    case SummaryModel::Size: return static_cast<double>(row.bytes);
    case SummaryModel::Self: return static_cast<double>(row.selfNs());
    case SummaryModel::GpuTime: return static_cast<double>(row.launchedNs);
    case SummaryModel::Kernels: return static_cast<double>(row.launchedKernels);
    default: return static_cast<double>(row.totalNs);
    }
}

QVariant alignmentOf(int column) {
    return cellAlignment(column == SummaryModel::Title);
}

} // namespace

void SummaryModel::setRows(const Summary& summary, SummaryGroup group, const std::string& filter) {
    beginResetModel();
    m_hasSpread = summary.hasSpread;
    m_rows.clear();
    std::ranges::copy_if(summary.rows(group), std::back_inserter(m_rows), [&](const SummaryRow& row) {
        const Name& name = m_catalog.name(row.name);
        return containsIgnoringCase(name.brief, filter) || containsIgnoringCase(name.full, filter);
    });
    sortRows();
    endResetModel();
}

void SummaryModel::sort(int column, Qt::SortOrder order) {
    beginResetModel();
    m_sortColumn = static_cast<Column>(column);
    m_sortOrder = order;
    sortRows();
    endResetModel();
}

void SummaryModel::sortRows() {
    const auto isLess = [this](const SummaryRow& a, const SummaryRow& b) {
        return m_sortColumn == Title ? m_catalog.name(a.name).brief < m_catalog.name(b.name).brief
                                     : valueOf(a, m_sortColumn) < valueOf(b, m_sortColumn);
    };
    std::ranges::stable_sort(m_rows, [&](const SummaryRow& a, const SummaryRow& b) {
        return m_sortOrder == Qt::AscendingOrder ? isLess(a, b) : isLess(b, a);
    });
}

std::optional<int> SummaryModel::positionOf(NameId name) const {
    const auto found = std::ranges::find(m_rows, name, &SummaryRow::name);
    return found == m_rows.end() ? std::nullopt : std::optional(static_cast<int>(found - m_rows.begin()));
}

int SummaryModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(m_rows.size());
}

int SummaryModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : ColumnCount;
}

QString SummaryModel::text(const SummaryRow& row, Column column) const {
    switch (column) {
    case Title: return oneLine(m_catalog.name(row.name).brief);
    case Share: return shareText(row.share);
    case Calls: return countText(row.calls);
    case Size:
        return row.bytes == 0                            ? QString()
               : hasBytes(m_catalog.name(row.name).kind) ? bytesText(row.bytes)
                                                         : tr("%1 faults").arg(countText(row.bytes));
    case Kernels: return countText(row.launchedKernels);
    case Median:
    case Min:
    case Max: return m_hasSpread ? durationText(valueOf(row, column)) : "…";
    default: return durationText(valueOf(row, column));
    }
}

QVariant SummaryModel::data(const QModelIndex& index, int role) const {
    const SummaryRow& shown = row(index.row());
    const auto column = static_cast<Column>(index.column());
    const Name& name = m_catalog.name(shown.name);
    switch (role) {
    case Qt::DisplayRole: return text(shown, column);
    case Qt::TextAlignmentRole: return alignmentOf(column);
    case Qt::DecorationRole: return column == Title ? QColor(colourOf(name)) : QVariant();
    case kShareRole: return shown.share;
    case Qt::ToolTipRole:
        return column == Title                  ? asTooltip(oneLine(name.full))
               : column == Min || column == Max ? tr("Click to go to this event")
                                                : tr("Click to highlight these events; double-click to list them");
    default: return {};
    }
}

QVariant SummaryModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation == Qt::Horizontal && role == Qt::DisplayRole) {
        return QStringList{tr("Name"), tr("Share"), tr("Total"), tr("Calls"), tr("Mean"),     tr("Median"),
                           tr("Min"),  tr("Max"),   tr("Size"),  tr("Self"),  tr("GPU time"), tr("Kernels")}
            .at(section);
    }
    return role == Qt::TextAlignmentRole ? alignmentOf(section) : QVariant();
}

} // namespace wg::ui
