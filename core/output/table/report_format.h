#pragma once

#include <cstdint>

namespace wg {

// GCC 12 thinks that a scoped enumerator can shadow the type `Json`.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wshadow"
/// `Html` is a part of a web page, and no choice of `--format`.
enum class ReportFormat : std::uint8_t { Table, Csv, Json, Markdown, Html };
#pragma GCC diagnostic pop

/// These have titles and rounded figures with units. The others have keys and exact values.
constexpr bool isForPeople(ReportFormat format) {
    return format != ReportFormat::Csv && format != ReportFormat::Json;
}

} // namespace wg
