#pragma once

#include "core/model/event.h"

#include <vector>

namespace wg {

/// Gives the new ids of events that were copied in order, some of them left out, in two bits an event.
class CopiedEvents {
public:
    /// Both ids must rise from call to call, `to` by one.
    void add(EventId from, EventId to) {
        if (m_blocks.empty() || m_blocks.back().number != indexOf(from) / kBlockEvents) {
            m_blocks.push_back({.number = static_cast<std::uint32_t>(indexOf(from) / kBlockEvents), .firstCopy = to});
        }
        m_blocks.back().copied |= bitOf(from);
    }

    [[nodiscard]] std::optional<EventId> copyOf(EventId from) const {
        const auto block = std::ranges::lower_bound(m_blocks, indexOf(from) / kBlockEvents, {}, &Block::number);
        if (block == m_blocks.end() || block->number != indexOf(from) / kBlockEvents ||
            (block->copied & bitOf(from)) == 0) {
            return std::nullopt;
        }
        const auto earlier = static_cast<std::size_t>(std::popcount(block->copied & (bitOf(from) - 1)));
        return static_cast<EventId>(indexOf(block->firstCopy) + earlier);
    }

private:
    static constexpr std::size_t kBlockEvents = 64;
    struct Block {
        std::uint32_t number = 0;
        EventId firstCopy{};
        std::uint64_t copied = 0;
    };

    static std::uint64_t bitOf(EventId id) { return std::uint64_t{1} << (indexOf(id) % kBlockEvents); }

    std::vector<Block> m_blocks;
};

} // namespace wg
