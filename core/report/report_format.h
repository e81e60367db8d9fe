#pragma once

#include <cstdint>

namespace wg {

enum class ReportFormat : std::uint8_t { Table, Csv, Json };

} // namespace wg
