#pragma once

#include "core/model/event.h"

#include <string>

namespace wg {

/// "1.5s", "200 ms", "40us" or "900ns"; a bare number is seconds. Throws `Error` for anything else.
std::int64_t parseTimeNs(std::string_view text);

/// Either end may be empty, and so open. Throws `Error` unless the end is the later.
std::optional<TimeSpan> parseTimeRange(std::string_view from, std::string_view to);

} // namespace wg
