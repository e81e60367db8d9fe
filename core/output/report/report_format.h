#pragma once

#include <cstdint>

namespace wg {

// GCC 12 thinks that a scoped enumerator can shadow the type `Json`.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wshadow"
enum class ReportFormat : std::uint8_t { Table, Csv, Json };
#pragma GCC diagnostic pop

} // namespace wg
