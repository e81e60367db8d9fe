#pragma once

#include "collector/spool/values.h"

#include <string>
#include <string_view>

namespace wg::collector {

/// Gathers the values of one event, up to the size that a record allows.
class ValueBuffer {
public:
    /// The header's lengths are filled in. Once a value has not fitted, none is taken until `rewind`.
    void add(spool::ValueHeader header, std::string_view key = {}, std::string_view data = {}) {
        constexpr std::size_t kUsualBytes = 256;
        m_isFull = m_isFull || m_bytes.size() + sizeof(header) + key.size() + data.size() > spool::kMaxValueBytes;
        if (m_isFull) {
            return;
        }
        if (m_bytes.empty()) {
            m_bytes.reserve(kUsualBytes);
        }
        header.keyBytes = static_cast<std::uint16_t>(key.size());
        header.dataBytes = static_cast<std::uint16_t>(data.size());
        m_bytes.append(reinterpret_cast<const char*>(&header), sizeof(header)).append(key).append(data);
    }

    /// Takes back what was added since it had this size.
    void rewind(std::size_t size) {
        m_bytes.resize(size);
        m_isFull = false;
    }

    [[nodiscard]] bool isFull() const { return m_isFull; }
    [[nodiscard]] std::string_view bytes() const { return m_bytes; }

private:
    std::string m_bytes;
    bool m_isFull = false;
};

} // namespace wg::collector
