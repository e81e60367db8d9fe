#pragma once

#include <cstdint>

namespace wg {

// GCC 12 thinks that a scoped enumerator can shadow the type `Json`.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wshadow"
enum class ReportFormat : std::uint8_t { Table, Csv, Json, Markdown };
#pragma GCC diagnostic pop

/// These have titles and rounded figures with units. The others have keys and exact values.
constexpr bool isForPeople(ReportFormat format) {
    return format == ReportFormat::Table || format == ReportFormat::Markdown;
}

} // namespace wg
