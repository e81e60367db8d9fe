#pragma once

#include "core/storage/session.h"

#include <ostream>

namespace wg {

/// Streams a Chrome trace in PyTorch's spelling, which imports again with the same totals.
void writeChromeTrace(std::ostream& out, SessionReader& reader, std::optional<TimeSpan> range,
                      const Progress& progress);

} // namespace wg
