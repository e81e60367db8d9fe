#pragma once

#include "core/model/event.h"

#include <map>
#include <optional>

namespace wg::host {

/// Finds the key with the most time.
template <typename Key>
class Heaviest {
public:
    void add(const Key& key, std::int64_t ns) {
        const std::int64_t sumNs = m_ns[key] = saturatingAdd(m_ns[key], ns);
        if (sumNs > m_mostNs) {
            m_mostNs = sumNs;
            m_key = key;
        }
    }
    /// Empty if none has any.
    [[nodiscard]] std::optional<Key> key() const { return m_key; }
    [[nodiscard]] std::int64_t ns() const { return m_mostNs; }

private:
    std::map<Key, std::int64_t> m_ns;
    std::int64_t m_mostNs = 0;
    std::optional<Key> m_key;
};

} // namespace wg::host
