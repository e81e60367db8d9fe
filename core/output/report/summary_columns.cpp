#include "core/output/report/summary_columns.h"

#include "core/base/text.h"
#include "core/model/cuda_terms.h"

namespace wg {

table::Columns<SummaryRow> summaryColumns(const Catalog& catalog) {
    using table::Quantity;
    constexpr std::size_t kTimeWidth = 10;
    constexpr std::size_t kCountWidth = 9;

    const auto nameOf = [&catalog](const SummaryRow& row) -> const Name& { return catalog.name(row.name); };
    const auto isKernel = [nameOf](const SummaryRow& row) { return nameOf(row).kind == EventKind::Kernel; };
    const auto canLaunch = [nameOf](const SummaryRow& row) {
        const std::optional<SummaryGroup> group = summaryGroupOf(nameOf(row).kind);
        return group && launchesWork(*group);
    };
    const auto amount = [](const SummaryRow& row) { return unlessZero(row.bytes); };
    const auto fromNesting = [](auto figure) {
        return [figure](const SummaryRow& row) {
            return row.knowsNesting ? MaybeInt(std::invoke(figure, row)) : std::nullopt;
        };
    };
    const auto duration = [](const char* key, const char* title, const table::CellFunction<SummaryRow>& value) {
        return table::Column<SummaryRow>{.key = key,
                                         .title = title,
                                         .quantity = Quantity::Duration,
                                         .width = kTimeWidth,
                                         .csvFormat = "{:.3f}",
                                         .value = value};
    };
    return {
        {.key = "name",
         .title = "Name",
         .quantity = Quantity::Name,
         .value = [nameOf](const SummaryRow& row) { return nameOf(row).full; },
         .shown = [nameOf](const SummaryRow& row) { return nameOf(row).brief; }},
        {.key = "kind", .value = [nameOf](const SummaryRow& row) { return keyOf(nameOf(row).kind); }},
        {.key = "share", .title = "Share", .quantity = Quantity::Share, .width = 7, .value = &SummaryRow::share},
        {.key = "share_percent",
         .quantity = Quantity::Number,
         .csvFormat = "{:.3f}",
         .value = [](const SummaryRow& row) { return row.share * 100; }},
        duration("total_ns", "Total", &SummaryRow::totalNs),
        {.key = "calls",
         .title = "Calls",
         .quantity = Quantity::Count,
         .width = kCountWidth,
         .value = &SummaryRow::calls},
        duration("mean_ns", "Mean", &SummaryRow::meanNs),
        duration("median_ns", "Median", &SummaryRow::medianNs),
        duration("min_ns", "Min", &SummaryRow::minNs),
        duration("max_ns", "Max", &SummaryRow::maxNs),
        {.key = "short_name",
         .value = [nameOf](const SummaryRow& row) { return nameOf(row).brief; },
         .appliesTo = isKernel},
        {.key = "mangled_name",
         .value = [nameOf](const SummaryRow& row) { return nameOf(row).recorded; },
         .appliesTo = isKernel},
        {.key = "bytes",
         .quantity = Quantity::Bytes,
         .value = amount,
         .appliesTo = [nameOf](const SummaryRow& row) { return hasBytes(nameOf(row).kind); }},
        {.key = "faults",
         .quantity = Quantity::Count,
         .value = amount,
         .appliesTo = [nameOf](const SummaryRow& row) { return nameOf(row).kind == EventKind::PageFault; }},
        {.title = "Size",
         .quantity = Quantity::Bytes,
         .value = amount,
         .shown = [nameOf](const SummaryRow& row) { return formatAmount(nameOf(row).kind, row.bytes); },
         .appliesTo = [](const SummaryRow& row) { return row.bytes != 0; }},
        {.key = "self_ns",
         .title = "Self",
         .quantity = Quantity::Duration,
         .width = kTimeWidth,
         .value = fromNesting(&SummaryRow::selfNs),
         .appliesTo = [nameOf](const SummaryRow& row) { return nameOf(row).kind == EventKind::Operator; }},
        {.key = "gpu_ns",
         .title = "GPU time",
         .quantity = Quantity::Duration,
         .width = kTimeWidth,
         .value = fromNesting(&SummaryRow::launchedNs),
         .appliesTo = canLaunch},
        {.key = "kernels",
         .title = "Kernels",
         .quantity = Quantity::Count,
         .width = kCountWidth,
         .value = fromNesting(&SummaryRow::launchedKernels),
         .appliesTo = canLaunch},
    };
}

std::string formatAmount(EventKind kind, std::int64_t amount) {
    return hasBytes(kind) ? formatBytes(amount) : counted(amount, "fault");
}

} // namespace wg
