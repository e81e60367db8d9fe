#pragma once

#include "core/storage/session.h"

#include <array>

namespace wg {

inline constexpr auto kSummaryGroups = std::to_array(
    {SummaryGroup::Gpu, SummaryGroup::Api, SummaryGroup::Ranges, SummaryGroup::Operators, SummaryGroup::UnifiedMemory});

/// Whether its rows say what GPU work they launched.
constexpr bool launchesWork(SummaryGroup group) {
    return group == SummaryGroup::Ranges || group == SummaryGroup::Operators;
}

struct SummaryRow : NameStats {
    /// Of the summed time of its group, from 0 to 1.
    double share = 0;
    /// Self time and launched work are known only for a whole session.
    bool knowsNesting = false;
};

struct Totals {
    std::int64_t kernels = 0, kernelNs = 0, memcpys = 0, memcpyNs = 0, memcpyBytes = 0, memsets = 0, apiCalls = 0,
                 ranges = 0, untimed = 0, gpuBusyNs = 0, wallNs = 0, graphs = 0, operators = 0, migrations = 0,
                 migrationBytes = 0, pageFaults = 0;

    /// Some profilers do not say how large copies are.
    [[nodiscard]] MaybeInt knownMemcpyBytes() const {
        return memcpys > 0 && memcpyBytes == 0 ? std::nullopt : MaybeInt(memcpyBytes);
    }
};

struct Summary {
    Totals totals;
    /// Each with the largest total first.
    std::array<std::vector<SummaryRow>, kSummaryGroups.size()> groups;

    /// False while the minimum, median and maximum of each row are still to come.
    bool hasSpread = true;

    [[nodiscard]] const std::vector<SummaryRow>& rows(SummaryGroup group) const { return groups.at(indexOf(group)); }
    /// Null for a name that has no row.
    [[nodiscard]] const SummaryRow* find(NameId name) const;
};

/// By process id.
std::vector<std::int64_t> eventsByProcess(const Session& session);

/// Reads no events.
Summary summarise(const Session& session);
/// Groups statistics that come largest first.
Summary summarise(const Catalog& catalog, const std::vector<NameStats>& byName);

} // namespace wg
