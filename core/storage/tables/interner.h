#pragma once

#include "core/base/text_map.h"

#include <cstdint>

namespace wg {

/// Numbers byte strings from 0, equal ones alike, in bounded memory: when it is full it forgets them all, which only
/// stores some of them twice.
template <typename Id>
class Interner {
public:
    struct Result {
        Id id{};
        bool isNew = false;
    };

    Result intern(std::string_view bytes) {
        if (const auto found = m_ids.find(bytes); found != m_ids.end()) {
            return {found->second, false};
        }
        if (m_usedBytes > kMaxBytes) {
            m_ids.clear();
            m_usedBytes = 0;
        }
        m_usedBytes += bytes.size() + kBytesPerEntry;
        return {m_ids.emplace(bytes, reserve()).first->second, true};
    }
    /// A number that no string has.
    Id reserve() { return static_cast<Id>(m_count++); }

private:
    static constexpr std::size_t kMaxBytes = std::size_t{24} << 20U;
    static constexpr std::size_t kBytesPerEntry = 96;

    TextMap<Id> m_ids;
    std::size_t m_usedBytes = 0;
    std::uint32_t m_count = 0;
};

} // namespace wg
