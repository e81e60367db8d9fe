#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <limits>
#include <span>

namespace wg::spool {

inline constexpr const char* kControlFileName = "control";

/// When to record. The launcher writes it into the spool folder and every collector maps it. Times count from the Unix
/// epoch, which the machines of a job share.
struct Control {
    std::int64_t fromNs = 0;
    std::int64_t untilNs = std::numeric_limits<std::int64_t>::max();
    /// Raised after the edge has been written.
    std::uint64_t edgeCount = 0;
    /// Pauses and resumptions in turn.
    std::array<std::int64_t, 2000> edgesNs{};

    [[nodiscard]] std::span<const std::int64_t> edges() const {
        return std::span(edgesNs).first(
            std::min<std::size_t>(__atomic_load_n(&edgeCount, __ATOMIC_ACQUIRE), edgesNs.size()));
    }

    [[nodiscard]] bool keeps(std::int64_t epochNs) const {
        const std::span<const std::int64_t> all = edges();
        return epochNs >= fromNs && epochNs < untilNs &&
               (all.empty() || (std::ranges::upper_bound(all, epochNs) - all.begin()) % 2 == 0);
    }
};

} // namespace wg::spool
