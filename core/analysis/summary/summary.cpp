#include "core/analysis/summary/summary.h"

namespace wg {
namespace {

void addToTotals(Totals& totals, EventKind kind, const NameStats& stats) {
    const auto add = [](std::int64_t& sum, std::int64_t part) { sum = saturatingAdd(sum, part); };
    switch (kind) {
    case EventKind::Kernel:
        add(totals.kernels, stats.calls);
        add(totals.kernelNs, stats.totalNs);
        break;
    case EventKind::Memcpy:
        add(totals.memcpys, stats.calls);
        add(totals.memcpyNs, stats.totalNs);
        add(totals.memcpyBytes, stats.bytes);
        break;
    case EventKind::Migration:
        add(totals.migrations, stats.calls);
        add(totals.migrationBytes, stats.bytes);
        break;
    case EventKind::PageFault: add(totals.pageFaults, stats.bytes); break;
    case EventKind::Memset: add(totals.memsets, stats.calls); break;
    case EventKind::Graph: add(totals.graphs, stats.calls); break;
    case EventKind::Operator: add(totals.operators, stats.calls); break;
    default: add(isApiCall(kind) ? totals.apiCalls : totals.ranges, stats.calls);
    }
}

} // namespace

const SummaryRow* Summary::find(NameId name) const {
    for (const std::vector<SummaryRow>& group : groups) {
        if (const auto found = std::ranges::find(group, name, &SummaryRow::name); found != group.end()) {
            return &*found;
        }
    }
    return nullptr;
}

std::vector<std::int64_t> eventsByProcess(const Session& session) {
    // These show the streams' work, or the ranges, a second time. The number of samples says only how long it ran.
    constexpr std::array kUncounted{RowKind::DeviceBusy, RowKind::Compute,   RowKind::Transfers,
                                    RowKind::Kernel,     RowKind::GpuRanges, RowKind::CpuSamples};
    std::vector<std::int64_t> counts(session.catalog.processes.size());
    for (const Row& row : session.index.rows) {
        std::int64_t& count = counts.at(indexOf(session.catalog.track(row.track).process));
        count = saturatingAdd(count, std::ranges::count(kUncounted, row.kind) == 0 ? row.bars : 0);
    }
    return counts;
}

Summary summarise(const Session& session) {
    Summary summary = summarise(session.catalog, session.hasTimeline() ? session.index.stats : session.measuredTimes);
    for (std::vector<SummaryRow>& group : summary.groups) {
        std::ranges::for_each(group, [](SummaryRow& row) { row.knowsNesting = true; });
    }
    summary.totals.untimed = session.catalog.info.untimed;
    summary.totals.gpuBusyNs = session.index.gpuBusyNs;
    summary.totals.wallNs = session.index.wallNs;
    return summary;
}

Summary summarise(const Catalog& catalog, const std::vector<NameStats>& byName) {
    Summary summary;
    for (const NameStats& stats : byName) {
        const EventKind kind = catalog.name(stats.name).kind;
        if (const std::optional<SummaryGroup> group = summaryGroupOf(kind)) {
            summary.groups.at(indexOf(*group)).push_back({stats});
            addToTotals(summary.totals, kind, stats);
        }
    }
    for (std::vector<SummaryRow>& group : summary.groups) {
        std::int64_t groupNs = 0;
        for (const SummaryRow& row : group) {
            groupNs = saturatingAdd(groupNs, row.totalNs);
        }
        for (SummaryRow& row : group) {
            row.share = shareOf(row.totalNs, groupNs);
        }
    }
    return summary;
}

} // namespace wg
