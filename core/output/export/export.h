#pragma once

#include "core/storage/session.h"

namespace wg {

enum class ExportFormat : std::uint8_t { ChromeTrace, Csv, Session };

/// By the name's ending. Throws `Error` for any other.
ExportFormat exportFormatOf(const std::filesystem::path& output);

/// Writes the events that lie in `range`, wholly or partly, or else all of them. It is all or nothing.
void exportSession(SessionReader& reader, const std::filesystem::path& output, std::optional<TimeSpan> range,
                   bool force, const Progress& progress);

} // namespace wg
