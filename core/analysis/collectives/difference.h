#pragma once

#include "core/analysis/collectives/job.h"

namespace wg::collectives {

/// What a rank spends longer on than a typical one of its peers.
struct Difference {
    enum class Kind : std::uint8_t {
        Kernel,
        /// The kernels that one operator or range launches.
        LaunchedKernels,
        AllKernels,
        Function,
        Operator,
        Range,
    };

    Kind kind = Kind::Kernel;
    /// The name is its `function`.
    SourceFrame place;
    /// What launches the kernel, or the range around the function or operator. It may be empty.
    std::string within;
    std::int64_t ownNs = 0;
    std::int64_t usualNs = 0;
};

/// Within a stretch in which it was late by `lateNs` in all. Empty if nothing in the traces explains much of that.
std::optional<Difference> differenceOf(const Job& job, RankIndex rank, std::span<const RankIndex> peers,
                                       TimeSpan stretch, std::int64_t lateNs);

} // namespace wg::collectives
