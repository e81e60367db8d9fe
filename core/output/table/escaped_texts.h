#pragma once

#include "core/base/text_map.h"

#include <cstddef>
#include <string>
#include <string_view>

namespace wg {

/// Remembers how texts are escaped, in bounded memory. A trace repeats a few long names a million times.
class EscapedTexts {
public:
    using Escape = std::string (*)(std::string_view);

    explicit EscapedTexts(Escape escape) : m_escape(escape) {}

    /// It lasts until the next call.
    const std::string& operator()(std::string_view text) {
        if (const auto found = m_escaped.find(text); found != m_escaped.end()) {
            return found->second;
        }
        if (m_bytes > kMostBytes) {
            m_escaped.clear();
            m_bytes = 0;
        }
        const std::string& escaped = m_escaped.emplace(text, m_escape(text)).first->second;
        m_bytes += text.size() + escaped.size() + kBytesPerEntry;
        return escaped;
    }

private:
    static constexpr std::size_t kMostBytes = std::size_t{16} << 20U;
    static constexpr std::size_t kBytesPerEntry = 128;

    Escape m_escape;
    TextMap<std::string> m_escaped;
    std::size_t m_bytes = 0;
};

} // namespace wg
