#include "core/analysis/summary.h"

namespace wg {
namespace {

void addToTotals(Totals& totals, EventKind kind, const NameStats& stats) {
    if (kind == EventKind::Kernel) {
        totals.kernels += stats.calls;
        totals.kernelNs = saturatingAdd(totals.kernelNs, stats.totalNs);
    } else if (kind == EventKind::Memcpy) {
        totals.memcpys += stats.calls;
        totals.memcpyNs = saturatingAdd(totals.memcpyNs, stats.totalNs);
        totals.memcpyBytes = saturatingAdd(totals.memcpyBytes, stats.bytes);
    } else {
        (kind == EventKind::Memset ? totals.memsets : isApiCall(kind) ? totals.apiCalls : totals.ranges) += stats.calls;
    }
}

} // namespace

std::optional<SummaryGroup> summaryGroupOf(EventKind kind) {
    if (isGpuWork(kind)) {
        return SummaryGroup::Gpu;
    }
    if (isApiCall(kind)) {
        return SummaryGroup::Api;
    }
    return kind == EventKind::Range ? std::optional(SummaryGroup::Ranges) : std::nullopt;
}

const SummaryRow* Summary::find(NameId name) const {
    for (const std::vector<SummaryRow>& group : groups) {
        if (const auto found = std::ranges::find(group, name, &SummaryRow::name); found != group.end()) {
            return &*found;
        }
    }
    return nullptr;
}

Summary summarise(const Session& session) {
    Summary summary = summarise(session.catalog, session.index.stats);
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
