#pragma once

#include "core/session/session.h"

#include <array>

namespace wg {

enum class SummaryGroup : std::uint8_t { Gpu, Api, Ranges };
inline constexpr std::size_t kSummaryGroupCount = 3;

std::optional<SummaryGroup> summaryGroupOf(EventKind kind);

struct SummaryRow : NameStats {
    /// Of the summed time of its group, from 0 to 1.
    double share = 0;
};

struct Totals {
    std::int64_t kernels = 0, kernelNs = 0, memcpys = 0, memcpyNs = 0, memcpyBytes = 0, memsets = 0, apiCalls = 0,
                 ranges = 0, untimed = 0, gpuBusyNs = 0, wallNs = 0;
};

struct Summary {
    Totals totals;
    /// Each with the largest total first.
    std::array<std::vector<SummaryRow>, kSummaryGroupCount> groups;

    /// False while the minimum, median and maximum of each row are still to come.
    bool hasSpread = true;

    [[nodiscard]] const std::vector<SummaryRow>& rows(SummaryGroup group) const { return groups.at(indexOf(group)); }
    /// Null for a name that has no row.
    [[nodiscard]] const SummaryRow* find(NameId name) const;
};

/// Reads no events.
Summary summarise(const Session& session);
/// Groups statistics that come largest first.
Summary summarise(const Catalog& catalog, const std::vector<NameStats>& byName);

} // namespace wg
