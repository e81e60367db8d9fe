#pragma once

#include "collector/inject/spool_writer.h"

#include <unordered_map>

namespace wg::collector {

/// Numbers names, writing each to the spool once. By content: CUPTI's pointers may be reused once a module is unloaded.
class TextTable {
public:
    explicit TextTable(SpoolWriter& writer) : m_writer(writer) {}

    std::uint32_t idOf(const char* textOrNull) {
        const std::string_view text = textOrNull == nullptr ? "" : textOrNull;
        if (const auto found = m_ids.find(text); found != m_ids.end()) {
            return found->second;
        }
        const auto id = static_cast<std::uint32_t>(m_ids.size());
        m_ids.emplace(text, id);
        m_writer.write(spool::Text{id}, text);
        return id;
    }

private:
    struct Hash {
        using is_transparent = void;
        std::size_t operator()(std::string_view text) const { return std::hash<std::string_view>()(text); }
    };

    SpoolWriter& m_writer;
    std::unordered_map<std::string, std::uint32_t, Hash, std::equal_to<>> m_ids;
};

} // namespace wg::collector
