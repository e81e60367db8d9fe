#pragma once

#include "core/import/chrome/json_scanner.h"
#include "core/storage/session_writer.h"

namespace wg {

/// Reads what Warpglass's own exports say beyond the Chrome format.
class ExportMetadata {
public:
    ExportMetadata(SessionWriter& writer, JsonValues& values) : m_writer(writer), m_values(values) {}

    /// A metadata event of any name.
    void take(std::string_view name, const JsonObject& event);
    /// An export starts at 0, which would otherwise read as a time that could not be taken.
    [[nodiscard]] std::int64_t shiftNs() const { return m_isExport ? 1 : 0; }
    [[nodiscard]] bool isExport() const { return m_isExport; }
    [[nodiscard]] std::optional<StackId> stackOf(const JsonObject& event);

private:
    void takeStack(const JsonObject& event);

    SessionWriter& m_writer;
    JsonValues& m_values;
    bool m_isExport = false;
    std::unordered_map<std::int64_t, StackId> m_stacks;
};

} // namespace wg
