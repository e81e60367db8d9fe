#pragma once

#include "core/storage/index/index_entry.h"

#include <array>
#include <unordered_map>

namespace wg {

/// Counts the GPU work of each call, in about a byte a call. With that, one pass in time order knows when it has seen
/// all that a call launched, and can forget the call.
class LaunchCensus {
public:
    static std::uint64_t keyOf(ProcessId process, std::uint32_t correlation) {
        return indexOf(process) << 32U | correlation;
    }

    void addCall(std::uint64_t key) { cellOf(key) |= kHasCall; }
    void addGpuWork(std::uint64_t key) {
        std::uint8_t& cell = cellOf(key);
        if ((cell & kMaxCount) < kMaxCount) {
            ++cell;
        } else {
            ++m_beyondMaxCount[key];
        }
    }

    /// Whichever of the two it is, if either.
    void add(ProcessId process, const IndexEntry& entry) {
        if (entry.correlation != 0 && isApiCall(entry.kind)) {
            addCall(keyOf(process, entry.correlation));
        } else if (entry.correlation != 0 && isGpuWork(entry.kind)) {
            addGpuWork(keyOf(process, entry.correlation));
        }
    }

    [[nodiscard]] bool hasWork(std::uint64_t key) { return (cellOf(key) & kMaxCount) > 0; }
    /// How much GPU work has this key, if a call has it too. Asking again gives 0.
    std::uint32_t take(std::uint64_t key) {
        const std::uint8_t cell = std::exchange(cellOf(key), cellOf(key) & kMaxCount);
        const std::uint32_t count = (cell & kHasCall) != 0 ? cell & kMaxCount : 0;
        return count == kMaxCount ? count + m_beyondMaxCount[key] : count;
    }

private:
    static constexpr std::uint8_t kHasCall = 0x80;
    static constexpr std::uint8_t kMaxCount = 0x7F;
    /// Correlations are dense, so neighbours share a page.
    using Page = std::array<std::uint8_t, 256>;

    std::uint8_t& cellOf(std::uint64_t key) {
        const std::uint64_t number = key / std::tuple_size_v<Page>;
        auto& recent = m_recent[number % m_recent.size()];
        if (recent.second == nullptr || recent.first != number) {
            recent = {number, &m_pages[number]};
        }
        return (*recent.second)[key % std::tuple_size_v<Page>];
    }

    std::unordered_map<std::uint64_t, Page> m_pages;
    std::array<std::pair<std::uint64_t, Page*>, 64> m_recent{};
    std::unordered_map<std::uint64_t, std::uint32_t> m_beyondMaxCount;
};

} // namespace wg
