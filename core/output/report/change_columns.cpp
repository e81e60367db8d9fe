#include "core/output/report/change_columns.h"

#include "core/analysis/compare/wording.h"
#include "core/analysis/host/wording.h"
#include "core/analysis/kernel/quantity.h"
#include "core/base/text.h"

#include <cmath>

namespace wg {
namespace {

bool isMetricLine(const ChangeLine& line) {
    return line.metric != nullptr;
}

bool isTimeLine(const ChangeLine& line) {
    return line.metric == nullptr;
}

/// Null where only the other side has the row.
Cell shownTotal(const ChangeLine& line, std::size_t side) {
    const double total = side == kBase ? line.change().base : line.change().next;
    if (isMetricLine(line)) {
        return formatQuantity(total, line.metric->unit);
    }
    return line.row->sides[side] ? Cell(total) : Cell();
}

std::string shownDelta(const ChangeLine& line) {
    const double delta = line.change().delta();
    if (isTimeLine(line)) {
        return formatDelta(delta);
    }
    std::string size = formatQuantity(std::abs(delta), line.metric->unit);
    if (delta == 0) {
        return size;
    }
    return (delta > 0 ? "+" : "−") + size;
}

bool isHostLine(const ChangeLine& line) {
    return isTimeLine(line) && line.row->hostDeltaNs;
}

MaybeReal medianOf(const ChangeLine& line, std::size_t side) {
    return line.row->sides[side] ? MaybeReal(line.row->medianNs[side]) : std::nullopt;
}

std::string shownMedians(const ChangeLine& line) {
    const auto text = [&](std::size_t side) {
        const MaybeReal ns = medianOf(line, side);
        return ns ? formatDuration(*ns) : "–";
    };
    return text(kBase) + " → " + text(kNext);
}

/// What is new has grown the most.
double relativeChange(const ChangeLine& line) {
    return line.change().share().value_or(std::numeric_limits<double>::max());
}

table::Column<ChangeLine> intervalColumn(const char* key, double Interval::*bound) {
    const auto value = [bound](const ChangeLine& line) {
        const std::optional<Interval>& interval = line.change().interval;
        return interval ? MaybeReal((*interval).*bound) : std::nullopt;
    };
    return {.key = key, .quantity = table::Quantity::Number, .value = value};
}

table::Column<ChangeLine> causeColumn(const char* key, const char* title, double ChangeRow::*ns) {
    return {.key = key,
            .title = title,
            .quantity = table::Quantity::Duration,
            .value = [ns](const ChangeLine& line) { return line.row->*ns; },
            .shown = [ns](const ChangeLine& line) { return formatDelta(line.row->*ns); },
            .sortValue = [ns](const ChangeLine& line) { return std::abs(line.row->*ns); },
            .appliesTo = isTimeLine};
}

} // namespace

std::vector<ChangeLine> changeLines(const Comparison& comparison) {
    std::vector<ChangeLine> lines;
    for (std::size_t number = 0; number < comparison.rows.size(); ++number) {
        const ChangeRow& row = comparison.rows[number];
        lines.push_back({.row = &row, .rowNumber = number, .rank = lines.size()});
        for (const MetricChange& metric : row.metrics) {
            lines.push_back({.row = &row, .metric = &metric, .rowNumber = number, .rank = lines.size()});
        }
    }
    return lines;
}

table::Columns<ChangeLine> changeColumns() {
    using table::Quantity;
    table::Columns<ChangeLine> columns{
        {.key = "kind",
         .value = [](const ChangeLine& line) { return isMetricLine(line) ? "metric" : keyOf(line.row->shown().kind); }},
        {.key = "name",
         .title = "Name",
         .quantity = Quantity::Name,
         .width = kChangeNameWidth,
         .value = [](const ChangeLine& line) { return line.row->shown().full; },
         .shown = [](const ChangeLine& line) { return line.row->label(); }},
        {.key = "metric",
         .title = "Metric",
         .quantity = Quantity::Name,
         .width = kChangeNameWidth,
         .value = [](const ChangeLine& line) { return line.metric->metric; },
         .appliesTo = isMetricLine},
        {.key = "status",
         .title = "Status",
         .value =
             [](const ChangeLine& line) {
                 return isMetricLine(line) ? statusOf(*line.metric) : keyOf(line.row->status);
             },
         .isBold =
             [](const ChangeLine& line) {
                 const RowStatus status = line.row->status;
                 return isTimeLine(line) && (status == RowStatus::Slower || status == RowStatus::Faster);
             }},
        {.key = "unit", .value = [](const ChangeLine& line) { return isMetricLine(line) ? line.metric->unit : "ns"; }},
        {.key = "base",
         .title = "Base",
         .quantity = Quantity::Duration,
         .value = [](const ChangeLine& line) { return line.change().base; },
         .shown = [](const ChangeLine& line) { return shownTotal(line, kBase); }},
        {.key = "new",
         .title = "New",
         .quantity = Quantity::Duration,
         .value = [](const ChangeLine& line) { return line.change().next; },
         .shown = [](const ChangeLine& line) { return shownTotal(line, kNext); }},
        {.key = "delta",
         .title = "Change",
         .quantity = Quantity::Duration,
         .value = [](const ChangeLine& line) { return line.change().delta(); },
         .shown = shownDelta,
         .sortValue = [](const ChangeLine& line) { return -static_cast<std::int64_t>(line.rank); }},
        {.key = "change_percent",
         .title = "% of base",
         .quantity = Quantity::Number,
         .value =
             [](const ChangeLine& line) {
                 const MaybeReal share = line.change().share();
                 return share ? MaybeReal(*share * 100) : std::nullopt;
             },
         .shown = [](const ChangeLine& line) { return formatChange(line.change().share()); },
         .sortValue = relativeChange},
        {.title = "Likely range",
         .quantity = Quantity::Number,
         .shown = [](const ChangeLine& line) { return formatInterval(line.change()); },
         .sortValue = relativeChange},
        intervalColumn("interval_low", &Interval::low),
        intervalColumn("interval_high", &Interval::high),
        {.title = "Calls",
         .quantity = Quantity::Count,
         .shown = [](const ChangeLine& line) { return formatCalls(*line.row); },
         .sortValue = [](const ChangeLine& line) { return line.row->calls[kNext]; },
         .appliesTo = isTimeLine},
        {.key = "base_calls",
         .quantity = Quantity::Count,
         .value = [](const ChangeLine& line) { return line.row->calls[kBase]; },
         .appliesTo = isTimeLine},
        {.key = "new_calls",
         .quantity = Quantity::Count,
         .value = [](const ChangeLine& line) { return line.row->calls[kNext]; },
         .appliesTo = isTimeLine},
        {.title = "Median",
         .quantity = Quantity::Duration,
         .shown = shownMedians,
         .sortValue = [](const ChangeLine& line) { return line.row->medianNs[kNext]; },
         .appliesTo = isTimeLine},
        {.key = "base_median_ns",
         .title = "Base median",
         .quantity = Quantity::Duration,
         .value = [](const ChangeLine& line) { return medianOf(line, kBase); },
         .appliesTo = isTimeLine},
        {.key = "new_median_ns",
         .title = "New median",
         .quantity = Quantity::Duration,
         .value = [](const ChangeLine& line) { return medianOf(line, kNext); },
         .appliesTo = isTimeLine},
        causeColumn("from_calls_ns", "From call count", &ChangeRow::fromCallsNs),
        causeColumn("from_duration_ns", "From call time", &ChangeRow::fromDurationNs),
        {.key = "base_name",
         .value =
             [](const ChangeLine& line) {
                 return line.row->sides[kBase] ? Cell(line.row->sides[kBase]->first().full) : Cell();
             },
         .appliesTo = isTimeLine},
        {.key = "launch_changes",
         .title = "Change",
         .value = [](const ChangeLine& line) { return formatLaunchChanges(line.row->launchChanges); },
         .appliesTo = isTimeLine},
        {.key = "basis",
         .title = "Timed on",
         .value = [](const ChangeLine& line) { return line.row->isOfLaunchedWork ? "gpu" : "host"; },
         .shown = [](const ChangeLine& line) { return line.row->isOfLaunchedWork ? "GPU" : "host"; },
         .appliesTo = isHostLine},
        {.key = "host_delta_ns",
         .title = "Host change",
         .quantity = Quantity::Duration,
         .value = [](const ChangeLine& line) { return line.row->hostDeltaNs; },
         .shown = [](const ChangeLine& line) { return formatDelta(line.row->hostDeltaNs.value_or(0)); },
         .appliesTo = isHostLine},
    };
    // Means over runs would otherwise show the rounding of their last digit.
    for (table::Column<ChangeLine>& column : columns) {
        column.csvFormat = "{:.15g}";
    }
    return columns;
}

table::Columns<FunctionChange> functionChangeColumns() {
    using table::Quantity;
    return {
        {.key = "name",
         .title = "Function",
         .quantity = Quantity::Name,
         .width = kChangeNameWidth,
         .value = [](const FunctionChange& each) { return each.source.function; },
         .shown = [](const FunctionChange& each) { return host::titleOf(each.source, each.awaited); }},
        {.key = "file", .value = [](const FunctionChange& each) { return table::textOrNull(each.source.file); }},
        {.key = "line", .value = [](const FunctionChange& each) { return each.source.lineIfKnown(); }},
        {.key = "waits",
         .value = [](const FunctionChange& each) { return table::textOrNull(host::describeWait(each.awaited)); }},
        {.key = "delta_ns",
         .title = "Change",
         .quantity = Quantity::Duration,
         .value = [](const FunctionChange& each) { return std::llround(each.own.delta()); },
         .shown = [](const FunctionChange& each) { return formatDelta(each.own.delta()); }},
        {.key = "base_ns",
         .title = "Base",
         .quantity = Quantity::Duration,
         .value = [](const FunctionChange& each) { return std::llround(each.own.base); }},
        {.key = "new_ns",
         .title = "New",
         .quantity = Quantity::Duration,
         .value = [](const FunctionChange& each) { return std::llround(each.own.next); }},
    };
}

} // namespace wg
