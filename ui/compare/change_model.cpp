#include "ui/compare/change_model.h"

#include "core/analysis/compare/wording.h"
#include "core/analysis/kernel/quantity.h"
#include "core/model/metric_catalogue.h"
#include "ui/common/change_colours.h"
#include "ui/common/event_colours.h"
#include "ui/common/table_terms.h"
#include "ui/common/text.h"

namespace wg::ui {
namespace {

QVariant alignmentOf(int column) {
    return cellAlignment(column <= ChangeModel::Status);
}

} // namespace

void ChangeModel::setRows(const Comparison& comparison, std::optional<SummaryGroup> group, const std::string& filter) {
    beginResetModel();
    m_comparison = &comparison;
    m_lines.clear();
    for (std::size_t number = 0; const ChangeRow& row : comparison.rows) {
        const bool isWanted =
            containsIgnoringCase(row.label(), filter) || containsIgnoringCase(row.shown().full, filter);
        if (row.group() == group && isWanted) {
            m_lines.push_back({number, nullptr, m_lines.size()});
        }
        for (const MetricChange& metric : row.metrics) {
            if (!group && (isWanted || containsIgnoringCase(metric.metric, filter))) {
                m_lines.push_back({number, &metric, m_lines.size()});
            }
        }
        ++number;
    }
    sortLines();
    endResetModel();
}

void ChangeModel::sort(int column, Qt::SortOrder order) {
    beginResetModel();
    m_sortColumn = static_cast<Column>(column);
    m_sortOrder = order;
    sortLines();
    endResetModel();
}

double ChangeModel::sortValue(const Line& line) const {
    const ChangeRow& row = m_comparison->rows[line.row];
    const Change& change = line.metric != nullptr ? *line.metric : row.total;
    switch (m_sortColumn) {
    case Percent:
    case Spread: return change.share().value_or(std::numeric_limits<double>::max());
    case Base: return change.base;
    case Next: return change.next;
    case Calls: return row.calls[kNext];
    case Median: return row.medianNs[kNext];
    case FromCalls: return std::abs(row.fromCallsNs);
    case FromDuration: return std::abs(row.fromDurationNs);
    default: return -static_cast<double>(line.rank);
    }
}

void ChangeModel::sortLines() {
    const auto isLess = [this](const Line& a, const Line& b) {
        return m_sortColumn <= Status ? text(a, m_sortColumn) < text(b, m_sortColumn) : sortValue(a) < sortValue(b);
    };
    std::ranges::stable_sort(m_lines, [&](const Line& a, const Line& b) {
        return m_sortOrder == Qt::AscendingOrder ? isLess(a, b) : isLess(b, a);
    });
}

std::optional<int> ChangeModel::positionOf(std::size_t row) const {
    const auto found = std::ranges::find(m_lines, row, &Line::row);
    return found == m_lines.end() ? std::nullopt : std::optional(static_cast<int>(found - m_lines.begin()));
}

int ChangeModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(m_lines.size());
}

int ChangeModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : ColumnCount;
}

QString ChangeModel::metricText(const Line& line, Column column) const {
    const MetricChange& metric = *line.metric;
    switch (column) {
    case Title: return oneLine(metric.metric);
    case Kernel: return oneLine(m_comparison->rows[line.row].label());
    case Status: return !metric.isReal ? tr("Unchanged") : metric.delta() > 0 ? tr("Higher") : tr("Lower");
    case Delta:
        return (metric.delta() > 0   ? "+"
                : metric.delta() < 0 ? "−"
                                     : "") +
               oneLine(formatQuantity(std::abs(metric.delta()), metric.unit));
    case Percent: return qs(formatChange(metric.share()));
    case Spread: return qs(formatInterval(metric));
    case Base: return oneLine(formatQuantity(metric.base, metric.unit));
    case Next: return oneLine(formatQuantity(metric.next, metric.unit));
    default: return {};
    }
}

QString ChangeModel::text(const Line& line, Column column) const {
    if (line.metric != nullptr) {
        return metricText(line, column);
    }
    const ChangeRow& row = m_comparison->rows[line.row];
    const auto time = [&](std::size_t side, double ns) { return row.sides[side] ? durationText(ns) : "–"; };
    switch (column) {
    case Title: return oneLine(row.label());
    case Status:
        return QStringList{tr("Slower"), tr("Faster"), tr("Unchanged"), tr("Added"), tr("Removed")}.at(
            static_cast<int>(row.status));
    case Delta: return qs(formatDelta(row.total.delta()));
    case Percent: return qs(formatChange(row.total.share()));
    case Spread: return qs(formatInterval(row.total));
    case Base: return time(kBase, row.total.base);
    case Next: return time(kNext, row.total.next);
    case Calls: return qs(formatCalls(row));
    case Median: return time(kBase, row.medianNs[kBase]) + " → " + time(kNext, row.medianNs[kNext]);
    case FromCalls: return qs(formatDelta(row.fromCallsNs));
    case FromDuration: return qs(formatDelta(row.fromDurationNs));
    default: return {};
    }
}

QVariant ChangeModel::data(const QModelIndex& index, int role) const {
    const Line& line = m_lines.at(static_cast<std::size_t>(index.row()));
    const ChangeRow& row = m_comparison->rows[line.row];
    const auto column = static_cast<Column>(index.column());
    const bool isReal = line.metric != nullptr ? line.metric->isReal : row.status != RowStatus::Unchanged;
    switch (role) {
    case Qt::DisplayRole: return text(line, column);
    case Qt::TextAlignmentRole: return alignmentOf(column);
    case Qt::DecorationRole:
        return column == Title && line.metric == nullptr ? QColor(colourOf({row.shown().kind, {}, row.shown().full}))
                                                         : QVariant();
    case Qt::ForegroundRole:
        // Whether more of a metric is better depends on the metric.
        return !isReal || (line.metric == nullptr && column >= Status && column <= Percent)
                   ? colourOfChange(row.total.delta(), isReal)
                   : Theme::colours().text;
    case Qt::ToolTipRole:
        return column != Title ? QVariant()
               : line.metric != nullptr
                   ? asTooltip(oneLine(line.metric->metric) + '\n' +
                               oneLine(MetricCatalogue::instance().meaningOf(line.metric->metric)))
                   : asTooltip(oneLine(row.shown().full) + '\n' + tr("Double-click to go to it in both timelines"));
    default: return {};
    }
}

QVariant ChangeModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation == Qt::Horizontal && role == Qt::DisplayRole) {
        return QStringList{tr("Name"), tr("Kernel"), tr("Status"), tr("Change"), tr("%"),          tr("Interval"),
                           tr("Base"), tr("New"),    tr("Calls"),  tr("Median"), tr("From calls"), tr("From duration")}
            .at(section);
    }
    return role == Qt::TextAlignmentRole ? alignmentOf(section) : QVariant();
}

} // namespace wg::ui
