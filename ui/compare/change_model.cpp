#include "ui/compare/change_model.h"

#include "core/model/metric_catalogue.h"
#include "ui/common/change_colours.h"
#include "ui/common/event_colours.h"

namespace wg::ui {
namespace {

/// What Nsight Compute's details page calls it, or else its meaning. nvprof's names are readable as they are.
std::string titleOfMetric(const std::string& name) {
    const MetricCatalogue& catalogue = MetricCatalogue::instance();
    if (const MetricInfo* known = catalogue.find(name); known != nullptr && !known->labels.empty()) {
        return known->labels.front();
    }
    if (!looksLikeCounter(name)) {
        return name;
    }
    // That a count is summed over the whole GPU goes without saying.
    constexpr std::string_view kSum = ".sum";
    const bool isPlainSum = name.ends_with(kSum) && catalogue.find(name) == nullptr;
    return catalogue.meaningOf(isPlainSum ? name.substr(0, name.size() - kSum.size()) : name);
}

/// In the order of `ChangeModel::Column`. One table serves rows and metrics, so a metric's kernel is beside its name.
table::Columns<ChangeLine> changeTableColumns() {
    table::Columns<ChangeLine> columns =
        table::pick(changeColumns(), {"name", "name", "status", "delta", "change_percent", "Likely range", "base",
                                      "new", "Calls", "Median", "from_calls_ns", "from_duration_ns"});
    columns[ChangeModel::Title].shown = [](const ChangeLine& line) {
        if (line.metric != nullptr) {
            return titleOfMetric(line.metric->metric);
        }
        return line.row->label() + (line.row->isOfLaunchedWork ? " (its GPU work)" : "");
    };
    columns[ChangeModel::Kernel].title = "Kernel";
    columns[ChangeModel::Status].shown = [status = columns[ChangeModel::Status].value](const ChangeLine& line) {
        return capitalised(textOf(status(line)));
    };
    for (const ChangeModel::Column side : {ChangeModel::Base, ChangeModel::Next}) {
        columns[side].shown = [total = columns[side].shown](const ChangeLine& line) {
            const Cell cell = total(line);
            return std::holds_alternative<std::monostate>(cell) ? table::toCell("–") : cell;
        };
    }
    return columns;
}

QVariant foregroundOf(const ChangeLine& line, int column) {
    const bool isReal = line.metric != nullptr ? line.metric->isReal : line.row->status != RowStatus::Unchanged;
    // Whether more of a metric is better depends on the metric.
    const bool showsVerdict = line.metric == nullptr && column >= ChangeModel::Status && column <= ChangeModel::Percent;
    return !isReal || showsVerdict ? colourOfChange(line.row->total.delta(), isReal) : Theme::colours().text;
}

} // namespace

ChangeModel::ChangeModel() : ColumnModel(changeTableColumns()) {
    ColumnModel::sort(Delta, Qt::DescendingOrder);
}

void ChangeModel::setRows(const Comparison& comparison, std::optional<SummaryGroup> group, const std::string& filter) {
    const auto isWanted = [&](const ChangeLine& line) {
        const bool isListed = line.metric != nullptr ? !group : line.row->group() == group;
        return isListed &&
               (containsIgnoringCase(line.row->shown().full, filter) ||
                containsIgnoringCase(line.row->label(), filter) ||
                (line.metric != nullptr && (containsIgnoringCase(line.metric->metric, filter) ||
                                            containsIgnoringCase(titleOfMetric(line.metric->metric), filter))));
    };
    std::vector<ChangeLine> lines;
    std::ranges::copy_if(changeLines(comparison), std::back_inserter(lines), isWanted);
    showRows(std::move(lines));
}

std::optional<int> ChangeModel::positionOf(std::size_t rowNumber) const {
    const auto found = std::ranges::find(rows(), rowNumber, &ChangeLine::rowNumber);
    return found == rows().end() ? std::nullopt : std::optional(static_cast<int>(found - rows().begin()));
}

QVariant ChangeModel::data(const QModelIndex& index, int role) const {
    const ChangeLine& line = row(index.row());
    const NameProfile& name = line.row->shown();
    if (role == Qt::ForegroundRole) {
        return foregroundOf(line, index.column());
    }
    if (index.column() == Title && role == Qt::DecorationRole && line.metric == nullptr) {
        return QColor(colourOf({.kind = name.kind, .full = name.full}));
    }
    if (index.column() == Title && role == Qt::ToolTipRole) {
        if (line.metric == nullptr) {
            return asTooltip(oneLine(name.full) + '\n' + tr("Double-click to go to it in both timelines"));
        }
        const std::string& metric = line.metric->metric;
        return asTooltip(oneLine(metric) + '\n' + oneLine(MetricCatalogue::instance().meaningOf(metric)));
    }
    return ColumnModel::data(index, role);
}

} // namespace wg::ui
